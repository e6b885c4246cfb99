import type * as pulumi from "@pulumi/pulumi";
import { anyCovers } from "../../provider/input/domains";
import type { ActiveCertificate } from "../certificates/activeCertificate";
import { SelfManagedCertificate } from "../certificates/selfManagedCertificate";
import { keepOffMap } from "../dnsValidation/serveFromMap";
import type { HttpsLoadBalancerArgs } from "./args";
import {
  type ClassicCertificate,
  declareCertificates,
  declareHandover,
  declareRecords,
  declareWait,
  type DnsRecord,
  type Scope,
  typeOf,
} from "./parts";
import type { Holder, Live, Tls } from "./tls";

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
  { attachTime, ...holder }: Holder,
): Tls {
  const { dns, timeout, settleTime, certificates: given = [] } = args;
  const [ipv4, ipv6] = [records.filter(({ type }) => type === "A"), records.filter(({ type }) => type === "AAAA")];

  const onlyUploads = !args.domains && given.every(isUploaded);
  // A live site that moves in on an uploaded certificate goes last, though a managed one will follow.
  const movesIn = (record: DnsRecord): boolean => !!dns?.overwrite && given.some((one) => uploadCovers(one, record));

  const recordsLead = !onlyUploads && !ipv4.some(movesIn);
  const early = recordsLead ? declareRecords(scope, "a", dns, ipv4) : [];
  const certificates = declareCertificates(scope, { ...args, kubeconfig: holder.kubeconfig }, early);
  const { sslCertificates } = declareHandover(scope, certificates, { ...holder, timeout, settleTime }, early);

  function goLive(rules: readonly pulumi.Resource[]): Live {
    const shown = { timeout, settleTime, attachTime, dnsRecords: dns ? undefined : records };
    const waitFor = (uploaded: boolean, after: readonly pulumi.Resource[]): ActiveCertificate[] =>
      certificates.flatMap((one, index) =>
        args.wait !== false && isUploaded(one) === uploaded ? [declareWait(scope, one, index, shown, after)] : [],
      );
    const uploads = waitFor(true, rules);
    const serving = [...rules, ...uploads];
    const ordered = ipv4.map((record) => (movesIn(record) ? { ...record, after: serving } : record));
    const late = recordsLead ? [] : declareRecords(scope, "a", dns, ordered, onlyUploads ? serving : []);
    const recordSets = [...early, ...late, ...declareRecords(scope, "aaaa", dns, ipv6, serving)];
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
