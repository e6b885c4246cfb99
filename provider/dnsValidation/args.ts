import { hostOrWildcard } from "../input/domains";
import { duration } from "../input/durations";
import { resourceName } from "../input/names";
import { type Checked, flag, listOf, objectOf, oneOf, optional, text } from "../input/rules";
import { dnsValidatedDomains } from "./domains";
import { proxyReferenceTo, referenceTo } from "./references";

type Args = Record<string, unknown>;

/** Google's quotas for a project. */
export const MOST_CERTIFICATES = 1000;
export const MOST_ENTRIES = 5000;

const records = optional(listOf(objectOf({ name: text, type: text, value: text }), 2 * MOST_ENTRIES));
const hosts = listOf(hostOrWildcard, MOST_ENTRIES);
const patience = { timeout: optional(duration), settleTime: optional(duration) };

export interface AuthorizationGuardInputs {
  readonly domains: readonly string[];
}

export function checkAuthorizationGuard(args: Args): AuthorizationGuardInputs {
  return objectOf({ domains: hosts })(args, "");
}

const issuanceRules = {
  domains: dnsValidatedDomains,
  /** The exact name. Without it, the name is `stem` and a random suffix. */
  name: optional(resourceName),
  stem: text,
  reissue: optional(text),
};
export type IssuanceInputs = Checked<typeof issuanceRules>;

export function checkIssuance(args: Args): IssuanceInputs {
  return objectOf(issuanceRules)(args, "");
}

const activeRules = {
  /** Tells apart certificates that had the same name at different times. */
  issuance: text,
  wait: optional(flag),
  timeout: optional(duration),
  records,
};
export type ActiveDnsInputs = Checked<typeof activeRules> & { readonly certificate: string };

export function checkActiveDns(args: Args, project: string): ActiveDnsInputs {
  return objectOf({ certificate: referenceTo("certificates", project), ...activeRules })(args, "");
}

export interface EntryHandoverInputs {
  readonly certificates: readonly string[];
  readonly timeout?: string;
}

export function checkEntryHandover(args: Args, project: string): EntryHandoverInputs {
  const certificates = listOf(referenceTo("certificates", project), MOST_CERTIFICATES);
  return objectOf({ certificates, timeout: optional(duration) })(args, "");
}

const guardRules = { proxy: optional(resourceName), ...patience };
export type MapGuardInputs = Checked<typeof guardRules> & { readonly map: string };

export function checkMapGuard(args: Args, project: string): MapGuardInputs {
  return objectOf({ map: referenceTo("certificateMaps", project), ...guardRules })(args, "");
}

const gateRules = {
  hosts: optional(hosts),
  /** Changes whenever one of the component's own entries does. */
  revision: optional(text),
  proxy: optional(resourceName),
  gkeOwner: optional(objectOf({ kind: oneOf("Ingress", "Gateway"), namespace: text, name: text })),
  ...patience,
};
/** Without `map`, the proxy serves its own list of certificates. */
export type GateInputs = Checked<typeof gateRules> & { readonly map?: string; readonly certificateMap?: string };

export function checkGate(args: Args, project: string): GateInputs {
  const inputs = objectOf({ map: optional(referenceTo("certificateMaps", project)), ...gateRules })(args, "");
  return { ...inputs, certificateMap: inputs.map && proxyReferenceTo(inputs.map) };
}

const servedRules = {
  hosts,
  revision: optional(text),
  addresses: listOf(text, 2),
  attachTime: optional(duration),
  /** Live traffic is sent here next, so nothing short of seeing it served ends the wait early. */
  takesTraffic: optional(flag),
  records,
  ...patience,
};
export type ServedInputs = Checked<typeof servedRules> & { readonly map: string };

export function checkServed(args: Args, project: string): ServedInputs {
  return objectOf({ map: referenceTo("certificateMaps", project), ...servedRules })(args, "");
}
