import { diagnose } from "../diagnosis/diagnose";
import type { Finding } from "../diagnosis/finding";
import { UserError } from "../errors";
import type { Certificate } from "../google/types";
import type { Services } from "../services";
import { quote } from "../text";
import { formatDuration, pause } from "../time";
import { Advice } from "./advice";
import { describeFailure, describePending, type Pending } from "./pending";
import { hasFailedForGood, isActive } from "./status";

const ATTACHMENT_CODES = ["NOT_ATTACHED", "NO_PORT_443"];

export interface WaitOptions {
  readonly timeout: number;
  /** Until this much time has passed, not being on a load balancer is no fault. */
  readonly attachTime?: number;
  /** The part of `timeout` that is used up already. */
  readonly spent?: number;
  /** Goes before the status on the resource's row. */
  readonly label?: string;
  /** Goes after it. The row shows only the latest line, so what the user has to act on is repeated there. */
  readonly reminder?: string;
}

/** One wait for one certificate to become ACTIVE. */
export class Wait {
  private readonly start: number;
  private readonly advice: Advice;

  constructor(
    private readonly services: Services,
    private readonly options: WaitOptions,
  ) {
    this.start = services.clock.now();
    this.advice = new Advice(services);
  }

  get elapsed(): number {
    return this.services.clock.now() - this.start;
  }

  /**
   * Polls until the certificate is ACTIVE or `breakAfter` has passed, and returns it as last seen: `undefined` if it
   * was deleted. It rejects at the timeout and on a permanent failure, and on nothing else that Google reports.
   */
  async poll(first: Certificate, breakAfter = Infinity): Promise<Certificate | undefined> {
    const { google, clock, reporter } = this.services;
    const { timeout, spent = 0, label = "", reminder = "" } = this.options;
    const deadline = this.start + timeout - spent;
    const end = this.elapsed + breakAfter;
    let certificate: Certificate | undefined = first;
    while (certificate && !isActive(certificate)) {
      const seen: Certificate = certificate;
      reporter.status(label + describePending(pendingOf(seen)) + reminder);
      if (hasFailedForGood(seen))
        throw await this.failure(seen, `Google gave up on the certificate ${quote(seen.name)}`);
      if (clock.now() >= deadline) {
        throw await this.failure(seen, `Timed out after ${formatDuration(timeout)} waiting for ${quote(seen.name)}`);
      }
      if (this.elapsed >= end) break;
      await this.advice.offer(() => this.findings(seen));
      await pause(clock, this.start, deadline);
      certificate = await google.compute.getCertificate(seen.name);
    }
    return certificate;
  }

  private async findings(certificate: Certificate): Promise<Finding[]> {
    const early = this.elapsed < (this.options.attachTime ?? 0);
    const findings = await diagnose(certificate, this.services);
    return early && findings.some(({ code }) => ATTACHMENT_CODES.includes(code)) ? [] : findings;
  }

  private async failure(certificate: Certificate, headline: string): Promise<WaitFailure> {
    const message = describeFailure(headline, pendingOf(certificate), await diagnose(certificate, this.services));
    return new WaitFailure(hasFailedForGood(certificate), message);
  }
}

/** A wait that ended without ACTIVE. The caller adds what to do next, which depends on what it was doing. */
export class WaitFailure extends UserError {
  constructor(
    readonly permanent: boolean,
    message: string,
  ) {
    super(message);
  }
}

function pendingOf({ status, domains, domainStatus }: Certificate): Pending {
  const each = domains.map((domain) => ({ domain, status: domainStatus[domain] ?? "PROVISIONING" }));
  return { status, domains: each.filter((one) => one.status !== "ACTIVE") };
}
