import { isDeepStrictEqual } from "node:util";
import type { Field, ObjectShape } from "./schema";
import { type Bag, isUnknown } from "./values";

/** What Terraform's core hands a provider to plan from: the configuration, with computed values kept from the state. */
export function propose(shape: ObjectShape, prior: Bag | null, config: Bag | null): Bag | null {
  if (!prior || !config || isUnknown(config)) return config;
  return Object.fromEntries(shape.fields.map((f) => [f.name, proposeField(f, prior[f.name], config[f.name])]));
}

function proposeField({ shape, block, computed }: Field, prior: unknown, config: unknown): unknown {
  if (!block) return config === null && computed ? prior : config;
  if (shape.kind === "object") return propose(shape, prior as Bag | null, config as Bag | null);
  if (!("of" in shape) || !Array.isArray(prior) || !Array.isArray(config)) return config;

  const item = shape.of as ObjectShape;
  const olds = prior as Bag[];
  if (shape.kind === "list") return config.map((wanted: Bag, index) => propose(item, olds[index] ?? null, wanted));
  return config.map((wanted: Bag) => olds.find((old) => isDeepStrictEqual(propose(item, old, wanted), old)) ?? wanted);
}
