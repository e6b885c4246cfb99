import type * as gcp from "@pulumi/gcp";
import type * as pulumi from "@pulumi/pulumi";
import { anyCovers } from "../../provider/input/domains";
import type { ActiveCertificate } from "../certificates/activeCertificate";
import type { CertificateHandoverArgs } from "../certificates/handover";
import { SelfManagedCertificate } from "../certificates/selfManagedCertificate";
import type { ManagerCertificate } from "../dnsValidation/entries";
import { keepOffMap } from "../dnsValidation/serveFromMap";
import type { HttpsLoadBalancerArgs } from "./args";
import { HTTPS_PROXY, type ProxyCertificates } from "./frontend";
import {
  type ClassicCertificate,
  declareCertificates,
  declareHandover,
  declareRecords,
  declareWait,
  type DnsRecord,
  type Scope,
  typeOf,
  type WaitArgs,
} from "./parts";

/** How a site gets its certificates, which decides whether its DNS records come before them or after. */
export interface Tls {
  readonly certificates: readonly ClassicCertificate[] | readonly ManagerCertificate[];
  readonly validationRecords?: readonly DnsRecord[];
  readonly map?: gcp.certificatemanager.CertificateMap;
  readonly entries?: readonly gcp.certificatemanager.CertificateMapEntry[];
  readonly proxy: ProxyCertificates;
  /** Declares what has to follow the forwarding rules. */
  goLive(rules: readonly pulumi.Resource[]): Live;
}

export interface Live {
  readonly recordSets: readonly gcp.dns.RecordSet[];
  /** Each is done once its certificates are served. */
  readonly waits: readonly pulumi.CustomResource[];
}

/** Whose proxy it is: the component's own, or the one that GKE builds for an object, which takes `attachTime`. */
export type Holder = Pick<CertificateHandoverArgs, "proxy" | "gkeOwner" | "kubeconfig"> & Pick<WaitArgs, "attachTime">;

export type ListArgs = Pick<HttpsLoadBalancerArgs, "domains" | "dns" | "wait" | "timeout" | "settleTime"> & {
  readonly certificates?: readonly ClassicCertificate[];
};

/**
 * Compute certificates, listed on the proxy.
 *
 * Google issues a managed one only once the A records point here, and a change of domains holds the proxy back until
 * it is issued. So those records wait for nothing but the address. Every other record waits until it leads somewhere.
 */
export function serveFromList(
  scope: Scope,
  args: ListArgs,
  records: readonly DnsRecord[],
  { attachTime, ...holder }: Holder = { proxy: scope.argumentOf<string>(HTTPS_PROXY, "name") },
): Tls {
  const { dns, timeout, settleTime, certificates: given = [] } = args;
  const [ipv4, ipv6] = [records.filter(({ type }) => type === "A"), records.filter(({ type }) => type === "AAAA")];
  const write = (
    group: string,
    list: Parameters<typeof declareRecords>[3],
    after?: readonly pulumi.Resource[],
  ): gcp.dns.RecordSet[] => (dns && list.length > 0 ? declareRecords(scope, group, dns, list, after) : []);

  const early = args.domains ? write("a", ipv4) : [];
  const certificates = declareCertificates(scope, { ...args, kubeconfig: holder.kubeconfig }, early);
  const { sslCertificates } = declareHandover(scope, certificates, { ...holder, timeout, settleTime });

  function goLive(rules: readonly pulumi.Resource[]): Live {
    const shown = { timeout, settleTime, attachTime, dnsRecords: dns ? undefined : records };
    const waitFor = (uploaded: boolean, after: readonly pulumi.Resource[]): ActiveCertificate[] =>
      certificates.flatMap((one, index) =>
        args.wait !== false && isUploaded(one) === uploaded ? [declareWait(scope, one, index, shown, after)] : [],
      );
    const uploads = waitFor(true, rules);
    const serving = [...rules, ...uploads];
    // A live site that moves in on an uploaded certificate goes last, though a managed one will follow.
    const moving = (record: DnsRecord): DnsRecord & { after?: pulumi.Resource[] } =>
      dns?.overwrite && given.some((one) => uploadCovers(one, record)) ? { ...record, after: serving } : record;
    const late = args.domains ? [] : write("a", ipv4.map(moving), given.every(isUploaded) ? serving : []);
    const recordSets = [...early, ...late, ...write("aaaa", ipv6, serving)];
    return { recordSets, waits: [...uploads, ...waitFor(false, [...rules, ...recordSets])] };
  }
  // An Ingress can never have a map.
  const after = holder.gkeOwner?.kind === "Ingress" ? [] : [keepOffMap(scope, holder)];
  return { certificates, proxy: { args: { sslCertificates }, after }, goLive };
}

function isUploaded(certificate: ClassicCertificate): boolean {
  return certificate instanceof SelfManagedCertificate || Boolean(typeOf(certificate)?.endsWith(":SSLCertificate"));
}

/** An upload whose hosts the program does not show is taken to be for the site. */
function uploadCovers(certificate: ClassicCertificate, { name }: DnsRecord): boolean {
  const names = certificate instanceof SelfManagedCertificate ? certificate.plainDomains : undefined;
  return isUploaded(certificate) && (!names || typeof name !== "string" || anyCovers(names, name));
}
