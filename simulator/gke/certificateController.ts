/** A model of GoogleCloudPlatform/gke-managed-certs. */
import { randomUUID } from "node:crypto";
import { type Controller, type Pass, write } from "./controller";
import { isExternal, PRE_SHARED } from "./ingressController";
import { beside, commaList, type Ingress, keyOf, type ManagedCertificate, named } from "./kinds";

const MANAGER = "managed-certificate-controller";

interface Entry {
  readonly computeName: string;
  /** Set while the Compute certificate should go. Only then is it taken off an Ingress: unbinding does not do that. */
  doomed: boolean;
}

interface Issuance {
  readonly domains: string[];
  readonly status?: string;
  readonly domainStatus?: Record<string, string>;
}

export function newCertificateController(): Controller {
  const entries = new Map<string, Entry>();
  return async (pass) => {
    const { managedCertificate: objects, ingress: ingresses } = pass.objects;
    for (const [key, entry] of entries) {
      if (objects.some((object) => keyOf(object) === key)) continue;
      if ((await tryDelete(pass, entry)) && !isListed(entry, ingresses)) entries.delete(key);
    }
    for (const object of objects) {
      // The real controller keeps its entries in a ConfigMap, so they outlive it. Here the status does that job.
      const computeName = object.status?.certificateName ?? `mcrt-${randomUUID()}`;
      const entry = entries.get(keyOf(object)) ?? { computeName, doomed: false };
      entries.set(keyOf(object), entry);
      await pass.attempt(object, () => provision(pass, object, entry));
    }
    for (const ingress of ingresses.filter(isExternal)) await pass.attempt(ingress, () => bind(pass, ingress, entries));
  };
}

function isListed({ computeName }: Entry, ingresses: readonly Ingress[]): boolean {
  return ingresses.some(({ metadata }) => commaList(metadata.annotations?.[PRE_SHARED]).includes(computeName));
}

/** Google refuses while a proxy lists the certificate, so this takes several passes. */
async function tryDelete({ cloud }: Pass, entry: Entry): Promise<boolean> {
  const path = `global/sslCertificates/${entry.computeName}`;
  const inUse = JSON.stringify(cloud.list("targetHttpsProxies")).includes(`${path}"`);
  entry.doomed = true;
  if (!inUse && cloud.get("sslCertificates", entry.computeName))
    await cloud.delete("sslCertificates", entry.computeName);
  return !inUse;
}

/** An edit of the domains deletes the certificate and makes another: the outage that GKE's documentation warns of. */
async function provision(pass: Pass, object: ManagedCertificate, entry: Entry): Promise<void> {
  const { computeName: name } = entry;
  const { domains } = object.spec;
  const current = pass.cloud.get("sslCertificates", name)?.managed as Issuance | undefined;
  if (current && current.domains.toSorted().join() !== domains.toSorted().join() && !(await tryDelete(pass, entry)))
    return;
  entry.doomed = false;

  const certificate =
    pass.cloud.get("sslCertificates", name) ??
    (await pass.cloud.insert("sslCertificates", { name, type: "MANAGED", managed: { domains } }));
  const { status, domainStatus = {} } = certificate.managed as Issuance;
  await write(pass, MANAGER, object, {
    status: {
      certificateName: name,
      certificateStatus: camelCase(status),
      domainStatus: Object.keys(domainStatus)
        .sort()
        .map((domain) => ({ domain, status: camelCase(domainStatus[domain]) })),
      expireTime: certificate.expireTime,
    },
  });
}

/** Rewrites the list sorted and without spaces on every Ingress, also one that binds no ManagedCertificate. */
async function bind(pass: Pass, ingress: Ingress, entries: ReadonlyMap<string, Entry>): Promise<void> {
  const { namespace, annotations = {} } = ingress.metadata;
  const bound = commaList(annotations["networking.gke.io/managed-certificates"]);
  const missing = bound.find((name) => !named(name, beside(ingress, pass.objects.managedCertificate)));
  if (missing) throw new Error(`MissingCertificate: ManagedCertificate ${namespace}:${missing} missing`);

  const names = new Set(commaList(annotations[PRE_SHARED]));
  for (const [key, { computeName, doomed }] of entries) {
    if (doomed) names.delete(computeName);
    else if (bound.some((name) => key === `${namespace}/${name}`)) names.add(computeName);
  }
  const list = [...names].sort().join(",");
  if (list !== (annotations[PRE_SHARED] ?? "")) {
    await write(pass, MANAGER, ingress, { metadata: { annotations: { [PRE_SHARED]: list } } });
  }
}

function camelCase(status = ""): string {
  return status.toLowerCase().replace(/(?:^|_)(.)/g, (_all, first: string) => first.toUpperCase());
}
