// How `@pulumi/gcp` names what the Terraform provider has.
import { createHash } from "node:crypto";

/** A type's name in a form that Terraform's and Pulumi's spellings share: `computeurlmap`. */
export function matchKey(terraformType: string): string {
  return terraformType.replace(/^google_/, "").replaceAll("_", "");
}

const MODULES: Record<string, string> = { organizations: "", projects: "project" };
const TYPES: Record<string, string> = {
  cloudruniambinding: "cloudrunserviceiambinding",
  cloudruniammember: "cloudrunserviceiammember",
  computecertificate: "computesslcertificate",
  serviceaccountaccount: "serviceaccount",
};

/** The match key of a token such as `gcp:compute/uRLMap:URLMap` or `gcp:dns/getManagedZone:getManagedZone`. */
export function matchKeyOfToken(token: string): string {
  const [, module = "", name = ""] = /^gcp:(\w+)\/\w+:(?:get)?(\w+)$/.exec(token) ?? [];
  const key = (MODULES[module] ?? module) + name.toLowerCase();
  return TYPES[key] ?? key;
}

const FIELDS: Record<string, string> = {
  terraform_labels: "pulumiLabels",
  add_terraform_attribution_label: "addPulumiAttributionLabel",
  terraform_attribution_label_addition_strategy: "pulumiAttributionLabelAdditionStrategy",
};

export function pulumiName(terraformName: string, isList: boolean): string {
  const camel = terraformName.replace(/_(.)/g, (_, letter: string) => letter.toUpperCase());
  return FIELDS[terraformName] ?? (isList ? plural(camel) : camel);
}

function plural(name: string): string {
  if (/(ss|us|x|ch|sh)$/.test(name)) return `${name}es`;
  if (/[^aeiou]y$/.test(name)) return `${name.slice(0, -1)}ies`;
  return name.endsWith("s") ? name : `${name}s`;
}

const LOWER_CASED = new Set([
  "google_cloud_run_service",
  "google_compute_backend_service",
  "google_compute_security_policy",
  "google_compute_target_http_proxy",
  "google_compute_target_https_proxy",
  "google_compute_url_map",
]);

/** The logical name and seven hex digits. Only some types get it in lower case; with the rest a capital fails. */
export function autoName(terraformType: string, logicalName: string, seed: Uint8Array): string {
  const suffix = createHash("sha256").update(seed).digest("hex").slice(0, 7);
  return `${LOWER_CASED.has(terraformType) ? logicalName.toLowerCase() : logicalName}-${suffix}`;
}
