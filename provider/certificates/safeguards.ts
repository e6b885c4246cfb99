/** Changes that the four steps would carry out faithfully, and that would take a host offline all the same. */

import { UserError } from "../errors";
import type { Compute } from "../google/types";
import { anyCovers } from "../input/domains";
import { parseChain } from "../input/pem";
import { listed, quote } from "../text";
import { type Content, hasContent, hostsOf, sharedHosts } from "./content";
import { type Family, holds, isServing } from "./family";
import { wasIssued } from "./status";

/** A host that moves to another certificate of the program stays here until that one is serving it. */
export async function assertNoHostIsInTransit(
  family: Family,
  { kept, wantedElsewhere }: { kept: readonly string[]; wantedElsewhere: readonly string[] },
  compute: Compute,
): Promise<void> {
  const served = family.members.filter((member) => isServing(member, family)).flatMap(hostsOf);
  const moving = sharedHosts(
    served.filter((host) => !kept.includes(host)),
    wantedElsewhere,
  ).filter((host) => !anyCovers(kept, host));
  if (moving.length === 0) return;

  const proxies = await compute.listProxies();
  const others = family.strangers.filter((other) => wasIssued(other) && proxies.some((proxy) => holds(proxy, other)));
  const elsewhere = others.flatMap(hostsOf);
  const stranded = moving.filter((host) => !anyCovers(elsewhere, host));
  if (stranded.length === 0) return;
  throw new UserError(
    `This change drops ${listed(stranded, 5)}, which another certificate of the program takes over but is not serving ` +
      "yet. Move a host in two updates: first list it on both certificates, then drop it from this one.",
  );
}

/** Refuses an upload that would take over from a member that serves, unless it is valid now. */
export function assertUploadIsCurrent(pem: string, content: Content, family: Family, now: number): void {
  const serving = family.members.find((member) => isServing(member, family) && !hasContent(member, content));
  const fault = serving && faultInDates(pem, now);
  if (fault)
    throw new UserError(`certificate ${fault} in place of ${quote(serving.name)}. Pass one that is valid now.`);
}

/** Google picks a certificate without looking at its dates, and so does the handshake of step 4. */
export function faultInDates(pem: string, now: number): string | undefined {
  const [leaf] = parseChain(pem);
  if (!leaf || (leaf.validFromDate.getTime() <= now && now < leaf.validToDate.getTime())) return undefined;
  return `is valid from ${leaf.validFromDate.toISOString()} to ${leaf.validToDate.toISOString()}, so browsers would refuse it`;
}
