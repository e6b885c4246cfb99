import type { Certificate } from "../google/types";

type Status = Pick<Certificate, "status" | "expireTime">;

/** Whether waiting is over. A failed renewal leaves the last issue in service. */
export function isActive({ status }: Status): boolean {
  return status === "ACTIVE" || status === "RENEWAL_FAILED";
}

/** Whether it may be answering requests. Google can briefly show another status on a certificate that is. */
export function wasIssued(certificate: Status): boolean {
  return isActive(certificate) || certificate.expireTime !== undefined;
}

/** The one status that Google does not retry. */
export function hasFailedForGood({ status }: Status): boolean {
  return status === "PROVISIONING_FAILED_PERMANENTLY";
}

/** Each domain that Google has not validated yet, with its status. */
export function pendingDomains({ domains, domainStatus }: Certificate): { domain: string; status: string }[] {
  return domains
    .map((domain) => ({ domain, status: domainStatus[domain] ?? "PROVISIONING" }))
    .filter(({ status }) => status !== "ACTIVE");
}
