// TypeDoc leaves out what an interface picks from `@pulumi/gcp`. The page names those fields, and Google describes them.
import { type Application, Converter, type DeclarationReflection, ReflectionKind, TypeScript as ts } from "typedoc";

/** For each interface, the fields that it picks, by the name of the type that they come from. */
const borrowed = new WeakMap<DeclarationReflection, Map<string, string[]>>();

/** A TypeDoc plugin. */
export function noteBorrowedFields({ converter }: Application): void {
  converter.on(Converter.EVENT_CREATE_DECLARATION, (context, one) => {
    const symbol = one.kindOf(ReflectionKind.Interface) && context.getSymbolFromReflection(one);
    if (!symbol) return;
    const sources = new Map<string, string[]>();
    for (const { name, declarations } of context.checker.getDeclaredTypeOfSymbol(symbol).getProperties()) {
      const owner = declarations?.[0]?.parent;
      const service = owner?.getSourceFile().fileName.match(/@pulumi\/gcp\/(\w+)\//)?.[1];
      if (!owner || !service || !ts.isInterfaceDeclaration(owner)) continue;
      const source = `gcp.${service}.${owner.name.text}`;
      sources.set(source, [...(sources.get(source) ?? []), name]);
    }
    borrowed.set(one, sources);
  });
}

export function renderBorrowedFields(one: DeclarationReflection): string[] {
  return [...(borrowed.get(one) ?? [])].map(([source, names]) => {
    const fields = names.toSorted().map((name) => `\`${name}\``);
    return `It also takes these fields of \`${source}\`: ${fields.join(", ")}.`;
  });
}
