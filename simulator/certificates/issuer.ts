/** The life of Compute's managed certificates, from insert to served. */
import { isDeepStrictEqual } from "node:util";
import { newlyAttached } from "../compute/collections/proxies";
import { timestamp } from "../compute/links";
import type { Managed, Resource, SslCertificate, TargetProxy } from "../compute/resources";
import { retryDelay } from "../delays";
import { plainName } from "../names";
import type { World } from "../world";
import type { Credential } from "./authority";
import { caaVerdictOf, visibilityOf } from "./validation";

/** A status that a test has decided, in place of what validation would find. */
export interface Verdict {
  readonly status: string;
  readonly domainStatus?: string;
}

/** What tests have arranged. */
export interface Interference {
  isHeld(certificate: SslCertificate): boolean;
  verdictOn(certificate: SslCertificate): Verdict | undefined;
}

interface Order {
  readonly link: string;
  readonly domains: readonly string[];
  step: "waiting" | "validating" | "signing";
  /** When the step ends. */
  due: number;
  /** After a failed attempt, orders with one of the same domains wait until then. */
  blocksUntil: number;
  failures: number;
}

const CAA_STATUS = { forbidden: "FAILED_CAA_FORBIDDEN", lookupFailed: "FAILED_CAA_CHECKING" };
const GAVE_UP = "PROVISIONING_FAILED_PERMANENTLY";

export class Issuer {
  /** By certificate ID. */
  readonly issued = new Map<string, Credential & { servedFrom: number }>();
  private readonly orders = new Map<string, Order>();

  constructor(
    private readonly world: World,
    private readonly interference: Interference,
  ) {
    world.compute.watch((link, after, before) => this.notice(link, after, before));
    world.onTick(() => this.advance());
  }

  /** Signs at once, whatever DNS says. */
  async issue(
    link: string,
    { days, servedIn = this.world.delays.serve }: { days?: number; servedIn?: number } = {},
  ): Promise<void> {
    const { compute, authority } = this.world;
    const certificate = compute.get<SslCertificate>(link);
    if (!certificate?.managed) return;
    this.orders.delete(link);
    const names = [...new Set(certificate.managed.domains.map(plainName))];
    const { expires, ...credential } = await authority.issue(names, { days });
    if (compute.get(link)?.id !== certificate.id) return;
    this.issued.set(certificate.id, { ...credential, servedFrom: Date.now() + servedIn });
    const fields = {
      certificate: credential.certificate,
      subjectAlternativeNames: names,
      expireTime: timestamp(+expires),
    };
    this.report(link, "ACTIVE", () => "ACTIVE", fields);
  }

  /** Writes a status. After a permanent failure, Google tries no more. */
  report(
    link: string,
    status: string,
    statusOf: (domain: string) => string,
    fields: Partial<SslCertificate> = {},
  ): void {
    const { compute, random } = this.world;
    const certificate = compute.get<SslCertificate>(link);
    if (!certificate?.managed) return;
    const { domains } = certificate.managed;
    const domainStatus = Object.fromEntries(random.scramble(domains, String).map((each) => [each, statusOf(each)]));
    const managed: Managed = { domains, status, domainStatus };
    if (status === GAVE_UP) this.orders.delete(link);
    const updated = { ...certificate, ...fields, managed };
    if (!isDeepStrictEqual(updated, certificate)) compute.write(link, updated);
  }

  private notice(link: string, after?: Resource, before?: Resource): void {
    if (!after) this.orders.delete(link);
    const domains = (after as SslCertificate | undefined)?.managed?.domains.map(plainName);
    if (domains && !before) {
      this.orders.set(link, { link, domains, step: "waiting", due: Date.now(), blocksUntil: 0, failures: 0 });
    }
    // Attaching a certificate makes Google look at once.
    for (const attached of newlyAttached(after, before)) {
      const order = this.orders.get(attached);
      if (order?.step === "waiting") order.due = Math.min(order.due, Date.now());
    }
  }

  /** Certificates that share a domain take turns, the longest waiting first. */
  private async advance(): Promise<void> {
    const now = Date.now();
    const turns = new Map<string, Order>();
    const claim = (order: Order): void =>
      order.domains.forEach((domain) => turns.set(domain, turns.get(domain) ?? order));
    const orders = [...this.orders.values()];
    orders.filter((order) => order.step !== "waiting" || order.blocksUntil > now).forEach(claim);

    const queued = new Set<string>();
    for (const order of orders.filter(({ due }) => due <= now).sort((a, b) => a.due - b.due)) {
      const certificate = this.world.compute.get<SslCertificate>(order.link);
      if (!certificate || this.orders.get(order.link) !== order || this.interference.isHeld(certificate)) continue;
      if (order.step === "signing") await this.issue(order.link);
      else if (order.step === "validating") this.conclude(order, certificate);
      else {
        const isNext = order.domains.every((domain) => (turns.get(domain) ?? order) === order && !queued.has(domain));
        if (isNext) Object.assign(order, { step: "validating", due: now + this.world.delays.validation });
        order.domains.forEach((domain) => queued.add(domain));
      }
    }
  }

  private conclude(order: Order, certificate: SslCertificate): void {
    const { delays, assumptions, compute } = this.world;
    const verdict = this.interference.verdictOn(certificate);
    const found = new Map(
      order.domains.map((domain) => [domain, verdict?.domainStatus ?? this.validate(order, domain)]),
    );
    const statuses = [...found.values()];
    const isHopeless = !assumptions.caaFailureIsRetried && statuses.some((status) => status.startsWith("FAILED_CAA"));
    const status = verdict?.status ?? (isHopeless ? GAVE_UP : "PROVISIONING");
    this.report(order.link, status, (domain) => found.get(plainName(domain)) ?? "PROVISIONING");

    const now = Date.now();
    if (!verdict && statuses.every((each) => each === "ACTIVE")) {
      Object.assign(order, { step: "signing", due: now + delays.issue });
      return;
    }
    const blocks =
      assumptions.unattachedCertificateBlocksOverlap ||
      compute
        .all<TargetProxy>("targetHttpsProxies", "targetSslProxies")
        .some((proxy) => proxy.sslCertificates?.includes(order.link));
    const due = now + retryDelay(delays, order.failures++);
    Object.assign(order, { step: "waiting", due, blocksUntil: blocks ? now + delays.overlap : 0 });
  }

  private validate({ link }: Order, domain: string): string {
    const holds = (proxy: TargetProxy): boolean =>
      !proxy.certificateMap && Boolean(proxy.sslCertificates?.includes(link));
    if (visibilityOf(this.world, domain, holds) !== "visible") return "FAILED_NOT_VISIBLE";
    const caa = caaVerdictOf(this.world, domain);
    return caa === "allowed" ? "ACTIVE" : CAA_STATUS[caa];
  }
}
