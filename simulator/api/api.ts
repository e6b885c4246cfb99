/** The seam between the HTTP server and each of Google's APIs. */
import type { ApiError } from "./errors";

export type Json = Record<string, unknown>;

export interface ApiRequest {
  readonly query: URLSearchParams;
  /** Empty when the request has none, or when it is not JSON. */
  readonly body: Json;
  readonly raw: Buffer;
  readonly contentType: string;
  /** The caller's email address. */
  readonly user: string;
  /** Set for `sim.cloud`, whose operations take no time. */
  readonly outsider: boolean;
  /** A fault to report inside the finished operation, in place of making the write. */
  readonly lateFailure?: ApiError;
}

export interface Endpoint {
  /** The IAM permission that the call needs. It also names the call in `sim.calls` and `sim.faults`. */
  readonly permission: string;
  /** The server checks that it exists and has the API enabled. */
  readonly project?: string;
  /** Returns the reply's JSON, or a `Buffer` of media, or throws an `ApiError`. */
  handle(request: ApiRequest): unknown;
}

export interface Api {
  /** As in `NAME.googleapis.com`. */
  readonly name: string;
  /** `path` follows the API's version, as in `projects/P/global/addresses`. */
  find(method: string, path: string): Endpoint | undefined;
  /** A path for each thing that exists and that a destroy could remove. */
  leftovers?(): string[];
}

type ParamsOf<Pattern extends string> = Pattern extends `${string}{${infer Name}}${infer Rest}`
  ? Name | ParamsOf<Rest>
  : never;

export type Route = Api["find"];

/** One method of an API. `{name}` in the pattern matches one segment, and `{project}` is the call's project. */
export function route<Pattern extends string>(
  pattern: Pattern,
  permission: string,
  handle: (params: Record<ParamsOf<Pattern>, string>, request: ApiRequest) => unknown,
): Route {
  const matcher = new RegExp(`^${pattern.replace(/\{(\w+)\}/g, "(?<$1>[^/:]+)")}$`);
  return (method, path) => {
    const match = matcher.exec(`${method} ${path}`);
    if (!match) return undefined;
    const params = Object.fromEntries(Object.entries(match.groups ?? {}).map(([k, v]) => [k, decodeURIComponent(v)]));
    return {
      permission,
      project: params.project,
      handle: (request) => handle(params as Record<ParamsOf<Pattern>, string>, request),
    };
  };
}

export function routes(...table: Route[]): Route {
  return (method, path) => {
    for (const each of table) {
      const endpoint = each(method, path);
      if (endpoint) return endpoint;
    }
    return undefined;
  };
}
