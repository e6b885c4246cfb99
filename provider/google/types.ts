/** Google's objects as the rest of the provider sees them: plain data, with references as names. */

export interface Certificate {
  readonly name: string;
  /** Google's 64-bit ID. It tells two certificates apart that had the same name at different times. */
  readonly certificateId: string;
  readonly description: string;
  readonly createdAt: number;
  readonly managed: boolean;
  /** In lower case, without a final dot. Empty for an uploaded certificate. */
  readonly domains: readonly string[];
  /** As Google spells it, unknown values included. An uploaded certificate is always ACTIVE. */
  readonly status: string;
  readonly domainStatus: Readonly<Record<string, string>>;
  readonly subjectAlternativeNames: readonly string[];
  /** Absent until the certificate is issued. */
  readonly expireTime?: string;
  /** The chain, leaf first. Absent until the certificate is issued. */
  readonly pem?: string;
}

export type NewCertificate = { readonly name: string; readonly description: string } & (
  { readonly domains: readonly string[] } | { readonly pem: string; readonly privateKey: string }
);

export interface ProxyName {
  readonly collection: "targetHttpsProxies" | "targetSslProxies";
  readonly name: string;
}

/** A global proxy. */
export interface Proxy extends ProxyName {
  readonly description: string;
  /** Names of the Compute certificates it lists, in order. */
  readonly certificates: readonly string[];
  /** When set, it is served and `certificates` are ignored. */
  readonly certificateMap?: string;
}

/** A global forwarding rule. */
export interface ForwardingRule {
  readonly name: string;
  readonly description?: string;
  /** In canonical form, so it compares with a DNS answer. */
  readonly ipAddress: string;
  /** EXTERNAL on a classic load balancer, and EXTERNAL_MANAGED on a newer one. */
  readonly scheme?: string;
  readonly ports: readonly [first: number, last: number];
  readonly target: { readonly collection: string; readonly name: string };
}

export interface Quota {
  readonly limit: number;
  readonly usage: number;
}

/**
 * Compute Engine in one project. Every method retries transient failures and rejects with a `GoogleError`.
 * A write resolves once its operation has succeeded. A read sees every write that resolved before it was called.
 */
export interface Compute {
  /** `undefined` only when this certificate does not exist. An unknown project rejects. */
  getCertificate(name: string): Promise<Certificate | undefined>;
  listCertificates(): Promise<Certificate[]>;
  insertCertificate(certificate: NewCertificate): Promise<void>;
  /** Resolves too when it is gone already. */
  deleteCertificate(name: string): Promise<void>;
  /** HTTPS and SSL proxies. */
  listProxies(): Promise<Proxy[]>;
  getProxy(proxy: ProxyName): Promise<Proxy | undefined>;
  /**
   * Rewrites a proxy's list. The proxy is read afresh for `edit` before every attempt, as the last writer wins,
   * and edits of one proxy run one at a time. Nothing is written if the list stays the same or the proxy is gone.
   */
  editProxyCertificates(proxy: ProxyName, edit: (current: Proxy) => readonly string[]): Promise<void>;
  /** Attaches a map, given as `//certificatemanager.googleapis.com/projects/...`, to an HTTPS proxy. `undefined` detaches it. */
  setProxyCertificateMap(proxy: string, certificateMap: string | undefined): Promise<void>;
  listForwardingRules(): Promise<ForwardingRule[]>;
  getCertificateQuota(): Promise<Quota | undefined>;
}

/** An API, named as in its host. */
export type Api = "compute" | "dns" | "certificatemanager";

/**
 * Plain JSON reads, with the identity, retries and errors of `Compute`. A path starts at `projects/` and may end in a
 * query. Build it with `apiPath`, which escapes what is put into it.
 */
export interface Rest {
  /** `undefined` only when this object does not exist. */
  get<Reply>(api: Api, path: string): Promise<Reply | undefined>;
  /** The entries under `field` on every page. Concurrent calls share their requests. */
  list<Item>(api: Api, path: string, field: string): Promise<Item[]>;
}

/** One project, reached as one identity. */
export interface Google {
  readonly project: string;
  readonly compute: Compute;
  readonly rest: Rest;
}
