import * as pulumi from "@pulumi/pulumi";

export type Reference = pulumi.CustomResource | pulumi.Input<string>;

/** An object that the program wrote out, as opposed to a list, a resource, an output or a promise. */
export function isRecord(value: unknown): value is Record<string, unknown> {
  if (typeof value !== "object" || value === null || Array.isArray(value)) return false;
  return !pulumi.Output.isInstance(value) && !pulumi.Resource.isInstance(value) && !(value instanceof Promise);
}

export function isReference(value: unknown): value is Reference {
  return !isRecord(value);
}

/** A resource's ID, or the string that stands for one. */
export function idOf(reference: Reference): pulumi.Input<string>;
export function idOf(reference: Reference | undefined): pulumi.Input<string> | undefined;
export function idOf(reference: Reference | undefined): pulumi.Input<string> | undefined {
  return pulumi.CustomResource.isInstance(reference) ? reference.id : reference;
}

/** Those of `keys` that are set. */
export function picked<Of extends object, Key extends keyof Of>(from: Of, keys: readonly Key[]): Pick<Of, Key> {
  const entries = keys.filter((key) => from[key] !== undefined).map((key) => [key, from[key]]);
  return Object.fromEntries(entries) as Pick<Of, Key>;
}
