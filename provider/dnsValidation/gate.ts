import { hostsOf } from "../certificates/content";
import { addressesOf, FAILURES_BELIEVED, HANDSHAKE_PAUSE } from "../certificates/handshakes";
import { wasIssued } from "../certificates/status";
import { UserError } from "../errors";
import type { Proxy } from "../google/types";
import type { Services } from "../services";
import { listed, quote } from "../text";
import { formatDuration, pause } from "../time";
import { type Answer, answersOf, hostsOfMap, type MapSnapshot, uncoveredIn } from "./coverage";
import { assertCovers, awaitMapReady, hasMap, isReady, MOST_SHOWN, readMap, SWITCH_TIME } from "./maps";
import { proxyReferenceTo } from "./references";
import { describeSighting, sight, type Sighting } from "./sightings";

export interface Passage {
  readonly map: string;
  readonly hosts: readonly string[];
  /** The component's proxies that exist already. */
  readonly proxies: readonly Proxy[];
  /** The names of those that may be written: not GKE's, and known from an earlier update, so no one else's namesake. */
  readonly writable: readonly string[];
  readonly timeout: number;
  readonly settleTime: number;
}

/** Resolves once it is safe for these proxies to have the map and no other certificate. */
export async function openGate(passage: Passage, services: Services): Promise<void> {
  const { map, hosts, proxies, timeout } = passage;
  const { clock } = services;
  const deadline = { start: clock.now(), timeout };
  const snapshot = await readMap(map, services);
  const declared = answersOf(snapshot, hosts);
  assertCovers(map, declared);
  if (proxies.length === 0) return;

  const moving = proxies.filter((proxy) => !hasMap(proxy, map));
  if (moving.length === 0) {
    // Pulumi deletes the replaced entries and certificates next.
    const ready = declared.filter((answer) => isReady(answer, clock.now())).map(({ host }) => host);
    await awaitMapReady(map, ready, deadline, services);
    return;
  }

  const listedNow = await hostsListedBy(moving, services);
  const left = uncoveredIn(answersOf(snapshot, listedNow));
  if (left.length > 0) {
    throw new UserError(
      `The load balancer serves ${listed(left, MOST_SHOWN)}, which the certificate map does not cover. A map overrides ` +
        "the proxy's own certificates, so it was not attached and the site is untouched. Add these hosts to the " +
        "domains, or drop them in an update of their own before you move to a map.",
    );
  }
  const wanted = hosts.length > 0 ? hosts : await hostsTakenOver(snapshot, moving, services);
  const answers = await awaitMapReady(map, [...listedNow, ...wanted], deadline, services);
  for (const proxy of moving) {
    if (!proxy.certificateMap && passage.writable.includes(proxy.name)) await attach(proxy, answers, passage, services);
  }
}

/** The hosts for which these proxies serve Compute certificates. */
async function hostsListedBy(proxies: readonly Proxy[], { google }: Services): Promise<string[]> {
  const names = new Set(proxies.flatMap((proxy) => (proxy.certificateMap ? [] : proxy.certificates)));
  if (names.size === 0) return [];
  const certificates = await google.compute.listCertificates();
  return certificates.filter((each) => names.has(each.name) && wasIssued(each)).flatMap(hostsOf);
}

/** The hosts that these proxies serve from another map and that `next` has too. A shared map has other sites' as well. */
async function hostsTakenOver(next: MapSnapshot, proxies: readonly Proxy[], services: Services): Promise<string[]> {
  const maps = await Promise.all(
    proxies.flatMap(({ certificateMap }) => (certificateMap ? [readMap(certificateMap, services)] : [])),
  );
  const served = maps
    .flatMap((current) => answersOf(current, [...hostsOfMap(current), ...hostsOfMap(next)]))
    .filter((answer) => isReady(answer, services.clock.now()));
  return answersOf(
    next,
    served.map(({ host }) => host),
  )
    .filter(({ certificates }) => certificates.length > 0)
    .map(({ host }) => host);
}

/**
 * The Google provider would empty the proxy's list before it sets the map, which Google refuses. Attached here, the
 * map is also seen to serve while the old certificates are still there to go back to.
 */
async function attach(proxy: Proxy, answers: readonly Answer[], passage: Passage, services: Services): Promise<void> {
  const { compute } = services.google;
  const addresses = await addressesOf([proxy], services);
  const before = await sight(addresses, answers, services);
  const worked = new Set(before.filter(({ result }) => result.kind === "served").map(({ host }) => host));
  await compute.setProxyCertificateMap(proxy.name, proxyReferenceTo(passage.map));
  const fault = await watchSwitch(() => sight(addresses, answers, services), worked, passage.settleTime, services);
  if (!fault) return;
  await compute.setProxyCertificateMap(proxy.name, undefined);
  throw new UserError(
    `With the certificate map attached, ${fault}. The proxy ${quote(proxy.name)} is back on the certificates that ` +
      "it had. Run `gcp-https doctor` to see what is wrong, then `pulumi up` to try again.",
  );
}

/**
 * Returns what is wrong, if anything is.
 * @param worked The hosts that had TLS before. Another may fail until the map arrives.
 */
async function watchSwitch(
  look: () => Promise<Sighting[]>,
  worked: ReadonlySet<string>,
  settleTime: number,
  { clock, reporter }: Services,
): Promise<string | undefined> {
  const [start, patience] = [clock.now(), Math.max(settleTime, SWITCH_TIME)];
  reporter.status("the map is attached: waiting until it is served");
  for (let failures = 0; ; await pause(clock, start, Infinity, HANDSHAKE_PAUSE)) {
    const sightings = await look();
    if (sightings.length === 0) {
      reporter.info("Could not connect to the load balancer from here, so the old certificates stay for settleTime.");
      await clock.sleep(Math.max(0, start + settleTime - clock.now()));
      return undefined;
    }
    const open = sightings.filter(({ expected }) => !expected);
    if (!open[0]) return undefined;

    const broken = open.find(({ host, result }) => result.kind === "failed" && worked.has(host));
    failures = broken ? failures + 1 : 0;
    if (broken && failures >= FAILURES_BELIEVED) return describeSighting(broken);
    if (clock.now() - start >= patience) return `${describeSighting(open[0])} after ${formatDuration(patience)}`;
  }
}
