/** What Google and its certificate authorities check before they sign. */
import type { ForwardingRule, TargetProxy } from "../compute/resources";
import { parseCaa } from "../dns/publicDns";
import { lineageOf, withoutWildcard } from "../names";
import type { World } from "../world";

export type Visibility = "visible" | "noAddress" | "elsewhere" | "otherPort";
export type CaaVerdict = "allowed" | "forbidden" | "lookupFailed";

const AUTHORITIES = ["pki.goog", "letsencrypt.org"];
const KNOWN_TAGS = ["issue", "issuewild", "iodef", "issuemail", "issuevmc", "contactemail", "contactphone"];
const CRITICAL = 128;

/** A domain is visible when each of its addresses leads, on port 443, to a proxy that `holds` the certificate. */
export function visibilityOf(
  { dns, compute }: Pick<World, "dns" | "compute">,
  domain: string,
  holds: (proxy: TargetProxy) => boolean,
): Visibility {
  const lookups = ["A", "AAAA"].map((type) => dns.resolve(domain, type));
  const addresses = lookups.flatMap(({ values }) => values);
  if (addresses.length === 0 || lookups.some(({ status }) => status !== "NOERROR")) return "noAddress";

  const ports = addresses.map((address) =>
    compute
      .all<ForwardingRule>("forwardingRules")
      .filter((rule) => rule.IPAddress === address)
      .filter((rule) => holds(compute.get(rule.target) as TargetProxy))
      .map((rule) => rule.portRange),
  );
  if (ports.every((each) => each.includes("443-443"))) return "visible";
  return ports.every((each) => each.length > 0) ? "otherPort" : "elsewhere";
}

/** RFC 8659: the closest name that has CAA records decides. `domain` may be a wildcard. */
export function caaVerdictOf(
  { dns }: Pick<World, "dns">,
  domain: string,
  authorities: readonly string[] = AUTHORITIES,
): CaaVerdict {
  for (const name of lineageOf(withoutWildcard(domain))) {
    const { status, values } = dns.resolve(name, "CAA");
    if (status === "SERVFAIL" || status === "TIMEOUT") return "lookupFailed";
    if (values.length === 0) continue;

    const records = values.map(parseCaa);
    if (records.some(({ flags, tag }) => flags & CRITICAL && !KNOWN_TAGS.includes(tag))) return "forbidden";
    const wild = domain.startsWith("*.") && records.some(({ tag }) => tag === "issuewild");
    const issuers = records
      .filter(({ tag }) => tag === (wild ? "issuewild" : "issue"))
      .map(({ value }) => value.replace(/;.*/, "").trim().toLowerCase());
    return issuers.length === 0 || issuers.some((issuer) => authorities.includes(issuer)) ? "allowed" : "forbidden";
  }
  return "allowed";
}
