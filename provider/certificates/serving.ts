import { failedWith } from "../google/errors";
import type { Certificate, Proxy } from "../google/types";
import { anyCovers } from "../input/domains";
import { hostsOfChain, parseChain } from "../input/pem";
import type { HandshakeResult } from "../network/types";
import type { Services } from "../services";
import { listed, quote } from "../text";
import { formatDuration, MINUTE, pause, SECOND } from "../time";
import { hostsOf, sharedHosts } from "./content";
import { familyAmong, holds } from "./family";
import { readMark } from "./ownerMark";
import { wasIssued } from "./status";

/** Handshakes cost no API quota, so they are tried more often than Google is polled. */
const LONGEST_PAUSE = 3 * SECOND;
/** Google's figure for a change to a proxy's list to reach every edge. */
const DETACH_TIME = 10 * MINUTE;
const HOSTS_TRIED = 3;
const FAILURES_BELIEVED = 3;

/** The addresses at which these proxies serve their own list of certificates. None if we may not look. */
export async function addressesOf(proxies: readonly Proxy[], { google }: Services): Promise<string[]> {
  if (proxies.length === 0) return [];
  const rules = await unlessForbidden(google.compute.listForwardingRules());
  const addresses = rules
    .filter(({ ports: [first, last] }) => first <= 443 && 443 <= last)
    .filter(({ target }) =>
      proxies.some((p) => !p.certificateMap && p.name === target.name && p.collection === target.collection),
    )
    .map(({ ipAddress }) => ipAddress);
  return [...new Set(addresses)];
}

/** ACTIVE is not yet served. Waits until a handshake shows the certificate, for at most `settleTime`. It never fails. */
export async function awaitServed(
  certificate: Certificate,
  { settleTime, attachTime = 0 }: { settleTime: number; attachTime?: number },
  services: Services,
): Promise<void> {
  const { clock, reporter } = services;
  const start = clock.now();
  const holders = await awaitHolders(certificate, attachTime, services);
  if (holders.length === 0) {
    reporter.info(`${quote(certificate.name)} is ACTIVE. No load balancer was found on which to see it served.`);
    return;
  }
  const addresses = await addressesOf(await withoutPredecessor(holders, certificate, services), services);
  if (addresses.length === 0) return reporter.status("ACTIVE and settled");

  const deadline = clock.now() + settleTime;
  reporter.status(`ACTIVE: waiting until ${listed(addresses, 2)} serves it`);
  for (;;) {
    const answers = await ask(addresses, hostsOf(certificate), services);
    if (answers.length === 0) return reporter.info(cannotConnect(certificate, addresses));
    const servedAt = answers.filter(({ result }) => shows(result, certificate)).map(({ address }) => address);
    if (answers.every(({ address }) => servedAt.includes(address))) return reporter.status("ACTIVE and served");
    // Another certificate for the same hosts may always win, so only the settle time says that this one is ready.
    const hidden = answers.every(({ host, result }) => isGoodFor(result, host));
    if (hidden)
      reporter.status(`ACTIVE: another certificate answers for its hosts; allowing ${formatDuration(settleTime)}`);
    if (clock.now() >= deadline) {
      if (hidden) return reporter.status("ACTIVE and settled");
      return reporter.warn(
        `${quote(certificate.name)} is ACTIVE, but ${listed(addresses, 2)} did not serve it within settleTime ` +
          `(${formatDuration(settleTime)}). Google may need longer.`,
      );
    }
    await pause(clock, start, deadline, LONGEST_PAUSE);
  }
}

/**
 * The holders' addresses, but for those where TLS fails from this machine while the others are still attached, as it
 * does behind a firewall that cuts it. A failure there afterwards would say nothing about the successor.
 */
