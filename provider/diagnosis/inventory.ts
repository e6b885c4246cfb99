import { messageOf, UserError } from "../errors";
import { certificateManager } from "../google/certificateManager";
import { failedWith, GoogleError } from "../google/errors";
import type { Google } from "../google/types";
import { anyCovers } from "../input/domains";
import { deriveName } from "../input/names";
import { plainName } from "../network/names";
import { listed, quote } from "../text";
import { fromCompute, fromManager, type Subject } from "./subject";

/** The certificates of a project, and those among them that were asked about. */
export interface Inventory {
  readonly all: readonly Subject[];
  readonly subjects: readonly Subject[];
  /** Why Certificate Manager's certificates could not be listed, when all were asked about. */
  readonly unlisted?: { readonly reason: string; readonly disabled: boolean };
}

/** It rejects when there is nothing to look at: Compute does not answer, or a name is not there. */
export async function takeInventory(names: readonly string[], google: Google): Promise<Inventory> {
  const all = (await google.compute.listCertificates()).map(fromCompute);
  let failure: unknown;
  try {
    all.push(...(await certificateManager(google).listCertificates()).map(fromManager));
  } catch (error) {
    failure = error;
  }
  const unlisted = failure ? { reason: messageOf(failure), disabled: failedWith(failure, "disabled") } : undefined;
  if (names.length === 0) return { all, subjects: all, unlisted };

  const wanted = new Set(names);
  const present = new Set(all.map(({ name }) => name));
  const missing = [...wanted].filter((name) => !present.has(name));
  if (missing.length === 0) return { all, subjects: all.filter(({ name }) => wanted.has(name)) };

  const project = `Project ${quote(google.project)}`;
  const named = `named ${listed(missing.map(quote), 5)}. ${hintFor(missing, all)}`;
  if (!unlisted || unlisted.disabled) throw new UserError(`${project} has no global certificate ${named}`);
  // It keeps its kind, so that a watch can outlast an outage.
  throw new GoogleError(
    failure instanceof GoogleError ? failure.failure : "other",
    `${project} has no Compute certificate ${named} Certificate Manager's could not be listed: ${unlisted.reason}`,
  );
}

/** People know a certificate by its domain, or by its name in Pulumi, which lacks the random suffix. */
function hintFor(missing: readonly string[], all: readonly Subject[]): string {
  const near = all.filter(({ name, domains }) =>
    missing.some((typed) => name.startsWith(`${deriveName(typed)}-`) || anyCovers(domains, plainName(typed))),
  );
  const names = near.map(({ name }) => quote(name));
  return names.length > 0 ? `Did you mean ${listed(names, 5)}?` : "Run doctor with no name to list them all.";
}
