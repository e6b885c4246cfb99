import { UserError } from "../errors";
import type { Certificate } from "../google/types";
import { covers } from "../input/domains";
import { listed, quote } from "../text";
import { hasContent, type Content, hostsOf } from "./content";
import type { Ownership } from "./family";
import { newLineage, readMark } from "./ownerMark";

export interface Claim {
  readonly name?: string;
  readonly content: Content;
  readonly hosts: readonly string[];
  readonly reissue: string;
  readonly adopt?: boolean | string;
}

/**
 * The ownership of a resource that has no state at hand: its first create was killed, or `--replace` hides it.
 * Stacks in two backends can have equal URNs, so a certificate must also have the wanted name or a wanted host.
 */
export function recoverOwnership(
  certificates: readonly Certificate[],
  owners: readonly string[],
  claim: Claim,
): Ownership {
  const marked = certificates.filter(({ description }) => owners.includes(readMark(description)?.owner ?? ""));
  const found =
    marked.find(({ name }) => name === claim.name) ??
    marked.find((certificate) => hostsOf(certificate).some((host) => claim.hosts.includes(host)));
  return { lineage: (found && readMark(found.description)?.lineage) ?? newLineage() };
}

/** Takes over the stranger that has the wanted name, if `adopt` allows it. */
export function adopt(stranger: Certificate, claim: Claim): Ownership["adopted"] {
  const { certificateId } = stranger;
  const allowed = claim.adopt === certificateId || (claim.adopt === true && !readMark(stranger.description));
  if (!allowed) throw nameTaken(stranger, claim.adopt);

  const dropped = hostsOf(stranger).filter((host) => !claim.hosts.some((name) => covers(name, host)));
  if (dropped.length > 0) {
    throw new UserError(
      `The certificate ${quote(stranger.name)} also covers ${listed(dropped, 5)}, which adopting it would take offline. ` +
        "Check the name. If it is the right one, adopt it with all of its hosts first and drop them in a later update.",
    );
  }
  // One with other content is only a predecessor, whatever it was issued for.
  return { certificateId, reissue: hasContent(stranger, claim.content) ? claim.reissue : "" };
}

export function nameTaken({ name, certificateId, description }: Certificate, adopting?: boolean | string): UserError {
  const taken = `name is ${quote(name)}, which is taken by a certificate that this resource does not own.`;
  if (typeof adopting === "string") {
    return new UserError(`${taken} adopt is ${quote(adopting)}, but its certificateId is "${certificateId}".`);
  }
  return new UserError(
    readMark(description)
      ? `${taken} Another stack or resource made it. Choose another name, or set adopt: "${certificateId}" to take it ` +
          "over, and remove it from the other stack's state."
      : `${taken} Choose another name, or set adopt: true to take it over without a reissue.`,
  );
}
