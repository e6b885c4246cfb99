/** Step 4 of a rotation: the one moment at which a certificate that serves is taken away. */

import type { Certificate, Proxy } from "../google/types";
import type { Services } from "../services";
import { listed, quote } from "../text";
import { formatDuration, MINUTE, pause } from "../time";
import { hostsOf, sharedHosts } from "./content";
import { type Family, holds } from "./family";
import {
  addressesOf,
  cannotConnect,
  FAILURES_BELIEVED,
  HANDSHAKE_PAUSE,
  isGoodFor,
  shakeHands,
  shows,
} from "./handshakes";
import type { Holders } from "./holders";
import { wasIssued } from "./status";

/** Google's figure for a change to a proxy's list to reach every edge. */
const DETACH_TIME = 10 * MINUTE;

/** Leaves `successor` as the only member on each holder. If TLS then fails, it undoes that and returns what it saw. */
export async function switchOver(
  successor: Certificate,
  family: Family,
  holders: Holders,
  services: Services,
): Promise<string | undefined> {
  const others = family.members.filter((member) => member !== successor);
  const names = others.map(({ name }) => name);
  const addresses = await addressesToConfirmAt(successor, others, family.holders, services);
  services.reporter.status(`step 4 of 4: detaching ${listed(names.map(quote))}`);
  for (const proxy of family.holders) await holders.detach(proxy, names, [successor.name]);

  const fault = await confirmServed(successor, others, addresses, services);
  if (fault === undefined) return undefined;
  const issued = others.filter(wasIssued).map(({ name }) => name);
  for (const proxy of family.holders) await holders.attach(proxy, issued, [successor.name]);
  return `With only ${quote(successor.name)} attached, ${fault}. ${listed(issued.map(quote))} is attached again.`;
}

/**
 * The holders' addresses, but for those where TLS fails from this machine while the others are still attached, as it
 * does behind a firewall that cuts it. A failure there afterwards would say nothing about the successor.
 */
async function addressesToConfirmAt(
  successor: Certificate,
  others: readonly Certificate[],
  holders: readonly Proxy[],
  services: Services,
): Promise<string[]> {
  const unchanged = holders.filter((holder) => others.some((other) => wasIssued(other) && holds(holder, other)));
  const [all, tried] = await Promise.all([addressesOf(holders, services), addressesOf(unchanged, services)]);
  const answers = await shakeHands(tried, [...others.flatMap(hostsOf).slice(0, 1), ...hostsOf(successor)], services);
  const cut = tried.filter(
    (one) => !answers.some(({ address, result }) => address === one && result.kind === "served"),
  );
  if (cut.length > 0) services.reporter.info(cannotConnect(successor, cut));
  return all.filter((address) => !cut.includes(address));
}

/** With the others detached, sees that their hosts still have TLS. It returns what is wrong, if anything is. */
async function confirmServed(
  successor: Certificate,
  detached: readonly Certificate[],
  addresses: readonly string[],
  services: Services,
): Promise<string | undefined> {
  const { clock, reporter } = services;
  if (addresses.length === 0) return undefined;
  const hosts = [...new Set([...sharedHosts(hostsOf(successor), detached.flatMap(hostsOf)), ...hostsOf(successor)])];

  const start = clock.now();
  for (let failures = 0; ; await pause(clock, start, Infinity, HANDSHAKE_PAUSE)) {
    const answers = await shakeHands(addresses, hosts, services);
    if (answers.length === 0) return void reporter.info(cannotConnect(successor, addresses));
    const open = answers.filter(({ result }) => !shows(result, successor));
    const lingering = open.find(({ result }) => detached.some((certificate) => shows(result, certificate)));
    // A neighbour on the proxy may be chosen for a host that it also covers.
    const broken = open.find(
      ({ host, result }) => !isGoodFor(result, host) && !detached.some((old) => shows(result, old)),
    );

    failures = broken ? failures + 1 : 0;
    if (broken && failures >= FAILURES_BELIEVED) {
      const how =
        broken.result.kind === "served" ? "it answered with a certificate for other hosts" : broken.result.reason;
      return `TLS for ${broken.host} failed at ${broken.address}: ${how}`;
    }
    if (!broken && !lingering) return undefined;
    if (lingering && clock.now() - start >= DETACH_TIME) {
      return `${lingering.address} still served the old certificate after ${formatDuration(DETACH_TIME)}`;
    }
  }
}
