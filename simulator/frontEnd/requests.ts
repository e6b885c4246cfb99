/** From a request at a forwarding rule to the backend that answers it. */
import type { IncomingMessage, ServerResponse } from "node:http";
import { type Answer, answerFromBucket, answerFromGroup } from "../backends/answers";
import type { SecurityPolicy } from "../compute/collections/policies";
import { nameIn } from "../compute/links";
import type { BackendBucket, BackendService, ForwardingRule, Group, TargetProxy, UrlMap } from "../compute/resources";
import type { World } from "../world";
import { routeRequest } from "./routing";

/** A response header, which Google does not send, that holds a `Trace` as JSON. */
export const TRACE_HEADER = "x-simulator-trace";

export interface Trace {
  /** What answered: a Cloud Run service, a bucket, a function, an App Engine service or a group, by name. */
  readonly backend?: string;
  /** The backend service or backend bucket that led to it, by name. */
  readonly backendService?: string;
  /** The request after rewrites, with the headers that the backend service added. */
  readonly received?: { host: string; path: string; headers: Record<string, string> };
}

export function answerRequest(
  world: World,
  rule: ForwardingRule,
  request: IncomingMessage,
  response: ServerResponse,
): void {
  const edge = world.compute.propagated();
  const proxy = edge.get<TargetProxy>(edge.get<ForwardingRule>(rule.selfLink)?.target);
  const scheme = rule.target.includes("/targetHttpProxies/") ? "http" : "https";
  const url = URL.parse(`${scheme}://${request.headers.host}${request.url}`);
  if (!proxy) return void response.destroy();
  if (!url) return void response.writeHead(400).end();

  const map = edge.get<UrlMap>(proxy.urlMap);
  const routed = map ? routeRequest(map, url, () => world.random.fraction("weight")) : { backend: proxy.service, url };
  if ("location" in routed) return void response.writeHead(routed.status, { location: routed.location }).end();

  const target = edge.get<BackendService & BackendBucket>(routed.backend);
  const { status, body, headers, backend } = target ? answerFrom(world, target, routed.url) : { status: 502, body: "" };
  const { host, pathname, search } = routed.url;
  const received = { host, path: pathname + search, headers: headersFrom(target?.customRequestHeaders) };
  const trace: Trace = { backend, backendService: target && nameIn(target.selfLink), received };
  response.writeHead(status, {
    "content-type": "text/plain; charset=utf-8",
    via: "1.1 google",
    ...headers,
    ...headersFrom(target?.customResponseHeaders),
    [TRACE_HEADER]: JSON.stringify(trace),
  });
  response.end(body);
}

function answerFrom(world: World, target: BackendService & BackendBucket, url: URL): Answer {
  const edge = world.compute.propagated();
  const denial = [target.edgeSecurityPolicy, target.securityPolicy]
    .map((link) => denialBy(edge.get(link)))
    .find(Boolean);
  if (denial) return { status: denial, body: "Denied by the security policy" };
  if (target.bucketName) return answerFromBucket(world, target.bucketName, url);
  if (target.iap?.enabled) {
    return { status: 302, body: "", headers: { location: "https://accounts.google.com/o/oauth2/v2/auth" } };
  }
  // The first group stands for the closest one.
  const group = edge.get<Group>(target.backends?.[0]?.group);
  return group ? answerFromGroup(world, target, group, url) : { status: 503, body: "no healthy upstream" };
}

/** Only rules that match every client are applied. */
function denialBy(policy: SecurityPolicy | undefined): number | undefined {
  const rule = policy?.rules?.find(({ match, preview }) => !preview && match?.config?.srcIpRanges?.includes("*"));
  return Number(/^deny\((\d+)\)$/.exec(rule?.action ?? "")?.[1]) || undefined;
}

function headersFrom(lines: readonly string[] = []): Record<string, string> {
  const parts = lines.map((line) => /^([\w-]+):\s*([ -~]*)$/.exec(line) ?? []);
  return Object.fromEntries(
    parts.filter(([whole]) => whole).map(([, name = "", value = ""]) => [name.toLowerCase(), value]),
  );
}
