/** How a wait words a certificate that is not issued yet, whichever API it belongs to. */

import { describeFinding, type Finding, isFault } from "../diagnosis/finding";
import { listed } from "../text";

export interface Pending {
  readonly status: string;
  /** Each domain that Google has not validated yet. */
  readonly domains: readonly { readonly domain: string; readonly status: string }[];
}

/** One line, for the resource's row. */
export function describePending({ status, domains }: Pending): string {
  const each = domains.map((one) => `${one.domain} is ${one.status}`);
  return `${status}: ${each.length > 0 ? listed(each, 3) : "every domain is validated"}`;
}

/** For a wait that ended without a certificate: every pending domain, then every fault with its fix. */
export function describeFailure(headline: string, { status, domains }: Pending, findings: readonly Finding[]): string {
  return [
    `${headline}: it is ${status}.`,
    ...domains.map((one) => `  ${one.domain}: ${one.status}`),
    ...findings.filter(isFault).map(describeFinding),
  ].join("\n");
}
