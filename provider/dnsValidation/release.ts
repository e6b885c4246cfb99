import { UserError } from "../errors";
import { gkeOwnerOf } from "../gke/owner";
import { lastSegment } from "../google/links";
import { unlessMissing } from "../google/errors";
import type { Services } from "../services";
import { listed, quote } from "../text";
import { pause } from "../time";
import { hasMap, SWITCH_TIME } from "./maps";

export interface Release {
  readonly map: string;
  /** Every name that was given for the component's own proxy. */
  readonly proxies: readonly string[];
  readonly timeout: number;
  readonly settleTime: number;
}

/** Resolves once no frontend serves from a map whose entries are about to be deleted. Google would let them go in use. */
export async function releaseMap({ map, proxies, timeout, settleTime }: Release, services: Services): Promise<void> {
  const { google, clock, reporter } = services;
  for (const start = clock.now(); ; await pause(clock, start, start + timeout)) {
    const all = await google.compute.listProxies();
    const ours = all.filter(({ collection, name }) => collection === "targetHttpsProxies" && proxies.includes(name));
    const holders = all.filter((proxy) => hasMap(proxy, map));
    // A move to the map was cut off and the program was reverted. State does not know that the proxy has it.
    const halfMoved = holders.filter((proxy) => ours.includes(proxy) && proxy.certificates.length > 0);
    const others = holders.filter((proxy) => !halfMoved.includes(proxy));

    if (others.length === 0) {
      for (const { name } of halfMoved) await unlessMissing(google.compute.setProxyCertificateMap(name, undefined));
      if (ours.length === 0) return;
      reporter.status("waiting until every frontend has let go of the map");
      return clock.sleep(Math.min(settleTime, SWITCH_TIME));
    }
    if (!others.every(gkeOwnerOf) || clock.now() >= start + timeout) {
      throw new UserError(
        `The certificate map ${quote(lastSegment(map))} is still on ${listed(others.map(({ name }) => `the proxy ${quote(name)}`))}. ` +
          "Deleting its entries would take hosts offline, so they are kept. Take the map off and run again.",
      );
    }
    reporter.status("waiting until GKE takes the map off its proxy");
  }
}
