import { withoutWildcard } from "../input/domains";
import type { Cloud, Need, Resolution } from "./snapshot";
import { domainsToValidate, type Subject } from "./subject";

/** The records that a certificate needs. A domain and its wildcard share one. */
export function needsOf(subject: Subject, { topology, authorizations }: Cloud): Need[] {
  const domains = domainsToValidate(subject);
  if (subject.validation === "load-balancer") {
    const values = topology.placementOf(subject).addresses;
    return domains.map((domain) => ({ domain, name: domain, kind: "address", values }));
  }
  return subject.authorizations.flatMap((name) => {
    const authorization = authorizations.get(name);
    const domain = domains.find((each) => withoutWildcard(each) === authorization?.domain);
    if (!authorization || !domain) return [];
    return [{ domain, name: authorization.record.name, kind: "alias", values: [authorization.record.target] }];
  });
}

export function keyOfNeed({ kind, name }: Pick<Need, "kind" | "name">): string {
  return `${kind} ${name}`;
}

/** An alias may take a detour, but every address must be right. */
export function meets(need: Need, { values }: Pick<Resolution, "values">, { topology }: Cloud): boolean {
  if (need.kind === "alias") return values.some((value) => need.values.includes(value));
  return values.length > 0 && values.every((value) => need.values.includes(topology.frontOf(value)));
}

/** The certificates that Google may be trying in this one's place: it issues one at a time for a domain. */
export function rivalsOf(subject: Subject, { pending }: Cloud): Subject[] {
  if (subject.issued) return [];
  const isFailing = (other: Subject): boolean =>
    Object.values(other.domainStatus).some((status) => status.startsWith("FAILED"));
  const others = new Set(subject.domains.flatMap((domain) => pending.get(domain) ?? []));
  return [...others].filter((other) => other.api === subject.api && other.name !== subject.name && isFailing(other));
}
