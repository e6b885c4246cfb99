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

/** The wanted certificates that will take hosts over from one that the proxy is about to lose. */
function newcomersOn(
  proxy: Proxy,
  certificates: readonly Certificate[],
  { before, after }: Pick<Handover, "before" | "after">,
): Certificate[] {
  const leaving = certificates.filter((old) => holds(proxy, old) && wasIssued(old) && !after.includes(old.name));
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

/** Resolves once a proxy can list `after` alone without a host losing TLS. These are steps 2 and 3 of a rotation. */
export async function handOver(handover: Handover, services: Services): Promise<void> {
  const { google, clock, reporter } = services;
  const { after, attached, timeout, settleTime } = handover;
  const holders = new Holders(services, handover);
  const proxies = (await google.compute.listProxies()).filter(
    (proxy) => handover.isOurs(proxy) && !proxy.certificateMap,
  );
  if (proxies.every((proxy) => proxy.certificates.every((name) => after.includes(name)))) return;

  const certificates = await google.compute.listCertificates();
  const absent = after.find((name) => !certificates.some((certificate) => certificate.name === name));
  if (absent) throw missingCertificate(absent, services);

  for (const proxy of proxies) {
    const place = ({ certificateId }: Certificate): string => `${certificateId} on ${proxy.name}`;
    const newcomers = newcomersOn(proxy, certificates, handover).filter((one) => !handover.settled.has(place(one)));
    const strays = attached.filter((name) => !after.includes(name));
    const names = newcomers.map(({ name }) => name);
    // An abandoned newcomer that was never issued would hold up the next one.
    const unissued = strays.filter((name) => certificates.some((stray) => stray.name === name && !wasIssued(stray)));
    await holders.detach(proxy, unissued, handover.before);

    for (const name of names.filter((newcomer) => !holds(proxy, { name: newcomer }))) {
      await holders.assertCanAttach([proxy]);
      handover.onAttach(name);
      reporter.status(`attaching ${quote(name)} beside the certificates that serve now`);
      await holders.attach(proxy, [name], proxy.certificates);
    }
    for (const newcomer of newcomers) {
      const active = await new Wait(services, { timeout, label: `${quote(newcomer.name)} is ` }).poll(newcomer);
      if (!active) throw new UserError(`The certificate ${quote(newcomer.name)} was deleted during the wait.`);
    }
    if (newcomers.length > 0) {
      reporter.status(`${listed(names.map(quote))} is ACTIVE; allowing ${formatDuration(settleTime)} to be served`);
      await clock.sleep(settleTime);
      const current = await google.compute.getProxy(proxy);
      const lost = current && names.find((name) => !holds(current, { name }));
      if (lost) throw editsAreUndone(proxy, lost);
      newcomers.forEach((one) => handover.settled.add(place(one)));
    }
    await holders.detach(proxy, strays, after);
  }
}
