import { describeFailure } from "../../provider/certificates/pending";
import { UserError } from "../../provider/errors";
import { certificatePath, certificateSelfLink, lastSegment } from "../../provider/google/links";
import { DEFAULT_TIMEOUT, milliseconds } from "../../provider/input/durations";
import { hostsOfChain, parseChain } from "../../provider/input/pem";
import { quote } from "../../provider/text";
import { DAY, formatDuration } from "../../provider/time";
import { gkeObjectBehind } from "./gke";
import { type CertificateFate, type Mocked, numericId, type Table, type Values } from "./table";

const LIFETIME = 90 * DAY;

const STATUSES = {
  active: { status: "ACTIVE", ofDomain: "ACTIVE" },
  stuck: { status: "PROVISIONING", ofDomain: "FAILED_NOT_VISIBLE" },
  failed: { status: "PROVISIONING_FAILED_PERMANENTLY", ofDomain: "FAILED_NOT_VISIBLE" },
} as const;

export const certificates: Table = {
  ManagedCertificate(resource) {
    const domains = resource.inputs.domains as string[];
    const fate = resource.fateOf(resource.name, resource.cloudName, ...domains);
    if (resource.inputs.waitForActive) assertActive(fate, resource.cloudName, domains, resource);
    const { status, ofDomain } = STATUSES[fate];
    return {
      ...identityOf(resource),
      status,
      domainStatus: Object.fromEntries(domains.map((domain) => [domain, ofDomain])),
      subjectAlternativeNames: fate === "active" ? domains : [],
      expireTime: fate === "active" ? freshExpiry() : undefined,
    };
  },
  SelfManagedCertificate(resource) {
    const chain = String(resource.inputs.certificate);
    const expireTime = parseChain(chain)[0]?.validToDate.toISOString();
    return { ...identityOf(resource), subjectAlternativeNames: hostsOfChain(chain), expireTime };
  },
  ActiveCertificate(resource) {
    const id = String(resource.inputs.certificate);
    const name = lastSegment(id);
    const known = resource.declared.find((other) => other.id === id) ?? gkeObjectBehind(resource.declared, name);
    const { domains = [] } = (known?.outputs.managed ?? known?.outputs ?? {}) as { domains?: string[] };
    const isUploaded = /:(SelfManaged|SSL)Certificate$/.test(known?.type ?? "");
    if (!isUploaded) assertActive(resource.fateOf(known?.name ?? name, name, ...domains), name, domains, resource);
    const { certificateId = numericId(id), expireTime = freshExpiry() } = known?.outputs ?? {};
    return { id: "wait", status: "ACTIVE", certificateId, expireTime };
  },
};

function identityOf({ cloudName: name, project }: Mocked): Values {
  const id = certificatePath(project, name);
  return { id, name, selfLink: certificateSelfLink(project, name), certificateId: numericId(id) };
}

export function freshExpiry(): string {
  return new Date(Date.now() + LIFETIME).toISOString();
}

/** The first words of the error with which a real wait ends. */
export function waitHeadline(fate: "stuck" | "failed", name: string, { inputs }: Mocked): string {
  const timeout = formatDuration(milliseconds(String(inputs.timeout ?? DEFAULT_TIMEOUT)));
  return fate === "failed"
    ? `Google gave up on the certificate ${quote(name)}`
    : `Timed out after ${timeout} waiting for ${quote(name)}`;
}

function assertActive(fate: CertificateFate, name: string, domains: readonly string[], resource: Mocked): void {
  if (fate === "active") return;
  const { status, ofDomain } = STATUSES[fate];
  const pending = { status, domains: domains.map((domain) => ({ domain, status: ofDomain })) };
  throw new UserError(describeFailure(waitHeadline(fate, name, resource), pending, []));
}
