import type * as gcp from "@pulumi/gcp";
import * as pulumi from "@pulumi/pulumi";
import {
  type DnsArgs,
  type DnsRecord,
  type Patience,
  RECORD_KINDS,
  type Scope,
  type Transform,
} from "../loadBalancer/parts";
import {
  DNS_CERTIFICATE_KINDS,
  DnsValidatedCertificate,
  type DnsValidatedCertificateArgs,
  type DnsValidatedCertificateTransforms,
} from "./dnsValidatedCertificate";
import { domainsOf, isDnsValidated, type ManagerCertificate } from "./entries";
import { declareMap } from "./map";
import { idOf, shown } from "./references";
import { CertificateMapGate, ServedCertificateMap } from "./steps";

/** A certificate map that something else owns: the resource, or its name or ID. */
export type ExistingMap = gcp.certificatemanager.CertificateMap | pulumi.Input<string>;

export interface MapTransforms extends DnsValidatedCertificateTransforms {
  /** The `DnsValidatedCertificate` that `domains` makes with `validation: "dns"`. */
  dnsCertificate?: Transform<DnsValidatedCertificateArgs>;
  /** The certificate map. */
  certificateMap?: Transform<gcp.certificatemanager.CertificateMapArgs>;
  /** Each entry of the map. */
  mapEntry?: Transform<gcp.certificatemanager.CertificateMapEntryArgs>;
  /** What keeps an entry on its certificate until the successor is issued. Only its options are of use. */
  entryHandover?: Transform<object>;
  /** What keeps the entries while a proxy serves from them. Only its options are of use. */
  mapGuard?: Transform<object>;
  /** What guards a move onto a map or off it. Only its options are of use. */
  mapGate?: Transform<object>;
  /** The wait until the map is served. Only its options are of use. */
  mapWait?: Transform<object>;
}
export const MAP_KINDS = [
  ...DNS_CERTIFICATE_KINDS,
  ...(["dnsCertificate", "certificateMap", "mapEntry", "entryHandover", "mapGuard", "mapGate", "mapWait"] as const),
] as const;

/** Whose proxy it is: the component's own, by a name that comes from inputs, or the one that GKE makes for an object. */
export interface ProxyOwner {
  readonly proxy?: pulumi.Input<string>;
  readonly gkeOwner?: { kind: "Ingress" | "Gateway"; namespace: pulumi.Input<string>; name: pulumi.Input<string> };
}

/** A component's arguments, checked with `checkMapChoice`. */
export interface MapArgs extends Patience {
  readonly domains?: unknown;
  readonly certificates?: readonly unknown[];
  readonly certificateMap?: ExistingMap;
  readonly hosts?: readonly pulumi.Input<string>[];
  readonly dns?: DnsArgs;
  readonly wait?: pulumi.Input<boolean>;
  readonly transform?: object;
}

export interface ServingMap {
  /** The map as a proxy spells it, once it is safe to attach. */
  readonly certificateMap: pulumi.Output<string>;
  readonly certificates: readonly ManagerCertificate[];
  readonly validationRecords: DnsRecord[];
  /** Absent for a map by reference. */
  readonly map?: gcp.certificatemanager.CertificateMap;
  readonly entries: gcp.certificatemanager.CertificateMapEntry[];
  /**
   * Declares the wait until `addresses` serve the map. `ready` is what the URL waits for. `beforeRecords` is what the A
   * and AAAA records wait for, so that a live site moves last.
   */
  awaitServed(frontend: Frontend): { ready: pulumi.CustomResource[]; beforeRecords: pulumi.Resource[] };
}

export interface Frontend {
  readonly addresses: readonly pulumi.Input<string>[];
  /** The forwarding rules, or the Gateway. */
  readonly after: readonly pulumi.Resource[];
  /** How long a controller may take to build the load balancer. */
  readonly attachTime?: pulumi.Input<string>;
  /** Shown at the end, unless the component creates them. */
  readonly dnsRecords?: readonly DnsRecord[];
}

/** For a component whose proxy lists its certificates itself. The proxy must depend on what this returns. */
export function keepOffMap(scope: Scope, { proxy, gkeOwner }: ProxyOwner): pulumi.CustomResource {
  return new CertificateMapGate(...scope.child("mapGate", "map-gate", { proxy, gkeOwner }));
}

/** Declares the certificate for `domains`, the map and its entries, and the gate before the proxy. */
export function serveFromMap(scope: Scope, args: MapArgs, { proxy, gkeOwner }: ProxyOwner): ServingMap {
  const { timeout, settleTime, dns } = args;
  const certificates = certificatesOf(scope, args);
  const own = args.certificateMap ? undefined : declareMap(scope, certificates, args, proxy);

  const hosts = [
    args.hosts ?? [],
    args.certificateMap ? (args.domains ?? []) : [],
    ...certificates.map((one) => domainsOf(one) ?? []),
  ];
  const content = {
    map: own?.map.id ?? idOf(scope, "certificateMaps", "certificateMap", args.certificateMap ?? ""),
    hosts: pulumi.output(hosts as pulumi.Input<string[]>[]).apply((lists) => [...new Set(lists.flat())].sort()),
    revision: own?.revision,
    timeout,
    settleTime,
  };
  const gate = new CertificateMapGate(
    ...scope.child("mapGate", "map-gate", { ...content, proxy, gkeOwner }, { dependsOn: own?.guard }),
  );
  const certificateMap = gate.certificateMap.apply((reference) => {
    // --target left the gate out, so it still has the state of a proxy without a map.
    if (reference) return reference;
    throw new pulumi.RunError(
      `${scope.owner}: the certificate map was not checked. Run \`pulumi up\` without --target.`,
    );
  });

  return {
    certificateMap,
    certificates,
    validationRecords: certificates.flatMap((one) => (isDnsValidated(one) ? one.validationRecords : [])),
    map: own?.map,
    entries: own?.entries ?? [],
    awaitServed({ addresses, after, attachTime, dnsRecords }) {
      const takesTraffic = dns?.overwrite;
      if (args.wait === false && !takesTraffic) return { ready: [], beforeRecords: [...after] };
      const watch = { ...content, addresses, attachTime, takesTraffic, records: dns ? undefined : shown(dnsRecords) };
      const wait = new ServedCertificateMap(
        ...scope.child("mapWait", "map-wait", watch, { dependsOn: [gate, ...after] }),
      );
      // Someone else's certificate may be one that Google validates only once DNS points here.
      const needsNoRecord = own && certificates.every(isDnsValidated);
      return { ready: [wait], beforeRecords: needsNoRecord || takesTraffic ? [wait] : [...after] };
    },
  };
}

function certificatesOf(scope: Scope, args: MapArgs): readonly ManagerCertificate[] {
  if (args.certificateMap) return [];
  if (args.certificates) return args.certificates as ManagerCertificate[];
  const { domains, dns, wait, timeout } = args;
  const kinds: readonly string[] = [...DNS_CERTIFICATE_KINDS, ...RECORD_KINDS];
  const transform = Object.fromEntries(Object.entries(args.transform ?? {}).filter(([kind]) => kinds.includes(kind)));
  const own = { domains: domains as string[], dns, wait, timeout, transform };
  return [new DnsValidatedCertificate(...scope.child("dnsCertificate", "dns", own))];
}
