/** What Google says of the certificate itself, and how long it has left. */

import { hasFailedForGood, uploadNotice } from "../../certificates/status";
import { listed } from "../../text";
import { DAY, formatDate, formatDuration } from "../../time";
import { type Finding, finding } from "../finding";
import type { Snapshot } from "../snapshot";
import type { Subject } from "../subject";
import { REISSUE, remove } from "./fixes";

const SHORTEST_LIFETIME = 45 * DAY;
const UPLOAD_LAST_CALL = 7 * DAY;
const REPLACE = "attach a new certificate beside it, and delete this one once the new one serves";

/** Only Compute's certificates have a `reissue` here. */
const reissue = ({ api }: Subject): string[] => (api === "compute" ? [REISSUE] : []);
const detailsOf = ({ details }: Subject): string => (details ? ` Google says: ${details}` : "");

export function checkStatus(subject: Subject, { now }: Snapshot): Finding[] {
  const { name, status, domains, domainStatus, expiresAt } = subject;
  const findings: Finding[] = [];
  if (hasFailedForGood(subject)) {
    const message = `${name} is ${status}: Google has given up, and will not try again.${detailsOf(subject)}`;
    const fix = [`Mend the cause, then ${REPLACE}.`, "If this package made it, the next `pulumi up` does that."];
    findings.push(finding("error", "FAILED_PERMANENTLY", { message, fix }));
  }

  const limited = domains.filter((domain) => domainStatus[domain] === "FAILED_RATE_LIMITED");
  if (limited.length > 0) {
    const message = `The CA has issued too many certificates lately for ${listed(limited, 3)}, and refuses ${name}.`;
    const fix = ["Stop creating certificates for this domain and wait. If it lasts, ask Google Cloud support."];
    findings.push(finding("error", "RATE_LIMITED", { domain: limited[0], message, fix }));
  }

  // Certificate Manager has no status for it: an issued certificate shows a failed attempt.
  const refused = subject.api === "certificatemanager" && subject.issued && failingDomains(subject).length > 0;
  if (status === "RENEWAL_FAILED" || refused) {
    const until = expiresAt === undefined ? "" : ` The last issue is valid until ${formatDate(expiresAt)}.`;
    const message = `Google could not renew ${name}.${until}${detailsOf(subject)}`;
    const fix = [`Mend the cause. If the status stays, ${REPLACE}.`, ...reissue(subject)];
    findings.push(finding("error", "RENEWAL_FAILED", { message, fix }));
  }
  const expiry = expiryOf(subject, now);
  return expiry && (expiry.code === "EXPIRED" || findings.length === 0) ? [...findings, expiry] : findings;
}

function expiryOf(subject: Subject, now: number): Finding | undefined {
  const { name, managed, expiresAt, lifetime } = subject;
  if (expiresAt === undefined) return undefined;
  const fix = managed
    ? [`Mend what stops the renewal, then ${REPLACE}.`, ...reissue(subject)]
    : ["Get a renewed certificate from its CA and upload that. With Pulumi, pass the new PEM and run `pulumi up`."];
  const left = expiresAt - now;
  if (left <= 0) return finding("error", "EXPIRED", { message: `${name} expired on ${formatDate(expiresAt)}.`, fix });

  const when = `${name} expires on ${formatDate(expiresAt)}, in ${spanOf(left)}`;
  if (managed) {
    // Google starts to renew with a third of the life left. By a sixth, it has been failing for a week or more.
    if (left > (lifetime ?? SHORTEST_LIFETIME) / 6) return undefined;
    return finding("error", "EXPIRES_SOON", { message: `${when}, and Google should have renewed it by now.`, fix });
  }
  const life = lifetime ?? Infinity;
  if (left > uploadNotice(life)) return undefined;
  const urgent = left <= Math.min(UPLOAD_LAST_CALL, life / 6);
  const message = `${when}. Google does not renew an uploaded certificate.`;
  return finding(urgent ? "error" : "warning", "EXPIRES_SOON", { message, fix });
}

export function heldUp(subject: Subject, stuck: readonly Subject[], { project }: Snapshot): Finding {
  const names = stuck.map(({ name }) => name);
  return finding("warning", "HELD_UP", {
    message:
      `${subject.name} shares a domain with ${listed(names, 3)}, which cannot be issued. ` +
      "Google takes such certificates one at a time, and each failed attempt lasts 30 minutes.",
    fix: [
      "Mend the other, or take it off its proxies and delete it:",
      ...stuck.slice(0, 3).map((other) => remove(other, project)),
    ],
  });
}

/** For a certificate that is pending, and in whose way nothing was found. */
export function waiting(subject: Subject, { now }: Snapshot): Finding {
  const age = Math.max(0, now - subject.createdAt);
  const failing = failingDomains(subject).map((domain) => `${domain} was ${subject.domainStatus[domain]}`);
  const lastTry = failing.length > 0 ? ` At Google's last attempt ${listed(failing, 3)}.${detailsOf(subject)}` : "";
  return finding("info", "WAITING", {
    message: `Nothing was found in the way of ${subject.name}, which was created ${spanOf(age)} ago.${lastTry}`,
    fix:
      age < DAY
        ? ["Wait. Google takes up to an hour once DNS and the load balancer are right."]
        : ["Google's retries are far apart by now, and a new certificate is tried at once.", ...reissue(subject)],
  });
}

function failingDomains({ domains, domainStatus }: Subject): string[] {
  return domains.filter((domain) => domainStatus[domain]?.startsWith("FAILED"));
}

function spanOf(duration: number): string {
  return duration < 2 * DAY ? formatDuration(duration) : `${Math.floor(duration / DAY)} days`;
}
