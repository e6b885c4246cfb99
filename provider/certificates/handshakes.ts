/** What a load balancer is seen to serve, as against what Google says of a certificate. */

import { takesHttps } from "../google/computeObjects";
import { unlessForbidden } from "../google/errors";
import type { Certificate, Proxy } from "../google/types";
import { anyCovers } from "../input/domains";
import { hostsOfChain, parseChain } from "../input/pem";
import type { HandshakeResult } from "../network/types";
import type { Services } from "../services";
import { listed, quote } from "../text";
import { SECOND } from "../time";

/** The longest pause between handshakes. They cost no API quota, so they are tried more often than Google is polled. */
export const HANDSHAKE_PAUSE = 3 * SECOND;
/** How many rounds of handshakes must fail in a row before a change is undone. */
export const FAILURES_BELIEVED = 3;
const HOSTS_TRIED = 3;

export interface Answer {
  readonly address: string;
  readonly host: string;
  readonly result: HandshakeResult;
}

/** The addresses at which these proxies serve their own list of certificates. None if we may not look. */
export async function addressesOf(proxies: readonly Proxy[], { google }: Services): Promise<string[]> {
  if (proxies.length === 0) return [];
  const rules = (await unlessForbidden(google.compute.listForwardingRules())) ?? [];
  const addresses = rules
    .filter(takesHttps)
    .filter(({ target }) =>
      proxies.some((p) => !p.certificateMap && p.name === target.name && p.collection === target.collection),
    )
    .map(({ ipAddress }) => ipAddress);
  return [...new Set(addresses)];
}

/** Asks each address for the first few hosts, and leaves out the addresses that cannot be reached from here. */
export async function shakeHands(
  addresses: readonly string[],
  hosts: readonly string[],
  { handshake }: Services,
): Promise<Answer[]> {
  const tried = hosts.slice(0, HOSTS_TRIED).map((host) => host.replace("*", "any"));
  const answers = await Promise.all(
    addresses.flatMap((address) =>
      tried.map(async (host) => ({ address, host, result: await handshake(address, host) })),
    ),
  );
  return answers.filter(({ result }) => result.kind !== "unreachable");
}

/** Whether this very certificate, of either API, was served. */
export function shows(result: HandshakeResult, { pem = "" }: Pick<Certificate, "pem">): boolean {
  return result.kind === "served" && result.certificate.fingerprint256 === parseChain(pem)[0]?.fingerprint256;
}

/** Whether any certificate for this host was served. */
export function isGoodFor(result: HandshakeResult, host: string): boolean {
  return result.kind === "served" && anyCovers(hostsOfChain(result.certificate.toString()), host);
}

export function cannotConnect({ name }: Certificate, addresses: readonly string[]): string {
  return `Could not connect to ${listed(addresses, 2)} from here, so no handshake confirmed that ${quote(name)} is served.`;
}
