/** Where clients get tokens: the metadata server, OAuth 2.0 and impersonation. */
import { verify } from "node:crypto";
import type { IncomingHttpHeaders } from "node:http";
import type { Json } from "../api/api";
import { ApiError } from "../api/errors";
import type { World } from "../world";
import { type Identity, TOKEN_LIFETIME } from "./identity";

const IMPERSONATION = /\/serviceAccounts\/([^/]+):generateAccessToken$/;

/** OAuth 2.0 has its own shape of error. */
class InvalidGrant extends ApiError {
  constructor(description: string) {
    super(400, description);
  }

  override get body(): Json {
    return { error: "invalid_grant", error_description: this.message };
  }
}

/** `undefined` when the request is for something else. */
export function answerSignIn(
  { identity, world }: { identity: Identity; world: World },
  { pathname }: URL,
  { authorization }: IncomingHttpHeaders,
  raw: Buffer,
): unknown {
  if (pathname === "/") return Buffer.from("computeMetadata/\n");
  if (pathname.startsWith("/computeMetadata/")) return answerMetadata(identity, world, pathname);
  if (pathname.endsWith("/userinfo")) return { email: identity.authenticate(authorization), email_verified: true };
  if (/^(\/oauth2\/v\d)?\/token$/.test(pathname)) {
    return tokenFor(identity, granteeOf(identity, new URLSearchParams(raw.toString())));
  }
  if (pathname === "/v1/token") {
    // Workload identity federation, where any token of this simulator passes for one from another provider.
    const outside = new URLSearchParams(raw.toString()).get("subject_token") ?? "";
    return tokenFor(identity, federatedUser(identity, outside));
  }
  const target = IMPERSONATION.exec(decodeURIComponent(pathname))?.[1];
  if (!target) return undefined;
  identity.authorize(identity.authenticate(authorization), "iam.serviceAccounts.getAccessToken", target);
  const expireTime = new Date(Date.now() + TOKEN_LIFETIME).toISOString();
  return { accessToken: identity.issueToken(target), expireTime };
}

function federatedUser(identity: Identity, token: string): string {
  try {
    return identity.authenticate(token);
  } catch {
    throw new InvalidGrant("The subject token is expired or not valid.");
  }
}

function answerMetadata(identity: Identity, { project }: World, pathname: string): unknown {
  const { machineAccount } = identity;
  if (machineAccount) {
    if (pathname.endsWith("/token")) return tokenFor(identity, machineAccount);
    if (pathname.endsWith("/email")) return Buffer.from(machineAccount);
    if (pathname.endsWith("/project-id")) return Buffer.from(project);
    if (/\/instance\/?$/.test(pathname)) return Buffer.from("service-accounts/\n");
  }
  throw new ApiError(404, "Not Found");
}

function tokenFor(identity: Identity, user: string): Json {
  return { access_token: identity.issueToken(user), expires_in: TOKEN_LIFETIME / 1000, token_type: "Bearer" };
}

function granteeOf({ keys, refreshTokens }: Identity, form: URLSearchParams): string {
  if (form.get("grant_type") === "refresh_token") {
    const user = refreshTokens.get(form.get("refresh_token") ?? "");
    if (!user) throw new InvalidGrant("Token has been expired or revoked.");
    return user;
  }
  const [header, claims = "", signature = ""] = (form.get("assertion") ?? "").split(".");
  const { iss = "" } = JSON.parse(Buffer.from(claims, "base64url").toString() || "{}") as { iss?: string };
  const key = keys.get(iss);
  if (!key) throw new InvalidGrant("Invalid grant: account not found");
  if (!verify("sha256", Buffer.from(`${header}.${claims}`), key, Buffer.from(signature, "base64url"))) {
    throw new InvalidGrant("Invalid JWT Signature.");
  }
  return iss;
}
