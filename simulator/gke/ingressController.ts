/** A model of kubernetes/ingress-gce for the external class. */
import { type Builder, buildEach, type Controller, write } from "./controller";
import { beside, commaList, type Ingress, type IngressBackend, keyOf, named, type Snapshot } from "./kinds";
import { converge, type FrontendPlan, hashedName, type HostRoutes, type Plan, type UrlMapPlan } from "./loadBalancer";

export const PRE_SHARED = "ingress.gcp.kubernetes.io/pre-shared-cert";

/** Only the annotation selects GKE. `spec.ingressClassName: gce` on its own makes it ignore the Ingress. */
export function isExternal({ metadata, spec }: Ingress): boolean {
  const annotated = metadata.annotations?.["kubernetes.io/ingress.class"];
  return annotated ? annotated === "gce" : spec.ingressClassName === undefined;
}

const builder: Builder<Ingress> = {
  manager: "glbc",
  finalizer: "networking.gke.io/ingress-finalizer-V2",
  descriptionOf: (ingress) => `{"kubernetes.io/ingress-name": "${keyOf(ingress)}"}`,
  isServed: isExternal,
  async build(pass, ingress) {
    const plan = planOf(ingress, pass.objects);
    const [ip] = await converge(pass.cloud, plan);
    const https = plan.frontends.find(({ tls }) => tls);
    const annotations = {
      "ingress.kubernetes.io/https-target-proxy": https?.proxy ?? null,
      "ingress.kubernetes.io/ssl-cert": https?.tls?.certificates.join(",") ?? null,
    };
    await write(pass, this.manager, ingress, { metadata: { annotations } });
    await write(pass, this.manager, ingress, { status: { loadBalancer: { ingress: [{ ip }] } } }, "/status");
  },
};

export const ingressController: Controller = (pass) => buildEach(pass, builder, pass.objects.ingress);

function planOf(ingress: Ingress, objects: Snapshot): Plan {
  const { name, namespace, annotations = {} } = ingress.metadata;
  const part = (role: string): string => hashedName(`k8s2-${role}-4kd0x3la`, namespace, name);
  const certificates = commaList(annotations[PRE_SHARED]);
  const allowHttp = !/^(false|f|0)$/i.test(annotations["kubernetes.io/ingress.allow-http"] ?? "");
  if (!allowHttp && certificates.length === 0) {
    throw new Error("invalid configuration: both HTTP and HTTPS are disabled");
  }

  const configName = annotations["networking.gke.io/v1beta1.FrontendConfig"];
  const config = configName ? named(configName, beside(ingress, objects.frontendConfig)) : undefined;
  if (configName && !config) throw new Error("no FrontendConfig for Ingress exists.");
  const { redirectToHttps, sslPolicy } = config?.spec ?? {};
  const redirect = redirectToHttps?.enabled && (redirectToHttps.responseCodeName ?? "MOVED_PERMANENTLY_DEFAULT");

  const urlMap: UrlMapPlan = { name: part("um"), ...routesOf(ingress, objects) };
  const frontends: FrontendPlan[] = [];
  if (allowHttp) {
    frontends.push({ rule: part("fr"), proxy: part("tp"), urlMap: redirect ? { name: part("rm"), redirect } : urlMap });
  }
  if (certificates.length > 0) {
    frontends.push({ rule: part("fs"), proxy: part("ts"), urlMap, tls: { certificates, sslPolicy } });
  }
  const given = annotations["kubernetes.io/ingress.global-static-ip-name"];
  const addresses = [{ name: given ?? part("fr"), given: given !== undefined }];
  return { description: builder.descriptionOf(ingress), scheme: "EXTERNAL", addresses, frontends };
}

/** A host that has rules gets only those: what they miss goes to the default backend, not to the rules without a host. */
function routesOf(ingress: Ingress, objects: Snapshot): Pick<UrlMapPlan, "hosts" | "defaultBackend"> {
  const { defaultBackend, rules = [] } = ingress.spec;
  const hosts = new Map<string, HostRoutes>();
  for (const { host = "*", http } of rules) {
    const paths = http.paths.flatMap(({ path, pathType, backend }) =>
      patternsOf(pathType, path).map((pattern) => ({ path: pattern, backend: backendOf(ingress, backend, objects) })),
    );
    hosts.set(host, { host, paths });
  }
  return {
    hosts: [...hosts.values()],
    defaultBackend: defaultBackend
      ? backendOf(ingress, defaultBackend, objects)
      : hashedName("k8s1", "kube-system", "default-http-backend", keyOf(ingress).replace("/", "-")),
  };
}

function patternsOf(pathType: string, path = ""): string[] {
  if (pathType === "ImplementationSpecific") return [path || "/*"];
  if (path.includes("*")) throw new Error(`failed to validate ${pathType} path ${path} due to invalid wildcard`);
  if (pathType === "Exact") return [path];
  const stem = path.replace(/\/$/, "");
  return stem ? [stem, `${stem}/*`] : ["/*"];
}

function backendOf(ingress: Ingress, { service: { name, port } }: IngressBackend, objects: Snapshot): string {
  const key = `${ingress.metadata.namespace}/${name}`;
  const service = named(name, beside(ingress, objects.service));
  if (!service) throw new Error(`could not find service "${key}"`);
  const found = service.spec.ports?.find((offered) =>
    port.name ? offered.name === port.name : offered.port === port.number,
  );
  if (!found) throw new Error(`could not find port "${port.name ?? port.number}" in service "${key}"`);
  const neg = JSON.parse(service.metadata.annotations?.["cloud.google.com/neg"] ?? "{}") as { ingress?: boolean };
  if (!neg.ingress && !["NodePort", "LoadBalancer"].includes(service.spec.type)) {
    throw new Error(
      `service "${key}" is type "${service.spec.type}", expected "NodePort" or "LoadBalancer" when not using NEGs`,
    );
  }
  return hashedName("k8s1", ingress.metadata.namespace, name, found.port, ingress.metadata.name);
}