export async function addressesToConfirmAt(
  successor: Certificate,
  others: readonly Certificate[],
  holders: readonly Proxy[],
  services: Services,
): Promise<string[]> {
  const unchanged = holders.filter((holder) => others.some((other) => wasIssued(other) && holds(holder, other)));
  const [all, tried] = await Promise.all([addressesOf(holders, services), addressesOf(unchanged, services)]);
  const answers = await ask(tried, [...others.flatMap(hostsOf).slice(0, 1), ...hostsOf(successor)], services);
  const cut = tried.filter(
    (one) => !answers.some(({ address, result }) => address === one && result.kind === "served"),
  );
  if (cut.length > 0) services.reporter.info(cannotConnect(successor, cut));
  return all.filter((address) => !cut.includes(address));
}

/** With the others detached, sees that their hosts still have TLS. It returns what is wrong, if anything is. */
export async function confirmServed(
  successor: Certificate,
  detached: readonly Certificate[],
  addresses: readonly string[],
  services: Services,
): Promise<string | undefined> {
  const { clock, reporter } = services;
  if (addresses.length === 0) return undefined;
  const hosts = [...new Set([...sharedHosts(hostsOf(successor), detached.flatMap(hostsOf)), ...hostsOf(successor)])];

  const start = clock.now();
  for (let failures = 0; ; await pause(clock, start, Infinity, LONGEST_PAUSE)) {
    const answers = await ask(addresses, hosts, services);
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

/** The proxies that list a certificate, once one of them has an address. None if that does not happen in time. */
async function awaitHolders(certificate: Certificate, attachTime: number, services: Services): Promise<Proxy[]> {
  const { google, clock, reporter } = services;
  const start = clock.now();
  for (;;) {
    const holders = (await unlessForbidden(google.compute.listProxies())).filter((proxy) => holds(proxy, certificate));
    if ((await addressesOf(holders, services)).length > 0) return holders;
    if (clock.now() - start >= attachTime) return [];
    reporter.status("ACTIVE: waiting until it is on a load balancer");
    await pause(clock, start, start + attachTime);
  }
}

/**
 * A replaced certificate stays on outside proxies until the end of the deployment, and may go on answering there.
 * Its successor has had the whole settle time beside it.
 */
async function withoutPredecessor(holders: Proxy[], certificate: Certificate, { google }: Services): Promise<Proxy[]> {
  const mark = readMark(certificate.description);
  if (!mark || holders.every(({ certificates }) => certificates.length === 1)) return holders;
  const { members } = familyAmong(await google.compute.listCertificates(), mark);
  const others = members.filter((member) => member.name !== certificate.name && wasIssued(member));
  return holders.filter((holder) => !others.some((other) => holds(holder, other)));
}

interface Answer {
  readonly address: string;
  readonly host: string;
  readonly result: HandshakeResult;
}

/** Asks each address for a few of the hosts, and leaves out the addresses that cannot be reached from here. */
async function ask(addresses: readonly string[], hosts: readonly string[], { handshake }: Services): Promise<Answer[]> {
  const tried = hosts.slice(0, HOSTS_TRIED).map((host) => host.replace("*", "any"));
  const answers = await Promise.all(
    addresses.flatMap((address) =>
      tried.map(async (host) => ({ address, host, result: await handshake(address, host) })),
    ),
  );
  return answers.filter(({ result }) => result.kind !== "unreachable");
}

function shows(result: HandshakeResult, { pem = "" }: Certificate): boolean {
  return result.kind === "served" && result.certificate.fingerprint256 === parseChain(pem)[0]?.fingerprint256;
}

function isGoodFor(result: HandshakeResult, host: string): boolean {
  return result.kind === "served" && anyCovers(hostsOfChain(result.certificate.toString()), host);
}

function cannotConnect({ name }: Certificate, addresses: readonly string[]): string {
  return `Could not connect to ${listed(addresses, 2)} from here, so no handshake confirmed that ${quote(name)} is served.`;
}

async function unlessForbidden<Item>(list: Promise<Item[]>): Promise<Item[]> {
  try {
    return await list;
  } catch (error) {
    if (failedWith(error, "forbidden")) return [];
    throw error;
  }
}
