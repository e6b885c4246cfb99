/** Reads Certificate Manager's global objects. References are names, as Google mixes project IDs and numbers in them. */

import { plainName } from "../network/names";
import { apiPath, lastSegment } from "./links";
import type { Google } from "./types";

/** Google's latest attempt to validate one domain. */
export interface Attempt {
  readonly domain: string;
  /** AUTHORIZING, AUTHORIZED or FAILED. */
  readonly state: string;
  /** CONFIG, CAA or RATE_LIMITED. */
  readonly failureReason?: string;
  readonly details?: string;
}

export interface ManagerCertificate {
  readonly name: string;
  readonly description: string;
  readonly createdAt: number;
  readonly managed: boolean;
  /** PROVISIONING (during a renewal too), ACTIVE, or FAILED, which is final. An uploaded certificate is always ACTIVE. */
  readonly status: string;
  /** In lower case, without a final dot. */
  readonly domains: readonly string[];
  /** Names of its DNS authorizations. With none, and no private CA, Google validates at the load balancer. */
  readonly authorizations: readonly string[];
  readonly privateCa: boolean;
  /** DEFAULT for a global external load balancer. */
  readonly scope: string;
  readonly attempts: readonly Attempt[];
  /** `reason` is AUTHORIZATION_ISSUE or RATE_LIMITED. */
  readonly issue?: { readonly reason?: string; readonly details?: string };
  /** Absent until the certificate is issued. */
  readonly expireTime?: string;
  /** The chain, leaf first. Absent until the certificate is issued. */
  readonly pem?: string;
}

export interface DnsAuthorization {
  readonly name: string;
  readonly domain: string;
  /** FIXED_RECORD or PER_PROJECT_RECORD. */
  readonly type: string;
  /** The CNAME record that must exist. Both names are in lower case, without a final dot. */
  readonly record: { readonly name: string; readonly target: string };
}

export interface MapEntry {
  readonly name: string;
  /** Absent on the primary entry. */
  readonly hostname?: string;
  readonly certificates: readonly string[];
  /** ACTIVE or PENDING. */
  readonly state: string;
}

/** Concurrent calls of one list share their requests. */
export interface CertificateManager {
  /** `undefined` only when this certificate does not exist. */
  getCertificate(name: string): Promise<ManagerCertificate | undefined>;
  listCertificates(): Promise<ManagerCertificate[]>;
  listAuthorizations(): Promise<DnsAuthorization[]>;
  /** @param map The map's name, or any reference that ends in it. */
  listEntries(map: string): Promise<MapEntry[]>;
}

interface RawCertificate {
  name: string;
  description?: string;
  createTime: string;
  scope?: string;
  sanDnsnames?: string[];
  expireTime?: string;
  pemCertificate?: string;
  managed?: {
    domains?: string[];
    dnsAuthorizations?: string[];
    issuanceConfig?: string;
    state?: string;
    provisioningIssue?: ManagerCertificate["issue"];
    authorizationAttemptInfo?: Partial<Attempt>[];
  };
}

interface RawAuthorization {
  name: string;
  domain: string;
  type?: string;
  dnsResourceRecord?: { name?: string; data?: string };
}

export function certificateManager({ project, rest }: Google): CertificateManager {
  const parent = apiPath`projects/${project}/locations/global/`;
  const list = <Raw>(field: string, within = ""): Promise<Raw[]> =>
    rest.list<Raw>("certificatemanager", `${parent}${within}${field}?pageSize=1000`, field);
  return {
    async getCertificate(name) {
      const raw = await rest.get<RawCertificate>("certificatemanager", parent + apiPath`certificates/${name}`);
      return raw && toManagerCertificate(raw);
    },
    listCertificates: async () => (await list<RawCertificate>("certificates")).map(toManagerCertificate),
    listAuthorizations: async () => (await list<RawAuthorization>("dnsAuthorizations")).map(toAuthorization),
    async listEntries(map) {
      const within = apiPath`certificateMaps/${lastSegment(map)}/`;
      return (await list<Partial<MapEntry> & { name: string }>("certificateMapEntries", within)).map((raw) => ({
        name: lastSegment(raw.name),
        ...(raw.hostname && { hostname: plainName(raw.hostname) }),
        certificates: (raw.certificates ?? []).map(lastSegment),
        state: raw.state ?? "PENDING",
      }));
    },
  };
}

function toManagerCertificate({ managed, ...raw }: RawCertificate): ManagerCertificate {
  return {
    name: lastSegment(raw.name),
    description: raw.description ?? "",
    createdAt: Date.parse(raw.createTime),
    managed: managed !== undefined,
    status: managed ? (managed.state ?? "PROVISIONING") : "ACTIVE",
    domains: (managed?.domains ?? raw.sanDnsnames ?? []).map(plainName),
    authorizations: (managed?.dnsAuthorizations ?? []).map(lastSegment),
    privateCa: Boolean(managed?.issuanceConfig),
    scope: raw.scope ?? "DEFAULT",
    attempts: (managed?.authorizationAttemptInfo ?? []).map(({ domain = "", state, failureReason, details }) => ({
      domain: plainName(domain),
      state: state ?? "AUTHORIZING",
      ...(failureReason && { failureReason }),
      ...(details && { details }),
    })),
    ...(managed?.provisioningIssue && { issue: managed.provisioningIssue }),
    ...(raw.expireTime && { expireTime: raw.expireTime }),
    ...(raw.pemCertificate && { pem: raw.pemCertificate }),
  };
}

function toAuthorization({ name, domain, type, dnsResourceRecord: record }: RawAuthorization): DnsAuthorization {
  return {
    name: lastSegment(name),
    domain: plainName(domain),
    type: type ?? "FIXED_RECORD",
    record: { name: plainName(record?.name ?? ""), target: plainName(record?.data ?? "") },
  };
}
