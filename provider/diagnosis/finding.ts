export type Severity = "error" | "warning" | "info";

/** One thing worth knowing about a certificate. `info` covers what time will mend and what could not be checked. */
export interface Finding {
  readonly code: string;
  readonly severity: Severity;
  readonly domain?: string;
  /** What was seen against what was expected. */
  readonly message: string;
  /** What to do, with a command or record to paste where there is one. */
  readonly fix: string;
}
