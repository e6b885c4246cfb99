import { globSync } from "node:fs";
import path from "node:path";
import { format, resolveConfig } from "prettier";
import { Application, type DeclarationReflection, TSConfigReader } from "typedoc";
import { load as loadMissingExports } from "typedoc-plugin-missing-exports";
import { noteBorrowedFields } from "./borrowed";
import { renderEntryPoints, UNEXPORTED } from "./render";

const ROOT = path.join(__dirname, "..", "..");
export const REFERENCE = path.join(ROOT, "docs", "reference.md");

const PREFACE = `# Reference

Every export of the package. \`npm run reference\` writes this page from the types and their doc comments.

Each class is constructed as \`new Class(name, args, opts)\`. A \`?\` marks what is optional. \`Input<T>\` takes a value, a
promise or an output; a type without it must be a plain value. Types that are not listed here are those of
\`@pulumi/pulumi\`, \`@pulumi/gcp\` and \`@pulumi/kubernetes\`. A duration is a string such as \`"90m"\`, \`"1h30m"\` or \`"45s"\`.`;

/** The entry points as TypeDoc reads them, each under the name by which it is imported. */
export async function readEntryPoints(): Promise<DeclarationReflection[]> {
  const options = {
    entryPoints: globSync(["src/index.ts", "src/{gke,testing}/index.ts"], { cwd: ROOT }).map((file) =>
      path.join(ROOT, file),
    ),
    tsconfig: path.join(ROOT, "scripts", "reference", "tsconfig.json"),
    // Types that the exports mention, and that have no export of their own, go in a module beside them.
    plugin: [loadMissingExports, noteBorrowedFields],
    internalModule: UNEXPORTED,
    excludeExternals: true,
    excludeInternal: true,
    excludeProtected: true,
    disableSources: true,
    skipErrorChecking: true,
    jsDocCompatibility: false,
    sort: ["source-order" as const],
    logLevel: "Error" as const,
    readme: "none",
  };
  const project = await (await Application.bootstrapWithPlugins(options, [new TSConfigReader()])).convert();
  if (!project?.children) throw new Error("TypeDoc could not read the package. Run `npm run typecheck`.");
  for (const entry of project.children) entry.name = `pulumi-gcp-https/${entry.name}`.replace("/index", "");
  return project.children.toSorted((a, b) => (a.name < b.name ? -1 : 1));
}

export async function generateReference(entryPoints?: DeclarationReflection[]): Promise<string> {
  const page = [PREFACE, ...renderEntryPoints(entryPoints ?? (await readEntryPoints()))].join("\n\n");
  return format(page, { ...(await resolveConfig(REFERENCE)), filepath: REFERENCE });
}
