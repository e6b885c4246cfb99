import type { Certificate, Compute, Proxy } from "../google/types";
import { anyCovers } from "../input/domains";
import { hostsOf } from "./content";
import { readMark } from "./ownerMark";
import { wasIssued } from "./status";

/** What says that a certificate belongs to a resource. It is kept in state. */
export interface Ownership {
  readonly lineage: string;
  /** A certificate that was taken over carries no mark of ours, so state holds what the mark would. */
  readonly adopted?: { readonly certificateId: string; readonly reissue: string };
}

export interface Member extends Certificate {
  /** The hash of the `reissue` that it was made for. */
  readonly reissue: string;
}

/** A snapshot of one resource's certificates and of the proxies that list them. */
export interface Family {
  /** Oldest first. */
  readonly members: readonly Member[];
  readonly holders: readonly Proxy[];
  /** The other certificates of the project. */
  readonly strangers: readonly Certificate[];
}

/** Splits a project's certificates into the family and the rest. It leaves `holders` empty. */
export function familyAmong(certificates: readonly Certificate[], { lineage, adopted }: Ownership): Family {
  const members: Member[] = [];
  const strangers: Certificate[] = [];
  for (const certificate of certificates) {
    const mark = readMark(certificate.description);
    if (certificate.certificateId === adopted?.certificateId)
      members.push({ ...certificate, reissue: adopted.reissue });
    else if (mark?.lineage === lineage) members.push({ ...certificate, reissue: mark.reissue });
    else strangers.push(certificate);
  }
  return { members: members.sort((a, b) => a.createdAt - b.createdAt), holders: [], strangers };
}

export async function withHolders(family: Family, compute: Compute): Promise<Family> {
  if (family.members.length === 0) return family;
  const proxies = await compute.listProxies();
  return { ...family, holders: proxies.filter((proxy) => family.members.some((member) => holds(proxy, member))) };
}

export function holds(proxy: Proxy, { name }: Pick<Certificate, "name">): boolean {
  return proxy.certificates.includes(name);
}

export function holdersOf(member: Certificate, { holders }: Family): Proxy[] {
  return holders.filter((holder) => holds(holder, member));
}

export function isServing(member: Certificate, family: Family): boolean {
  return wasIssued(member) && holdersOf(member, family).length > 0;
}

/** Whether some host would lose TLS if each holder listed only the member with this ID. */
export function isBridged(certificateId: string, { members, holders }: Family): boolean {
  return holders.some((holder) => {
    const serving = members.filter((member) => wasIssued(member) && holds(holder, member));
    const kept = serving.filter((member) => member.certificateId === certificateId).flatMap(hostsOf);
    return serving.flatMap(hostsOf).some((host) => !anyCovers(kept, host));
  });
}
