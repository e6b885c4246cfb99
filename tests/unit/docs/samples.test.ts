import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { NODE_MODULES } from "../../../simulator/plugins/environment";
import { ROOT } from "../../../simulator/plugins/toolchain";
import { type Page, parsePage, readPages } from "../../support/markdown";

const COMPILER = path.join(ROOT, "node_modules", "typescript-native", "bin", "tsc");
const OPTIONS = {
  strict: true,
  noEmit: true,
  skipLibCheck: true,
  target: "es2022",
  module: "nodenext",
  moduleDetection: "force",
  types: ["node", "mocha"],
};

/** Compiles each block as a program of its own, against the built package. Errors come back as `page:line: text`. */
function errorsIn(pages: readonly Page[]): string[] {
  const folder = fs.mkdtempSync(path.join(tmpdir(), "samples-"));
  try {
    fs.symlinkSync(NODE_MODULES, path.join(folder, "node_modules"));
    fs.symlinkSync(path.join(ROOT, "simulator"), path.join(folder, "simulator"));
    const files = pages.flatMap(({ file, blocks }) =>
      blocks
        .filter(({ language }) => language === "ts" || language === "typescript")
        .map(({ line, code }) => {
          const sample = `${file}.${line}.ts`;
          fs.mkdirSync(path.join(folder, path.dirname(file)), { recursive: true });
          fs.writeFileSync(path.join(folder, sample), "\n".repeat(line - 1) + code);
          return sample;
        }),
    );
    fs.writeFileSync(path.join(folder, "tsconfig.json"), JSON.stringify({ compilerOptions: OPTIONS, files }));
    const { stdout, stderr } = spawnSync(process.execPath, [COMPILER, "--pretty", "false"], {
      cwd: folder,
      encoding: "utf8",
    });
    const lines = (stdout + stderr).split("\n").filter((line) => /^\S/.test(line));
    return lines.map((line) => line.replace(/\.\d+\.ts\((\d+),\d+\)/, ":$1"));
  } finally {
    fs.rmSync(folder, { recursive: true });
  }
}

describe("the docs' code", function () {
  this.timeout(300_000);

  it("compiles against the package's types", () => {
    assert.deepEqual(errorsIn(readPages()), []);
  });

  it("is checked by a test that notices a wrong argument", () => {
    const code = `import { ManagedCertificate } from "pulumi-gcp-https";\nnew ManagedCertificate("a", { domains: 1 });`;
    const errors = errorsIn([parsePage("docs/page.md", `# Page\n\n\`\`\`ts\n${code}\n\`\`\`\n`)]);
    assert.match(errors.join("\n"), /^docs\/page\.md:5: error TS2322/);
  });
});
