import { domainSetOf, hostOrWildcard, withoutWildcard } from "../input/domains";
import { refuse, type Rule } from "../input/rules";

/** What is left of DNS's 253 bytes after the label of a per-project validation record. */
const LONGEST_DOMAIN = 220;

const validatableHost: Rule<string> = (value, path) => {
  const name = hostOrWildcard(value, path);
  if (withoutWildcard(name).length <= LONGEST_DOMAIN) return name;
  return refuse(path, value, "leaves no room for its validation record", `Keep it to ${LONGEST_DOMAIN} bytes.`);
};

/** The domains of a DNS-validated certificate, as a sorted set. */
export const dnsValidatedDomains: Rule<string[]> = domainSetOf(validatableHost);
