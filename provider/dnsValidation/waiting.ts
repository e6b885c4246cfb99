import { Advice } from "../certificates/advice";
import { sharedHosts } from "../certificates/content";
import { describeFailure, describePending, type Pending } from "../certificates/pending";
import { hasFailedForGood } from "../certificates/status";
import { diagnoseManagerCertificate } from "../diagnosis/diagnose";
import { UserError } from "../errors";
import { certificateManager, type ManagerCertificate } from "../google/certificateManager";
import { lastSegment } from "../google/links";
import type { Services } from "../services";
import { quote } from "../text";
import { formatDuration, pause } from "../time";

const AFTER_TIMEOUT =
  "Nothing is lost: what served before still serves, Google keeps trying, and the next `pulumi up` goes on waiting.";
const AFTER_FAILURE =
  "Google does not try a FAILED certificate again. Mend the cause. " +
  "The next `pulumi up` then makes a DnsValidatedCertificate anew.";

/** One time limit, shared by the steps of a wait. */
export interface Deadline {
  readonly start: number;
  readonly timeout: number;
}

/** Whether it can answer requests. Google shows PROVISIONING during a renewal too. */
export function isIssued({ status, expireTime }: ManagerCertificate, now: number): boolean {
  return expireTime === undefined ? status === "ACTIVE" : Date.parse(expireTime) > now;
}

export async function readCertificate(reference: string, { google }: Services): Promise<ManagerCertificate> {
  const certificate = await certificateManager(google).getCertificate(lastSegment(reference));
  if (certificate) return certificate;
  throw new UserError(
    `Certificate Manager has no certificate ${quote(lastSegment(reference))} in project ${quote(google.project)}. ` +
      "Check its name. If this stack made it, run `pulumi up --refresh` to make it again.",
  );
}

/** Whether `newcomer` is about to answer for a host that one of `predecessors` can answer for now. */
export function takesOver(newcomer: ManagerCertificate, predecessors: ManagerCertificate[], now: number): boolean {
  return predecessors.some((old) => isIssued(old, now) && sharedHosts(old.domains, newcomer.domains).length > 0);
}

/**
 * Polls until a certificate is issued. It rejects at the deadline and on FAILED, and on nothing else that Google reports.
 * @param reminder Goes after the status, as the resource's row shows only its latest line.
 */
export async function awaitIssued(
  first: ManagerCertificate,
  { start, timeout }: Deadline,
  services: Services,
  reminder = "",
): Promise<ManagerCertificate> {
  const { clock, reporter } = services;
  const advice = new Advice(services);
  for (let certificate = first; ; certificate = await readCertificate(first.name, services)) {
    if (isIssued(certificate, clock.now())) return certificate;
    const name = quote(certificate.name);
    reporter.status(describePending(pendingOf(certificate)) + reminder);
    if (!certificate.managed) throw new UserError(`The uploaded certificate ${name} has expired. Pass a renewed one.`);
    if (hasFailedForGood(certificate)) {
      throw await failure(certificate, `Google gave up on the certificate ${name}`, AFTER_FAILURE, services);
    }
    if (clock.now() >= start + timeout) {
      const headline = `Timed out after ${formatDuration(timeout)} waiting for ${name}`;
      throw await failure(certificate, headline, AFTER_TIMEOUT, services);
    }
    await advice.offer(() => diagnoseManagerCertificate(certificate, services));
    await pause(clock, start, start + timeout);
  }
}

/** Records for one line of a message: while an update runs, Pulumi shows no more than the first. */
export function describeRecords(records: readonly { name: string; type: string; value: string }[] = []): string[] {
  return records.map(({ name, type, value }) => `${name} ${type} ${value}`);
}

async function failure(
  certificate: ManagerCertificate,
  headline: string,
  next: string,
  services: Services,
): Promise<UserError> {
  const findings = await diagnoseManagerCertificate(certificate, services);
  return new UserError(`${describeFailure(headline, pendingOf(certificate), findings)}\n${next}`);
}

function pendingOf({ status, domains, attempts }: ManagerCertificate): Pending {
  const pending = domains.flatMap((domain) => {
    const { state = "AUTHORIZING", failureReason } = attempts.find((attempt) => attempt.domain === domain) ?? {};
    return state === "AUTHORIZED" ? [] : [{ domain, status: failureReason ? `${state} (${failureReason})` : state }];
  });
  return { status, domains: pending };
}
