import { isIP } from "node:net";
import { UserError } from "../errors";
import type { GkeUse } from "../gke/address";
import { parseLink } from "../google/links";
import { duration } from "../input/durations";
import { deriveName, projectId, resourceName } from "../input/names";
import { flag, hasUnknown, listOf, objectOf, oneOf, optional, refuse, type Rule, text } from "../input/rules";
import { canonicalAddress } from "../network/addresses";
import { quote } from "../text";
import { argumentFor, type IpVersion, regionalFault } from "./addresses";
import type { Claim } from "./records";

/** One for each domain of a full proxy. */
export const MOST_HOSTS = 1500;

/** The name of a Cloud DNS zone, or its ID. The clean form is the name. */
export const zoneName: Rule<string> = (value, path) => {
  const name = text(value, path).replace(/^projects\/[^/]+\/managedZones\//, "");
  if (!name.includes(".")) return resourceName(name, path);
  return refuse(path, value, "is a domain", `Pass the zone's name in Cloud DNS, such as ${quote(deriveName(name))}.`);
};

export interface RecordGuardInputs {
  readonly overwrite?: boolean;
  /** The records are written before the forwarding rules, as a certificate is validated through them. */
  readonly leading?: boolean;
  readonly records: readonly Claim[];
}

export function checkRecordGuard(args: Record<string, unknown>): RecordGuardInputs {
  const record = objectOf({ key: text, project: projectId, zone: zoneName, name: text, type: text, value: text });
  return objectOf({ overwrite: optional(flag), leading: optional(flag), records: listOf(record, MOST_HOSTS) })(
    args,
    "",
  );
}

/** A global address as its IP, name, ID or self link. */
export function addressReference(version: IpVersion, project?: string): Rule<string> {
  return (value, path) => {
    const typed = text(value, path).trim();
    const ip = isIP(typed.replace(/\/\d+$/, ""));
    if (ip) {
      const actual = ip === 6 ? "IPV6" : "IPV4";
      if (actual !== version) refuse(path, value, `is an IPv${ip} address`, `Pass it as ${argumentFor(actual)}.`);
      return canonicalAddress(typed);
    }
    const link = parseLink(typed);
    if (link?.collection !== "addresses") {
      if (!/[./:]/.test(typed)) return resourceName(typed, path);
      return refuse(path, value, "is not an address", "Pass a GlobalAddress, or its name, ID or IP.");
    }
    if (link.location) throw new UserError(`${path} is ${quote(value)}, ${regionalFault(link.location, version)}`);
    if (project && !hasUnknown(project) && link.project !== project) {
      refuse(path, value, "is in another project", `Pass an address of project ${quote(project)}.`);
    }
    return resourceName(link.name, path);
  };
}

export interface ExistingAddressInputs {
  readonly reference: string;
  readonly ipVersion: IpVersion;
  readonly listeners: readonly { readonly name: string; readonly port: string }[];
  /** In place of `listeners`, where GKE makes the forwarding rules. */
  readonly gke?: GkeUse;
}

export function checkExistingAddress(args: Record<string, unknown>, project: string): ExistingAddressInputs {
  const ipVersion = oneOf("IPV4", "IPV6")(args.ipVersion, "ipVersion");
  return objectOf({
    reference: (value) => addressReference(ipVersion, project)(value, argumentFor(ipVersion)),
    ipVersion: () => ipVersion,
    listeners: listOf(objectOf({ name: text, port: text }), 2),
    gke: optional(objectOf({ kind: oneOf("Ingress", "Gateway"), http: oneOf("redirect", "serve", "off") })),
  })(args, "");
}

export interface Ipv6WaitInputs {
  readonly ipv4: string;
  readonly ipv6: string;
  readonly host: string;
  readonly settleTime?: string;
}

export function checkIpv6Wait(args: Record<string, unknown>): Ipv6WaitInputs {
  return objectOf({ ipv4: text, ipv6: text, host: text, settleTime: optional(duration) })(args, "");
}

export interface FreshNameInputs {
  readonly prefix: string;
  readonly content: string;
}

export function checkFreshName(args: Record<string, unknown>): FreshNameInputs {
  return objectOf({ prefix: text, content: text })(args, "");
}
