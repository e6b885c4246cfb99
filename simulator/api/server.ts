/** What stands before every API: routing, identity, faults and the log of calls. */
import type { IncomingMessage, ServerResponse } from "node:http";
import type { Socket } from "node:net";
import { buffer } from "node:stream/consumers";
import { TLSSocket } from "node:tls";
import { LINK_PREFIX } from "../compute/links";
import type { Identity } from "../identity/identity";
import { answerSignIn } from "../identity/signIn";
import type { World } from "../world";
import type { Api, Json } from "./api";
import { ApiError, badRequest, errorInfo } from "./errors";
import type { Call, Faults } from "./faults";
import { isObject } from "./json";

interface Backing {
  readonly world: World;
  readonly apis: readonly Api[];
  readonly identity: Identity;
  readonly faults: Faults;
  readonly calls: Call[];
}

const VERSION = /^(v\d\w*|beta|alpha)$/;
const MEDIA = ["upload", "download"];
const READ = /\.(get|list|getIamPolicy)$/;

export async function serveApis(backing: Backing, request: IncomingMessage, response: ServerResponse): Promise<void> {
  const url = URL.parse(request.url ?? "/", `http://${request.headers.host}`);
  // A whole URL is a request to the HTTP_PROXY, which leads nowhere.
  if (!url || !request.url?.startsWith("/")) return void response.writeHead(502).end();
  const send = (status: number, reply: unknown): void => {
    const isMedia = Buffer.isBuffer(reply);
    const type = isMedia ? "text/plain" : "application/json; charset=UTF-8";
    const text = isMedia ? reply : JSON.stringify(reply ?? {});
    // Links name the version that was called.
    const beta = !isMedia && url.pathname.includes("/beta/");
    response.writeHead(status, { "content-type": type });
    response.end(beta ? String(text).replaceAll(LINK_PREFIX, LINK_PREFIX.replace("v1", "beta")) : text);
  };
  let call: Call | undefined;
  let status = 200;
  let reply: unknown;
  try {
    const raw = await buffer(request);
    if (url.pathname.startsWith("/computeMetadata/") || url.pathname === "/")
      response.setHeader("metadata-flavor", "Google");
    reply = answerSignIn(backing, url, request.headers, raw);
    if (reply === undefined) reply = await dispatch(backing, url, request, raw, (logged) => (call = logged));
  } catch (error) {
    const refusal =
      error instanceof ApiError ? error : new ApiError(501, `The simulator failed: ${(error as Error).stack}`);
    [status, reply] = [refusal.code, refusal.body];
  }
  if (call) call.status = status;
  if (call?.lost) breakOff(request.socket);
  else send(status, reply);
}

/** A reset, which the Google provider retries. It gives up on a new connection that is closed in good order. */
function breakOff(socket: Socket): void {
  // Only a plain TCP socket can be reset.
  if (socket instanceof TLSSocket) socket.destroy();
  else socket.resetAndDestroy();
}

async function dispatch(
  { world, apis, identity, faults, calls }: Backing,
  url: URL,
  { method = "GET", headers }: IncomingMessage,
  raw: Buffer,
  onLogged: (call: Call) => void,
): Promise<unknown> {
  const { name, path } = locate(url);
  const endpoint = apis.find((api) => api.name === name)?.find(method, path);
  const { permission = "" } = endpoint ?? {};
  const contentType = headers["content-type"] ?? "";
  const body = url.searchParams.has("uploadType") ? {} : parseBody(raw);
  const write = method !== "GET" && !READ.test(permission);
  const call: Call = {
    api: name,
    method,
    path,
    query: url.searchParams,
    permission,
    write,
    body,
    headers,
    at: Date.now(),
  };
  calls.push(call);
  onLogged(call);
  if (!endpoint) throw new ApiError(501, `The simulator has no method ${method} ${url.host}${url.pathname}.`);

  const user = (call.user = identity.authenticate(headers.authorization));
  const payer = headers["x-goog-user-project"];
  if (typeof payer === "string") identity.checkQuotaProject(user, payer);
  if (endpoint.project) checkEnabled(world, name, endpoint.project);
  identity.authorize(user, permission, path);

  const { error, lateFailure, loseReply } = faults.draw(call);
  if (error) throw error;
  call.lost = loseReply;
  await faults.run("before", call);
  const reply = await endpoint.handle({
    query: call.query,
    body,
    raw,
    contentType,
    user,
    outsider: false,
    lateFailure,
  });
  if (write) await faults.run("after", call);
  return reply;
}

/** An API is named by the host, as on Google, or else by the path's first segment, as in a custom endpoint. */
function locate({ hostname, pathname }: URL): { name: string; path: string } {
  const segments = pathname.split("/").slice(1);
  const isGoogle = hostname.endsWith(".googleapis.com") && !hostname.startsWith("www.");
  const first = segments.find((segment) => !MEDIA.includes(segment)) ?? "";
  const name = (isGoogle ? hostname : first).replace(/\..*/, "");
  const isPrefix = (segment: string): boolean =>
    VERSION.test(segment) || [name, `${name}.googleapis.com`, ...MEDIA].includes(segment);
  return { name, path: segments.slice(segments.findIndex((segment) => !isPrefix(segment))).join("/") };
}

function parseBody(raw: Buffer): Json {
  try {
    const body: unknown = JSON.parse(raw.toString() || "{}");
    return isObject(body) ? body : {};
  } catch {
    throw badRequest("Invalid JSON payload received.", "parseError");
  }
}

function checkEnabled({ projects }: World, api: string, project: string): void {
  if (!projects.get(project).disabledApis.has(api)) return;
  const service = `${api}.googleapis.com`;
  throw new ApiError(403, `${service} has not been used in project ${project} before or it is disabled.`, {
    reason: "accessNotConfigured",
    domain: "usageLimits",
    status: "PERMISSION_DENIED",
    details: errorInfo("SERVICE_DISABLED", { service, consumer: `projects/${project}` }),
  });
}
