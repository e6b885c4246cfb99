/** How long things take, in milliseconds. A test may change them while the simulator runs. */
export interface Delays {
  /** From a write to the end of its operation. The Google provider sleeps for 10 s if its first poll finds one running. */
  operation: number;
  /** From a write to its effect on the front end. */
  propagation: number;
  /** One attempt at validating a certificate's domains. */
  validation: number;
  /** From a failed attempt to the next. It doubles twice. */
  retry: number;
  /** How long a failed attempt keeps certificates with one of the same domains waiting. */
  overlap: number;
  /** From validation to ACTIVE. */
  issue: number;
  /** From ACTIVE to served. */
  serve: number;
  /** Deleting a certificate that is still provisioning, when `provisioningCertificateDeletesAtOnce` is flipped. */
  slowDelete: number;
}

/** A certificate is served about a second after DNS is right. */
export const DEFAULT_DELAYS: Readonly<Delays> = {
  operation: 0,
  propagation: 100,
  validation: 200,
  retry: 200,
  overlap: 500,
  issue: 300,
  serve: 400,
  slowDelete: 3000,
};

/** From a failed attempt to the next, after this many earlier failures. */
export function retryDelay({ retry }: Delays, failures: number): number {
  return retry * 2 ** Math.min(failures, 2);
}

/** Delays in Google's proportions, where one of its minutes lasts `minute` milliseconds. */
export function googleDelays(minute: number): Delays {
  return {
    operation: 0.1 * minute,
    propagation: 2 * minute,
    validation: 5 * minute,
    retry: 5 * minute,
    overlap: 30 * minute,
    issue: 10 * minute,
    serve: 25 * minute,
    slowDelete: 25 * minute,
  };
}
