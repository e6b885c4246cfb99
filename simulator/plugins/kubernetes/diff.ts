/** How pulumi-kubernetes finds changes: it cuts the live object down to the shape of the last inputs, and compares. */
import { isDeepStrictEqual } from "node:util";

/** No object can change these. The real provider knows more, for kinds that this package does not write. */
export const REPLACING = ["metadata.name", "metadata.namespace"];

function isMap(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** What the server or a controller added is left out. What someone changed stays, and shows as drift. */
export function pruned(live: unknown, shape: unknown): unknown {
  if (Array.isArray(live) && Array.isArray(shape)) return live.map((item, index) => pruned(item, shape[index]));
  if (!isMap(live) || !isMap(shape)) return live;
  const kept = Object.keys(shape).filter((key) => key in live);
  return Object.fromEntries(kept.map((key) => [key, pruned(live[key], shape[key])]));
}

/** The paths at which two objects differ, two levels deep: `metadata.name`, `spec.rules`. */
export function changedPaths(before: Record<string, unknown>, after: Record<string, unknown>): string[] {
  const differing = (left: Record<string, unknown>, right: Record<string, unknown>): string[] =>
    Object.keys({ ...left, ...right }).filter((key) => !isDeepStrictEqual(left[key], right[key]));
  return differing(before, after).flatMap((key) => {
    const [left, right] = [before[key], after[key]];
    return isMap(left) && isMap(right) ? differing(left, right).map((inner) => `${key}.${inner}`) : [key];
  });
}
