import { HANDSHAKE_PAUSE } from "../certificates/handshakes";
import { UserError } from "../errors";
import { canonicalAddress } from "../network/addresses";
import type { Services } from "../services";
import { listed } from "../text";
import { formatDuration, pause } from "../time";
import { hostsOfMap } from "./coverage";
import { awaitMapReady, hasMap, readMap, SWITCH_TIME } from "./maps";
import { describeSighting, sight, type Sighting } from "./sightings";

export interface Watch {
  readonly map: string;
  /** With none, those that the map is meant for. */
  readonly hosts: readonly string[];
  readonly addresses: readonly string[];
  /** Those of `addresses` that no earlier wait saw. They may not take connections yet. */
  readonly fresh: readonly string[];
  /** Live traffic is sent to the addresses next. */
  readonly takesTraffic: boolean;
  /** How long a controller may take to put the map on a load balancer. */
  readonly attachTime: number;
  readonly timeout: number;
  readonly settleTime: number;
}

/** Waits until the map is ready and a handshake with each address shows its certificates. */
export async function awaitMapServed(watch: Watch, services: Services): Promise<void> {
  const { map, addresses, takesTraffic, timeout, settleTime } = watch;
  const { clock, reporter } = services;
  const hosts = watch.hosts.length > 0 ? watch.hosts : hostsOfMap(await readMap(map, services));
  const answers = await awaitMapReady(map, hosts, { start: clock.now(), timeout }, services);

  await awaitAttached(watch, services);
  const start = clock.now();
  const patience = takesTraffic ? Math.max(settleTime, timeout) : settleTime;
  reporter.status(`ACTIVE: waiting until ${listed(addresses)} serves it`);
  for (; ; await pause(clock, start, start + patience, HANDSHAKE_PAUSE)) {
    const sightings = await sight(addresses, answers, services);
    const open = sightings.find(({ expected }) => !expected);
    const elapsed = clock.now() - start;
    if (elapsed < silenceAllowed(watch, sightings)) continue;
    if (sightings.length === 0) {
      return reporter.info(`Could not connect to ${listed(addresses)} from here, so no handshake confirmed the map.`);
    }
    if (!open) return reporter.status("ACTIVE and served");
    if (elapsed < patience) continue;

    const seen = `The certificate map is ready, but after ${formatDuration(patience)} ${describeSighting(open)}.`;
    if (!takesTraffic) return reporter.warn(`${seen} Google may need longer.`);
    throw new UserError(`${seen} DNS was left as it is. The next \`pulumi up\` goes on waiting.`);
  }
}

/**
 * How long to go on asking addresses that do not answer. The certificate is issued before the forwarding rule exists,
 * so silence may be a rule on its way, or a machine that has no route there, as many have none for IPv6.
 */
function silenceAllowed({ addresses, fresh, takesTraffic, settleTime }: Watch, sightings: readonly Sighting[]): number {
  if (fresh.every((one) => sightings.some(({ address }) => address === one))) return 0;
  if (takesTraffic && sightings.length === 0) return settleTime;
  const hasVisitors = takesTraffic || fresh.length < addresses.length;
  return hasVisitors || sightings.length === 0 ? Math.min(settleTime, SWITCH_TIME) : 0;
}

/** Until a controller has built the load balancer, a connection that fails says nothing. */
async function awaitAttached(
  { map, addresses, attachTime }: Watch,
  { google, clock, reporter }: Services,
): Promise<void> {
  for (const start = clock.now(); clock.now() - start < attachTime; await pause(clock, start, start + attachTime)) {
    const proxies = await google.compute.listProxies();
    const holders = proxies.filter((proxy) => hasMap(proxy, map));
    const rules = holders.length > 0 ? await google.compute.listForwardingRules() : [];
    const leading = rules.filter(({ target }) => holders.some(({ name }) => name === target.name));
    if (addresses.every((address) => leading.some(({ ipAddress }) => ipAddress === canonicalAddress(address)))) return;
    reporter.status("ACTIVE: waiting until the map is on a load balancer");
  }
}
