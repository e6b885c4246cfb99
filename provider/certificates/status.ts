import type { Certificate } from "../google/types";
import { DAY } from "../time";

type Status = Pick<Certificate, "status" | "expireTime">;

/** Whether waiting is over. A failed renewal leaves the last issue in service. */
export function isActive({ status }: Status): boolean {
  return status === "ACTIVE" || status === "RENEWAL_FAILED";
}

/** Whether it may be answering requests. Google can briefly show another status on a certificate that is. */
export function wasIssued(certificate: Status): boolean {
  return isActive(certificate) || certificate.expireTime !== undefined;
}

/** The one status that Google does not retry, as Compute and Certificate Manager spell it. */
export function hasFailedForGood({ status }: Status): boolean {
  return status === "PROVISIONING_FAILED_PERMANENTLY" || status === "FAILED";
}

/** How long before its expiry an upload is warned of: 30 days, or the last third of a shorter life. */
export function uploadNotice(lifetime: number): number {
  return Math.min(30 * DAY, lifetime / 3);
}
