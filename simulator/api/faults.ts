import type { Random } from "../random";
import type { Json } from "./api";
import { ApiError, errorInfo } from "./errors";

/** One request to an API. */
export interface Call {
  readonly api: string;
  readonly method: string;
  /** From after the API's version, without the query. */
  readonly path: string;
  readonly query: URLSearchParams;
  /** Such as `compute.sslCertificates.create`. Empty for a method that the simulator lacks. */
  readonly permission: string;
  readonly write: boolean;
  readonly body: Json;
  readonly headers: Readonly<Record<string, string | string[] | undefined>>;
  readonly at: number;
  user?: string;
  /** Absent until it is answered. A call whose reply was lost has the status that it would have got. */
  status?: number;
  lost?: boolean;
}

/** Text or a pattern is looked for in `METHOD path permission`. */
export type Match = string | RegExp | ((call: Call) => boolean);
export type Hook = (call: Call) => unknown;

export interface Fault {
  /** Answered in place of the call. */
  readonly error?: ApiError;
  readonly lateFailure?: ApiError;
  readonly loseReply?: boolean;
}

const RATE_LIMIT =
  "Quota exceeded for quota metric 'Requests' and limit 'Requests per minute' of service 'compute.googleapis.com'.";

/** Failures that Google asks its clients to retry. */
export const TRANSIENT = {
  unavailable: new ApiError(503, "The service is currently unavailable.", {
    reason: "backendError",
    status: "UNAVAILABLE",
  }),
  internal: new ApiError(500, "Internal error. Please try again or contact Google Support.", {
    reason: "internalError",
  }),
  tooManyRequests: new ApiError(429, RATE_LIMIT, { reason: "rateLimitExceeded", status: "RESOURCE_EXHAUSTED" }),
  rateLimit: new ApiError(403, RATE_LIMIT, {
    reason: "rateLimitExceeded",
    domain: "usageLimits",
    details: errorInfo("RATE_LIMIT_EXCEEDED"),
  }),
};

function isMatch(call: Call, match: Match): boolean {
  if (typeof match === "function") return match(call);
  const text = `${call.method} ${call.path} ${call.permission}`;
  return typeof match === "string" ? text.includes(match) : text.search(match) >= 0;
}

/** Makes calls go wrong. Each fault applies to the next `times` matching calls. */
export class Faults {
  /** The share of calls that fail in passing, from 0 to 1. The seed picks which. */
  rate = 0;
  private planned: { match: Match; left: number; fault: Fault }[] = [];
  private readonly hooks = { before: new Set<Hook>(), after: new Set<Hook>() };

  constructor(private readonly random: Random) {}

  /** Answers with an error, and does not act. */
  fail(match: Match, error: ApiError = TRANSIENT.unavailable, times = 1): void {
    this.planned.push({ match, left: times, fault: { error } });
  }

  /** Accepts a write to Compute, does not act, and reports the error inside the finished operation. */
  failOperation(match: Match, error: ApiError = TRANSIENT.internal, times = 1): void {
    this.planned.push({
      match: (call) => call.write && isMatch(call, match),
      left: times,
      fault: { lateFailure: error },
    });
  }

  /** Acts, then closes the connection without a reply. */
  loseReply(match: Match, times = 1): void {
    this.planned.push({ match, left: times, fault: { loseReply: true } });
  }

  /** Awaits `hook` before each matching call takes effect. Returns a function that removes it. */
  before(match: Match, hook: Hook): () => void {
    return this.addHook("before", (call) => isMatch(call, match) && hook(call));
  }

  /** Awaits `hook` after each accepted write and before its reply. `count` starts at 1. Returns a function that removes it. */
  afterWrite(hook: (call: Call, count: number) => unknown): () => void {
    let count = 0;
    return this.addHook("after", (call) => hook(call, ++count));
  }

  clear(): void {
    this.rate = 0;
    this.planned = [];
    this.hooks.before.clear();
    this.hooks.after.clear();
  }

  /** For the server: what befalls this call. */
  draw(call: Call): Fault {
    const planned = this.planned.find(({ match, left }) => left > 0 && isMatch(call, match));
    if (planned) {
      planned.left--;
      return planned.fault;
    }
    // A stream for each kind of call keeps the outcome from depending on how concurrent calls interleave.
    if (this.rate === 0 || this.random.fraction(`fault ${call.permission}`) >= this.rate) return {};
    const { rateLimit, ...general } = TRANSIENT;
    const choices: Fault[] = Object.values(general).map((error) => ({ error }));
    if (call.api === "compute") choices.push({ error: rateLimit });
    // No client can repeat a write safely without a request ID, and the Google provider sends none.
    if (!call.write || call.query.has("requestId")) choices.push({ loseReply: true });
    return choices[Math.floor(this.random.fraction(`fault kind ${call.permission}`) * choices.length)] ?? {};
  }

  /** For the server. */
  async run(moment: "before" | "after", call: Call): Promise<void> {
    for (const hook of [...this.hooks[moment]]) await hook(call);
  }

  private addHook(moment: "before" | "after", hook: Hook): () => void {
    this.hooks[moment].add(hook);
    return () => void this.hooks[moment].delete(hook);
  }
}
