import { unlessForbidden } from "../google/errors";
import type { Certificate, Proxy } from "../google/types";
import type { Services } from "../services";
import { listed, quote } from "../text";
import { formatDuration, pause } from "../time";
import { hostsOf } from "./content";
import { familyAmong, holds } from "./family";
import { addressesOf, cannotConnect, HANDSHAKE_PAUSE, isGoodFor, shakeHands, shows } from "./handshakes";
import { readMark } from "./ownerMark";
import { wasIssued } from "./status";

/** ACTIVE is not yet served. Waits until a handshake shows the certificate, or warns after `settleTime`. */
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
    const answers = await shakeHands(addresses, hostsOf(certificate), services);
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
    await pause(clock, start, deadline, HANDSHAKE_PAUSE);
  }
}

/** The proxies that list a certificate, once one of them has an address. None if that does not happen in time. */
async function awaitHolders(certificate: Certificate, attachTime: number, services: Services): Promise<Proxy[]> {
  const { google, clock, reporter } = services;
  const start = clock.now();
  for (;;) {
    const proxies = (await unlessForbidden(google.compute.listProxies())) ?? [];
    const holders = proxies.filter((proxy) => holds(proxy, certificate));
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
