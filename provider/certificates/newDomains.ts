import type { Proxy } from "../google/types";
import type { Services } from "../services";
import { listed } from "../text";
import { MINUTE, pause } from "../time";
import { addressesOf } from "./handshakes";

const LONGEST_WAIT = 5 * MINUTE;

/**
 * Gives new domains a little time to point at the load balancer before a certificate is asked for. Google's retries
 * back off, and one failed attempt holds up every certificate with the same domains for half an hour.
 */
export async function awaitNewDomains(
  domains: readonly string[],
  holders: readonly Proxy[],
  timeout: number,
  services: Services,
): Promise<void> {
  const { resolver, clock, reporter } = services;
  const addresses = domains.length > 0 ? await addressesOf(holders, services) : [];
  if (addresses.length === 0) return;

  const isPending = async (domain: string): Promise<boolean> => {
    const lookups = await Promise.all([resolver.lookUp(domain, "A"), resolver.lookUp(domain, "AAAA")]);
    // If this machine cannot see DNS, there is nothing to wait for.
    return lookups.every(
      (lookup) => lookup.kind === "answered" && !lookup.records.some((ip) => addresses.includes(ip)),
    );
  };

  const start = clock.now();
  const deadline = start + Math.min(LONGEST_WAIT, timeout / 3);
  for (let pending = domains; ; await pause(clock, start, deadline)) {
    const verdicts = await Promise.all(pending.map(isPending));
    pending = pending.filter((_, index) => verdicts[index]);
    if (pending.length === 0 || clock.now() >= deadline) return;
    reporter.status(`step 2 of 4: waiting for ${listed(pending, 3)} to resolve to ${listed(addresses, 2)}`);
  }
}
