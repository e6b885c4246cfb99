import { UserError } from "../errors";
import type { Certificate, Proxy } from "../google/types";
import type { Services } from "../services";
import { listed, quote } from "../text";
import { formatDuration } from "../time";
import { hostsOf, sharedHosts } from "./content";
import { holds } from "./family";
import { editsAreUndone, Holders } from "./holders";
import { readMark } from "./ownerMark";
import { missingCertificate } from "./readiness";
import { faultInDates } from "./safeguards";
import { wasIssued } from "./status";
import { Wait } from "./waiting";

export interface Handover {
  readonly isOurs: (proxy: Proxy) => boolean;
  /** Certificate names: what the proxy was last told to list, and what it is about to be told. */
  readonly before: readonly string[];
  readonly after: readonly string[];
  /** What an earlier attempt attached. Pulumi does not know of these, so it would not take them off. */
  readonly attached: readonly string[];
  readonly timeout: number;
  readonly settleTime: number;
  readonly kubeconfig?: string;
  /** What has settled where in this deployment. The handover adds to it. */
  readonly settled: Set<string>;
  /** Called before a certificate is attached. */
  readonly onAttach: (name: string) => void;
}

/** A certificate that has to settle on a proxy. */
interface Arrival {
  readonly proxy: Proxy;
  readonly newcomer: Certificate;
}

const keyOf = ({ proxy, newcomer }: Arrival): string => `${newcomer.certificateId} on ${proxy.name}`;

/** Resolves once each proxy can list `after` alone without a host losing TLS. These are steps 2 and 3 of a rotation. */
export async function handOver(handover: Handover, services: Services): Promise<void> {
  const { google, clock, reporter } = services;
  const { before, after, attached, settled } = handover;
  const proxies = (await google.compute.listProxies()).filter(
    (proxy) => handover.isOurs(proxy) && !proxy.certificateMap,
  );
  if (proxies.every((proxy) => proxy.certificates.every((name) => after.includes(name)))) return;

  const certificates = await google.compute.listCertificates();
  const absent = after.find((name) => !certificates.some((certificate) => certificate.name === name));
  if (absent) throw missingCertificate(absent, services);
  const arrivals = proxies
    .flatMap((proxy) => newcomersOn(proxy, certificates, handover).map((newcomer) => ({ proxy, newcomer })))
    .filter((arrival) => !settled.has(keyOf(arrival)));
  for (const arrival of arrivals) assertFitToServe(arrival, certificates, handover, clock.now());

  const holders = new Holders(services, handover);
  const strays = attached.filter((name) => !after.includes(name));
  // An abandoned newcomer that was never issued would hold up the next one.
  const unissued = strays.filter((name) => certificates.some((stray) => stray.name === name && !wasIssued(stray)));
  for (const proxy of proxies) await holders.detach(proxy, unissued, before);

  // Every proxy comes before any wait: Google validates a domain at each load balancer that it leads to.
  for (const { proxy, newcomer } of arrivals.filter((arrival) => !holds(arrival.proxy, arrival.newcomer))) {
    const staying = proxy.certificates.filter((name) => !unissued.includes(name));
    await holders.assertCanAttach([{ ...proxy, certificates: staying }]);
    handover.onAttach(newcomer.name);
    reporter.status(`attaching ${quote(newcomer.name)} beside the certificates that serve now`);
    await holders.attach(proxy, [newcomer.name], proxy.certificates);
  }
  if (arrivals.length > 0) await settle(arrivals, handover, services);
  for (const proxy of proxies) await holders.detach(proxy, strays, after);
}

/** Refuses an upload outside its dates, unless it stays as a wildcard behind exact names, which Google prefers. */
function assertFitToServe(
  { proxy, newcomer }: Arrival,
  certificates: readonly Certificate[],
  { before, after }: Handover,
  now: number,
): void {
  const faultOf = ({ managed, pem = "" }: Certificate): string | undefined =>
    managed ? undefined : faultInDates(pem, now);
  const fault = faultOf(newcomer);
  if (!fault) return;
  const own = hostsOf(newcomer);
  const named = certificates.filter((other) => after.includes(other.name) && !faultOf(other)).flatMap(hostsOf);
  const inherited = sharedHosts(own, leavingFrom(proxy, certificates, after).flatMap(hostsOf));
  if (before.includes(newcomer.name) && inherited.every((host) => named.includes(host) && !own.includes(host))) return;
  throw new UserError(
    `The certificate ${quote(newcomer.name)} ${fault} in place of the one that serves. ` +
      "Pass one that is valid now, or leave it out of certificates.",
  );
}

async function settle(
  arrivals: readonly Arrival[],
  { timeout, settleTime, settled }: Handover,
  services: Services,
): Promise<void> {
  const { google, clock, reporter } = services;
  const newcomers = [...new Set(arrivals.map(({ newcomer }) => newcomer))];
  for (const newcomer of newcomers) {
    const active = await new Wait(services, { timeout, label: `${quote(newcomer.name)} is ` }).poll(newcomer);
    if (!active) throw new UserError(`The certificate ${quote(newcomer.name)} was deleted during the wait.`);
  }
  const names = newcomers.map(({ name }) => quote(name));
  reporter.status(`${listed(names)} is ACTIVE; allowing ${formatDuration(settleTime)} to be served`);
  await clock.sleep(settleTime);

  for (const { proxy, newcomer } of arrivals) {
    const current = await google.compute.getProxy(proxy);
    if (current && !holds(current, newcomer)) throw editsAreUndone(proxy, newcomer.name);
  }
  for (const arrival of arrivals) settled.add(keyOf(arrival));
}

function leavingFrom(proxy: Proxy, certificates: readonly Certificate[], after: readonly string[]): Certificate[] {
  return certificates.filter((old) => holds(proxy, old) && wasIssued(old) && !after.includes(old.name));
}

/** The wanted certificates that will take hosts over from one that the proxy is about to lose. */
function newcomersOn(
  proxy: Proxy,
  certificates: readonly Certificate[],
  { before, after }: Pick<Handover, "before" | "after">,
): Certificate[] {
  const leaving = leavingFrom(proxy, certificates, after);
  const lineageOf = ({ description }: Certificate): string | undefined => readMark(description)?.lineage;
  return certificates.filter(
    (wanted) =>
      after.includes(wanted.name) &&
      leaving.some((old) => {
        // A certificate that replaces its own predecessor has done the waiting itself.
        const succeeded =
          before.includes(old.name) &&
          holds(proxy, wanted) &&
          wasIssued(wanted) &&
          lineageOf(wanted) !== undefined &&
          lineageOf(wanted) === lineageOf(old);
        return !succeeded && sharedHosts(hostsOf(wanted), hostsOf(old)).length > 0;
      }),
  );
}
