import { generateKeyPairSync, type KeyObject, randomBytes } from "node:crypto";
import { ApiError, errorInfo } from "../api/errors";
import type { Projects } from "../projects";

/** An hour, in milliseconds. */
export const TOKEN_LIFETIME = 3_600_000;

/** Who may call, and what they may not do. An account has every permission that it has not been denied. */
export class Identity {
  /** The account whose token is in `env`. */
  readonly user: string;
  readonly token: string;
  /** The account of the metadata server. Without one, this is not a Google machine. */
  machineAccount?: string;
  /** Public keys of service accounts, and owners of refresh tokens. */
  readonly keys = new Map<string, KeyObject>();
  readonly refreshTokens = new Map<string, string>();

  private readonly tokens = new Map<string, { user: string; expires: number }>();
  private denied: { permission: string; user?: string }[] = [];
  private keyPair?: { publicKey: KeyObject; privateKey: KeyObject };

  constructor(
    private readonly project: string,
    private readonly projects: Projects,
  ) {
    this.user = `deployer@${project}.iam.gserviceaccount.com`;
    this.token = this.issueToken(this.user, Infinity);
  }

  issueToken(user: string = this.user, lifetime = TOKEN_LIFETIME): string {
    const token = `ya29.simulated-${randomBytes(18).toString("base64url")}`;
    this.tokens.set(token, { user, expires: Date.now() + lifetime });
    return token;
  }

  /** Ends one token, or all that exist now. */
  expire(token?: string): void {
    if (token) this.tokens.delete(token);
    else this.tokens.clear();
  }

  /** The JSON of a service account's key file. */
  keyFile(user: string = this.user): string {
    this.keyPair ??= generateKeyPairSync("rsa", { modulusLength: 2048 });
    this.keys.set(user, this.keyPair.publicKey);
    return JSON.stringify({
      type: "service_account",
      project_id: this.project,
      private_key_id: randomBytes(20).toString("hex"),
      private_key: this.keyPair.privateKey.export({ format: "pem", type: "pkcs8" }),
      client_email: user,
      token_uri: "https://oauth2.googleapis.com/token",
    });
  }

  /** The JSON that `gcloud auth application-default login` writes. */
  loginFile(user: string): string {
    const token = `1//simulated-${randomBytes(18).toString("base64url")}`;
    this.refreshTokens.set(token, user);
    return JSON.stringify({
      type: "authorized_user",
      client_id: "gcloud",
      client_secret: "public",
      refresh_token: token,
    });
  }

  /** Takes a permission from one account, or from all. A final `*` stands for any ending. */
  deny(permission: string, user?: string): void {
    this.denied.push({ permission, user });
  }

  /** Undoes `deny` for one permission, or for all. */
  allow(permission?: string): void {
    this.denied = this.denied.filter((each) => permission && each.permission !== permission);
  }

  /** The account behind an Authorization header. */
  authenticate(header = ""): string {
    const found = this.tokens.get(header.replace(/^Bearer /i, ""));
    if (found && found.expires > Date.now()) return found.user;
    const problem = header ? "had invalid authentication credentials" : "is missing required authentication credential";
    const expected = "Expected OAuth 2 access token, login cookie or other valid authentication credential.";
    throw new ApiError(401, `Request ${problem}. ${expected}`, {
      reason: header ? "authError" : "required",
      status: "UNAUTHENTICATED",
    });
  }

  authorize(user: string, permission: string, resource: string): void {
    if (!this.isDenied(user, permission)) return;
    if (permission.startsWith("compute.")) {
      throw new ApiError(403, `Required '${permission}' permission for '${resource}'`, { reason: "forbidden" });
    }
    if (permission.startsWith("dns.")) throw new ApiError(403, "Forbidden", { reason: "forbidden" });
    throw new ApiError(403, `Permission '${permission}' denied on resource '${resource}' (or it may not exist).`, {
      status: "PERMISSION_DENIED",
      details: errorInfo("IAM_PERMISSION_DENIED", { permission }),
    });
  }

  checkQuotaProject(user: string, project: string): void {
    const details = errorInfo("USER_PROJECT_DENIED", { consumer: `projects/${project}` });
    if (!this.projects.find(project)) {
      const message = `Project 'projects/${project}' not found or deleted.`;
      throw new ApiError(400, message, { reason: "badRequest", status: "INVALID_ARGUMENT", details });
    }
    if (!this.isDenied(user, "serviceusage.services.use")) return;
    const message =
      `Caller does not have required permission to use project ${project}. Grant the caller the ` +
      "roles/serviceusage.serviceUsageConsumer role, or a custom role with the serviceusage.services.use permission.";
    throw new ApiError(403, message, { reason: "forbidden", status: "PERMISSION_DENIED", details });
  }

  private isDenied(user: string, wanted: string): boolean {
    return this.denied.some(
      ({ permission, user: who = user }) =>
        who === user && (permission.endsWith("*") ? wanted.startsWith(permission.slice(0, -1)) : wanted === permission),
    );
  }
}
