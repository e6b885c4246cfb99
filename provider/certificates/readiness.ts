import { UserError } from "../errors";
import type { Certificate } from "../google/types";
import type { Services } from "../services";
import { quote } from "../text";
import { pause } from "../time";
import { awaitServed } from "./serving";
import { Wait, WaitFailure } from "./waiting";

export interface Patience {
  readonly timeout: number;
  readonly settleTime: number;
  readonly attachTime?: number;
  readonly reminder?: string;
}

const AFTER_TIMEOUT = "Nothing is lost: Google keeps trying, and the next `pulumi up` goes on waiting.";
const AFTER_FAILURE = "Mend the cause. The next `pulumi up` then makes a ManagedCertificate anew.";

/** Waits until a certificate that is not taking over from another is ACTIVE and served. */
export async function awaitReady(
  certificate: Certificate,
  patience: Patience,
  services: Services,
): Promise<Certificate> {
  const start = services.clock.now();
  const active = await new Wait(services, patience).poll(certificate).catch((error: unknown) => {
    if (!(error instanceof WaitFailure)) throw error;
    throw new UserError(`${error.message}\n${error.permanent ? AFTER_FAILURE : AFTER_TIMEOUT}`);
  });
  if (!active) throw missingCertificate(certificate.name, services);
  const attachTime = (patience.attachTime ?? 0) - (services.clock.now() - start);
  await awaitServed(active, { ...patience, attachTime }, services);
  return active;
}

/** A controller may name a certificate before it has made it. */
export async function awaitExisting(name: string, patience: number, services: Services): Promise<Certificate> {
  const { google, clock, reporter } = services;
  for (const start = clock.now(); ; await pause(clock, start, start + patience)) {
    const certificate = await google.compute.getCertificate(name);
    if (certificate) return certificate;
    if (clock.now() - start >= patience) throw missingCertificate(name, services);
    reporter.status(`waiting for ${quote(name)} to be created`);
  }
}

export function missingCertificate(name: string, { google }: Services): UserError {
  return new UserError(
    `The certificate ${quote(name)} does not exist in project ${quote(google.project)}. ` +
      "Check its name. If this stack made it, run `pulumi up` to make it again.",
  );
}
