import { isDeepStrictEqual } from "node:util";
import type { Certificate } from "../google/types";
import { anyCovers } from "../input/domains";
import { chainFingerprint, hostsOfChain } from "../input/pem";

/** What makes two certificates interchangeable: the domains of a managed one, or the chain of an uploaded one. */
export type Content = { readonly domains: readonly string[] } | { readonly fingerprint: string };

export function contentOf(certificate: Certificate): Content {
  return certificate.managed
    ? { domains: hostsOf(certificate) }
    : { fingerprint: chainFingerprint(certificate.pem ?? "") };
}

export function hasContent(certificate: Certificate, content: Content): boolean {
  return isDeepStrictEqual(contentOf(certificate), content);
}

/** The hosts that a certificate is for, as a sorted set. An uploaded one may have wildcards. */
export function hostsOf({ managed, domains, pem = "" }: Certificate): string[] {
  return managed ? [...new Set(domains)].sort() : hostsOfChain(pem);
}

/** The hosts that both sets of names are good for. */
export function sharedHosts(one: readonly string[], other: readonly string[]): string[] {
  const coveredBy = (names: readonly string[]) => (host: string) => anyCovers(names, host);
  return [...new Set([...one.filter(coveredBy(other)), ...other.filter(coveredBy(one))])];
}
