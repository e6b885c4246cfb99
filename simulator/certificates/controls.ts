import type { SslCertificate } from "../compute/resources";
import type { Writes } from "../compute/writes";
import { plainName } from "../names";
import type { World } from "../world";
import { type Interference, Issuer, type Verdict } from "./issuer";

/** A certificate's name, one of its domains, or a test. It also covers certificates that do not exist yet. */
export type Which = string | ((certificate: SslCertificate) => boolean);

const ALL: Which = () => true;

/** A test's say in how Compute's managed certificates fare. */
export class Certificates {
  readonly issuer: Issuer;
  private held: Which[] = [];
  private failing: { which: Which; verdict: Verdict }[] = [];

  constructor(
    private readonly world: World,
    private readonly writes: Writes,
  ) {
    const interference: Interference = {
      isHeld: (certificate) => this.held.some((which) => isOneOf(which, certificate)),
      verdictOn: (certificate) => this.failing.findLast(({ which }) => isOneOf(which, certificate))?.verdict,
    };
    this.issuer = new Issuer(world, interference);
  }

  /** Stops issuance where it is, as if Google were slow. */
  hold(which: Which = ALL): void {
    this.held.push(which);
  }

  /** Makes each attempt end in this status, and each domain in `domainStatus` if given. */
  fail(which: Which = ALL, status = "PROVISIONING_FAILED_PERMANENTLY", domainStatus?: string): void {
    this.failing.push({ which, verdict: { status, domainStatus } });
  }

  /** Undoes `hold` and `fail` with the same `which`, or all of them. A permanent failure stays. */
  release(which?: Which): void {
    this.held = this.held.filter((each) => which && each !== which);
    this.failing = this.failing.filter((each) => which && each.which !== which);
  }

  /** Makes them ACTIVE and served now, whatever DNS says. For one that is ACTIVE already, this is a renewal. */
  async issue(which: Which, { days }: { days?: number } = {}): Promise<void> {
    for (const { selfLink } of this.find(which)) await this.issuer.issue(selfLink, { days, servedIn: 0 });
  }

  /** Writes a status now, such as RENEWAL_FAILED. One that is not issued yet keeps it only while it is held. */
  setStatus(which: Which, status: string, domainStatus: string | Record<string, string> = {}): void {
    for (const { selfLink, managed } of this.find(which)) {
      const statuses = typeof domainStatus === "string" ? {} : { ...managed?.domainStatus, ...domainStatus };
      const otherwise = typeof domainStatus === "string" ? domainStatus : "PROVISIONING";
      this.issuer.report(selfLink, status, (domain) => statuses[domain] ?? otherwise);
    }
  }

  /** Gives the next certificate this ID. */
  nextId(id: string): void {
    this.writes.nextIds.push({ collection: "sslCertificates", id });
  }

  private find(which: Which): SslCertificate[] {
    const found = this.world.compute
      .all<SslCertificate>("sslCertificates")
      .filter((each) => each.managed && isOneOf(which, each));
    if (found.length === 0) throw new Error(`No managed certificate matches ${String(which)}.`);
    return found;
  }
}

function isOneOf(which: Which, certificate: SslCertificate): boolean {
  if (typeof which === "function") return which(certificate);
  return certificate.name === which || Boolean(certificate.managed?.domains.map(plainName).includes(which));
}
