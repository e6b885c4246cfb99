import { existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import path from "node:path";
import { CACHE } from "../toolchain";
import { matchKey, pulumiName } from "./names";
import type { Block } from "./protocol";
import { Terraform } from "./terraform";

export type Shape =
  | { readonly kind: "string" | "number" | "bool" | "dynamic" }
  | { readonly kind: "list" | "set" | "map"; readonly of: Shape }
  | ObjectShape;

export interface ObjectShape {
  readonly kind: "object";
  readonly fields: readonly Field[];
}

export interface Field {
  readonly name: string;
  readonly pulumiName: string;
  readonly shape: Shape;
  /** A program may set it. */
  readonly input?: boolean;
  readonly computed?: boolean;
  readonly sensitive?: boolean;
  /** A nested block: when it is left out it is an empty list, not null. */
  readonly block?: boolean;
  /** A list of at most one item, which Pulumi shows as the item. */
  readonly flattened?: boolean;
}

export interface TypeSchema {
  /** Terraform's name for the type. */
  readonly type: string;
  readonly shape: ObjectShape;
}

export type Category = "provider" | "resource" | "data";

/** The provider's schemas, kept as a small file each: asking it for them all takes seconds. */
export class Schemas {
  private constructor(private readonly folder: string) {}

  static async of(program: string): Promise<Schemas> {
    const folder = path.join(CACHE, `schemas-${FORMAT}-${path.basename(program)}`);
    if (!existsSync(folder)) await writeSchemas(program, folder);
    return new Schemas(folder);
  }

  find(category: Category, key: string): TypeSchema | undefined {
    const file = path.join(this.folder, `${category}-${key}.json`);
    if (!existsSync(file)) return undefined;
    const { type, block } = JSON.parse(readFileSync(file, "utf8")) as { type: string; block: Block };
    return { type, shape: shapeOfBlock(block) };
  }
}

/** Changes with what the files hold. */
const FORMAT = 1;

async function writeSchemas(program: string, folder: string): Promise<void> {
  const terraform = await Terraform.start(program);
  const { provider, resources, dataSources } = await terraform.call("GetSchema", {}).finally(terraform.stop);
  const draft = `${folder}.${process.pid}`;
  mkdirSync(draft, { recursive: true });
  for (const [category, types] of Object.entries({
    provider: { google: provider },
    resource: resources,
    data: dataSources,
  })) {
    for (const [type, { block }] of Object.entries(types)) {
      writeFileSync(path.join(draft, `${category}-${matchKey(type)}.json`), JSON.stringify({ type, block }));
    }
  }
  try {
    renameSync(draft, folder);
  } catch (error) {
    // Another command may have got there first.
    if (!existsSync(folder)) throw error;
  }
}

const NESTING: Record<number, "list" | "set" | "map" | undefined> = { 2: "list", 3: "set", 4: "map" };

/** Attributes that hold at most one item. The protocol tells that of blocks only. */
const SINGLE_ATTRIBUTES = new Set(["health_checks"]);

function shapeOfBlock({ attributes = [], blocks = [] }: Partial<Block>): ObjectShape {
  const plain = attributes.map(({ name, type, required, optional, computed, sensitive }) => {
    const shape = shapeOfType(JSON.parse(type) as CtyType);
    return field(name, shape, {
      input: required || optional,
      computed,
      sensitive,
      flattened: optional && SINGLE_ATTRIBUTES.has(name),
    });
  });
  const nested = blocks.map(({ name, block, nesting, maxItems }) => {
    const [kind, of] = [NESTING[nesting], shapeOfBlock(block)];
    return field(name, kind ? { kind, of } : of, { input: true, block: true, flattened: maxItems === 1 });
  });
  return { kind: "object", fields: [...plain, ...nested] };
}

type CtyType =
  "string" | "number" | "bool" | "dynamic" | ["list" | "set" | "map", CtyType] | ["object", Record<string, CtyType>];

function shapeOfType(type: CtyType): Shape {
  if (typeof type === "string") return { kind: type };
  if (type[0] !== "object") return { kind: type[0], of: shapeOfType(type[1]) };
  const fields = Object.entries(type[1]).map(([name, inner]) => field(name, shapeOfType(inner), { input: true }));
  return { kind: "object", fields };
}

function field(name: string, shape: Shape, flags: Partial<Field>): Field {
  const isList = shape.kind === "list" || shape.kind === "set";
  const flattened = isList && flags.flattened;
  return { ...flags, name, shape, flattened, pulumiName: pulumiName(name, isList && !flattened) };
}
