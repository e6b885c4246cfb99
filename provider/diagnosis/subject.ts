import { X509Certificate } from "node:crypto";
import { hasFailedForGood, wasIssued } from "../certificates/status";
import type { Attempt, ManagerCertificate } from "../google/certificateManager";
import type { Certificate } from "../google/types";

/** A certificate of either API, in the terms that the checks need. */
export interface Subject {
  readonly api: "compute" | "certificatemanager";
  readonly name: string;
  readonly description: string;
  readonly createdAt: number;
  readonly managed: boolean;
  /** How Google proves control of the domains. It proves nothing for an uploaded certificate or a private CA. */
  readonly validation: "load-balancer" | "dns" | "none";
  /** As its own API spells it. */
  readonly status: string;
  readonly domains: readonly string[];
  /** As Compute spells it, whatever the API. */
  readonly domainStatus: Readonly<Record<string, string>>;
  readonly authorizations: readonly string[];
  /** Google's own account of a failure, which only Certificate Manager gives. */
  readonly details?: string;
  readonly issued: boolean;
  readonly expiresAt?: number;
  readonly lifetime?: number;
}

const FAILURES: Record<string, string> = { CAA: "FAILED_CAA_FORBIDDEN", RATE_LIMITED: "FAILED_RATE_LIMITED" };

export function fromCompute(certificate: Certificate): Subject {
  const { name, description, createdAt, managed, status, domainStatus } = certificate;
  return {
    api: "compute",
    ...{ name, description, createdAt, managed, status, domainStatus },
    validation: managed ? "load-balancer" : "none",
    domains: managed ? certificate.domains : certificate.subjectAlternativeNames,
    authorizations: [],
    issued: wasIssued(certificate),
    ...validityOf(certificate),
  };
}

export function fromManager(certificate: ManagerCertificate): Subject {
  const { name, description, createdAt, managed, status, domains, authorizations, attempts, issue } = certificate;
  const statusOf = (attempt?: Attempt): string => {
    if (attempt?.state === "AUTHORIZED" || (!attempt && status === "ACTIVE")) return "ACTIVE";
    if (attempt?.state === "FAILED") return FAILURES[attempt.failureReason ?? ""] ?? "FAILED_NOT_VISIBLE";
    return issue?.reason === "RATE_LIMITED" ? "FAILED_RATE_LIMITED" : "PROVISIONING";
  };
  // Another scope is served by Media CDN or by regional proxies, which are not read.
  const atProxy = certificate.scope === "DEFAULT" ? "load-balancer" : "none";
  return {
    api: "certificatemanager",
    ...{ name, description, createdAt, managed, status, domains, authorizations },
    validation: !managed || certificate.privateCa ? "none" : authorizations.length > 0 ? "dns" : atProxy,
    domainStatus: Object.fromEntries(
      domains.map((domain) => [domain, statusOf(attempts.find((attempt) => attempt.domain === domain))]),
    ),
    details: attempts.find(({ state, details }) => state === "FAILED" && details)?.details ?? issue?.details,
    issued: status === "ACTIVE" || certificate.expireTime !== undefined,
    ...validityOf(certificate),
  };
}

/** Whether Google is still working on its first issue. */
export function isPending(subject: Subject): boolean {
  return !subject.issued && !hasFailedForGood(subject);
}

/** The domains that Google has yet to validate, now or at the next renewal. Its word outranks our view of DNS. */
export function domainsToValidate({ validation, domains, domainStatus, issued }: Subject): string[] {
  return validation === "none" ? [] : domains.filter((domain) => issued || domainStatus[domain] !== "ACTIVE");
}

/** Only the PEM says how long a certificate lasts, and an old upload has no `expireTime`. */
function validityOf({ expireTime, pem }: { expireTime?: string; pem?: string }): Partial<Subject> {
  const stated = expireTime ? { expiresAt: Date.parse(expireTime) } : {};
  try {
    const { validFromDate, validToDate } = new X509Certificate(pem ?? "");
    return { expiresAt: validToDate.getTime(), lifetime: validToDate.getTime() - validFromDate.getTime(), ...stated };
  } catch {
    return stated;
  }
}
