import { UserError } from "../errors";
import { certificatePath, certificateSelfLink, parseLink } from "../google/links";
import { quote } from "../text";
import { managedDomains } from "./domains";
import { duration } from "./durations";
import { projectsDiffer, resourceName } from "./names";
import { assertKeyMatches, certificateChain, privateKey } from "./pem";
import {
  type Checked,
  flag,
  hasUnknown,
  listOf,
  objectOf,
  oneOf,
  optional,
  refuse,
  type Rule,
  text,
  UNKNOWN,
} from "./rules";

/** Compute allows 2,048 characters, and the owner mark needs some of them. */
const LONGEST_DESCRIPTION = 1900;
const LONGEST_KUBECONFIG = 1024 * 1024;
export const MOST_CERTIFICATES_ON_A_PROXY = 15;
/** An A and an AAAA record for each domain of a full proxy. */
const MOST_RECORDS = 2 * 100 * MOST_CERTIFICATES_ON_A_PROXY;

const description: Rule<string> = (value, path) =>
  text(value, path).length <= LONGEST_DESCRIPTION
    ? text(value, path)
    : refuse(path, value, "is too long", `Keep it to ${LONGEST_DESCRIPTION} characters.`);

const adopt: Rule<boolean | string> = (value, path) =>
  typeof value === "boolean" || (typeof value === "string" && /^\d{1,20}$/.test(value))
    ? value
    : refuse(path, value, "is neither a boolean nor a certificateId", "Pass true, or the ID's digits as a string.");

export const kubeconfig: Rule<string> = (value, path) => {
  if (typeof value === "string" && value.length <= LONGEST_KUBECONFIG) return value;
  throw new UserError(`${path} is not a string of at most 1 MB. Pass the text of a kubeconfig, or its path.`);
};

const waitRules = { timeout: optional(duration), settleTime: optional(duration) };

const commonRules = {
  name: optional(resourceName),
  description: optional(description),
  adopt: optional(adopt),
  ...waitRules,
  kubeconfig: optional(kubeconfig),
};
const managedRules = {
  domains: managedDomains,
  ...commonRules,
  reissue: optional(text),
  waitForActive: optional(flag),
};
const uploadedRules = { certificate: certificateChain, privateKey, ...commonRules };

interface Derived {
  /** Given for a fixed name, so that a proxy shows no change while an update is previewed. */
  readonly selfLink?: string;
  /** The URNs that the resource's aliases stand for. */
  readonly formerUrns?: readonly string[];
}
export type ManagedInputs = Checked<typeof managedRules> & Derived;
export type UploadedInputs = Checked<typeof uploadedRules> & Derived;

function withDerived<Inputs extends Checked<typeof commonRules>>(
  rule: Rule<Inputs>,
  { formerUrns, ...args }: Record<string, unknown>,
  project: string,
): Inputs & Derived {
  const inputs = rule(args, "");
  if (inputs.adopt && !hasUnknown(inputs.adopt) && !inputs.name) {
    refuse("adopt", inputs.adopt, "does not say what to take over", "Set name to the existing certificate's name.");
  }
  const selfLink =
    inputs.name && (hasUnknown([project, inputs.name]) ? UNKNOWN : certificateSelfLink(project, inputs.name));
  return { ...inputs, selfLink, formerUrns: formerUrns as string[] | undefined };
}

export function checkManaged(args: Record<string, unknown>, project: string): ManagedInputs {
  return withDerived(objectOf(managedRules), args, project);
}

export function checkUploaded(args: Record<string, unknown>, project: string): UploadedInputs {
  const inputs = withDerived(objectOf(uploadedRules), args, project);
  if (!hasUnknown([inputs.certificate, inputs.privateKey])) assertKeyMatches(inputs.certificate, inputs.privateKey);
  // Pulumi masks a secret from config in its logs only while it is spelt as it was given.
  return { ...inputs, certificate: args.certificate as string, privateKey: args.privateKey as string };
}

/** A checked upload in its standard form, which is what Google gets. */
export function standardUpload(inputs: UploadedInputs): { pem: string; privateKey: string } {
  return {
    pem: certificateChain(inputs.certificate, "certificate"),
    privateKey: privateKey(inputs.privateKey, "privateKey"),
  };
}

/** A global Compute certificate of `project`, given as its ID, self link or name. The clean form is its ID. */
export function certificateIn(project: string): Rule<string> {
  return (value, path) => {
    const link = parseLink(text(value, path));
    if (!link && !text(value, path).includes("/")) {
      const name = resourceName(value, path);
      return hasUnknown(project) ? UNKNOWN : certificatePath(project, name);
    }
    if (link?.collection !== "sslCertificates" || link.location) {
      const wayOut = "Pass a certificate resource, or an ID such as projects/P/global/sslCertificates/NAME.";
      return refuse(path, value, "is not a global Compute certificate", wayOut);
    }
    assertSameProject(path, link.project, project);
    return certificatePath(link.project, resourceName(link.name, path));
  };
}

/** Refuses a certificate of another project than that of its `user`. */
export function assertSameProject(path: string, its?: string, ours?: string, user = "a proxy"): void {
  if (!projectsDiffer(its, ours)) return;
  throw new UserError(
    `${path} is in project ${quote(its)}, but is used in project ${quote(ours)}. Google does not let ${user} use a ` +
      "certificate from another project. Give both the same project or provider.",
  );
}

const dnsRecord = objectOf({ name: text, type: text, value: text });
const activeRules = {
  certificateId: optional(text),
  ...waitRules,
  attachTime: optional(duration),
  dnsRecords: optional(listOf(dnsRecord, MOST_RECORDS)),
};
export type ActiveInputs = Checked<typeof activeRules> & { readonly certificate: string };

export function checkActive(args: Record<string, unknown>, project: string): ActiveInputs {
  return objectOf({ certificate: certificateIn(project), ...activeRules })(args, "");
}

const handoverRules = {
  proxy: optional(resourceName),
  gkeOwner: optional(objectOf({ kind: oneOf("Ingress", "Gateway"), namespace: text, name: text })),
  ...waitRules,
  kubeconfig: optional(kubeconfig),
};
export type HandoverInputs = Checked<typeof handoverRules> & { readonly sslCertificates: readonly string[] };

/** `projects` has the project of each certificate resource, which a first preview knows though it knows no ID. */
export function checkHandover(
  { certificates, projects, ...args }: Record<string, unknown>,
  project: string,
): HandoverInputs {
  if (Array.isArray(certificates) && certificates.length > MOST_CERTIFICATES_ON_A_PROXY) {
    throw new UserError(
      `certificates has ${certificates.length} entries, and a proxy takes at most ${MOST_CERTIFICATES_ON_A_PROXY}. ` +
        'Put more domains on each, or use a certificate map (validation: "dns").',
    );
  }
  if (Array.isArray(projects)) {
    projects.forEach((its, index) => its && assertSameProject(`certificates[${index}]`, String(its), project));
  }
  const { certificates: ids, ...inputs } = objectOf({
    certificates: listOf(certificateIn(project), MOST_CERTIFICATES_ON_A_PROXY),
    ...handoverRules,
  })({ certificates, ...args }, "");
  return { ...inputs, sslCertificates: hasUnknown(ids) ? ids : [...new Set(ids)] };
}
