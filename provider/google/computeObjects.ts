/** Compute's objects as Google sends them, where any empty field is left out, and their translation to ours. */

import { canonicalAddress } from "../network/addresses";
import { plainName } from "../network/names";
import { lastSegment, parseLink } from "./links";
import type { Certificate, ForwardingRule, Proxy, ProxyName } from "./types";

interface RawResource {
  name: string;
  description?: string;
}

export interface RawCertificate extends RawResource {
  id: string;
  creationTimestamp: string;
  type?: string;
  managed?: { domains?: string[]; status?: string; domainStatus?: Record<string, string> };
  selfManaged?: { certificate?: string };
  certificate?: string;
  subjectAlternativeNames?: string[];
  expireTime?: string;
}

export interface RawProxy extends RawResource {
  sslCertificates?: string[];
  certificateMap?: string;
}

export interface RawForwardingRule extends RawResource {
  IPAddress?: string;
  portRange?: string;
  loadBalancingScheme?: string;
  target?: string;
}

export function toCertificate(raw: RawCertificate): Certificate {
  const managed = raw.type === "MANAGED";
  const { domains = [], status, domainStatus = {} } = raw.managed ?? {};
  const pem = raw.certificate || raw.selfManaged?.certificate;
  return {
    name: raw.name,
    certificateId: raw.id,
    description: raw.description ?? "",
    createdAt: Date.parse(raw.creationTimestamp),
    managed,
    domains: domains.map(plainName),
    status: managed ? status || "MANAGED_CERTIFICATE_STATUS_UNSPECIFIED" : "ACTIVE",
    domainStatus: Object.fromEntries(Object.entries(domainStatus).map(([domain, state]) => [plainName(domain), state])),
    subjectAlternativeNames: (raw.subjectAlternativeNames ?? []).map(plainName),
    ...(raw.expireTime && { expireTime: raw.expireTime }),
    ...(pem && { pem }),
  };
}

export function toProxy(collection: ProxyName["collection"], raw: RawProxy): Proxy {
  return {
    collection,
    name: raw.name,
    description: raw.description ?? "",
    certificates: (raw.sslCertificates ?? []).filter(isComputeCertificate).map(lastSegment),
    ...(raw.certificateMap && { certificateMap: raw.certificateMap }),
  };
}

/** A cross-region internal proxy lists Certificate Manager certificates in the same field. */
function isComputeCertificate(link: string): boolean {
  return parseLink(link)?.collection === "sslCertificates";
}

export function toForwardingRule(raw: RawForwardingRule): ForwardingRule {
  const [first = 1, last = first] = (raw.portRange || "1-65535").split("-").map(Number);
  const { collection = "", name = "" } = parseLink(raw.target ?? "") ?? {};
  return {
    name: raw.name,
    description: raw.description ?? "",
    ipAddress: canonicalAddress(raw.IPAddress ?? ""),
    ...(raw.loadBalancingScheme && { scheme: raw.loadBalancingScheme }),
    ports: [first, last],
    target: { collection, name },
  };
}

export function hasPort({ ports: [first, last] }: ForwardingRule, port: number): boolean {
  return first <= port && port <= last;
}

export function takesHttps(rule: ForwardingRule): boolean {
  return hasPort(rule, 443);
}
