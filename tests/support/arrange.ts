/** Short ways to arrange the simulator's project as an outsider. Parts that are not named belong to the site "web". */

export const link = (collection: string, name: string) => `global/${collection}/${name}`;

export function managedCertificate(sim, name: string, domains: string[], description = "") {
  return sim.cloud.insert("sslCertificates", { name, description, type: "MANAGED", managed: { domains } });
}

export function setCertificates(sim, proxy: string, names: string[]) {
  const sslCertificates = names.map((name) => link("sslCertificates", name));
  return sim.cloud.call("POST", `targetHttpsProxies/${proxy}/setSslCertificates`, { sslCertificates });
}

/** Adds a forwarding rule on a new address, and resolves with that. */
export async function frontEnd(sim, name: string, { port = 443, ipVersion = "IPV4", ...rule } = {}) {
  const { address } = await sim.cloud.insert("addresses", { name, ipVersion });
  const target = link("targetHttpsProxies", "web");
  await sim.cloud.insert("forwardingRules", { name, target, IPAddress: address, portRange: `${port}`, ...rule });
  return address;
}

export function cloudDnsRecord(sim, zone: string, name: string, type: string, value: string) {
  return sim.cloud.call("POST", `dns:managedZones/${zone}/rrsets`, {
    name: `${name}.`,
    type,
    ttl: 300,
    rrdatas: [value],
  });
}

/** What GKE builds for an Ingress that has no certificate: port 80 alone. Resolves with its address. */
export async function plainIngress(sim, ingress: string) {
  const description = `{"kubernetes.io/ingress-name": "${ingress}"}`;
  await sim.cloud.insert("targetHttpProxies", { name: "k8s2-tp", description, urlMap: link("urlMaps", "web") });
  return frontEnd(sim, "k8s2-fr", { port: 80, description, target: link("targetHttpProxies", "k8s2-tp") });
}

/** Creates an object in Certificate Manager, waits for it, and resolves with it. */
export async function managerObject(sim, collection: string, name: string, body = {}) {
  const id = `${collection.split("/").at(-1).replace(/ies$/, "y").replace(/s$/, "")}Id`;
  const path = `certificatemanager:locations/global/${collection}`;
  await sim.cloud.call("POST", `${path}?${id}=${name}`, body);
  return sim.cloud.call("GET", `${path}/${name}`);
}

/** Puts a new certificate map on a proxy. */
export async function attachMap(sim, map: string, proxy = "web") {
  const { name } = await managerObject(sim, "certificateMaps", map);
  const certificateMap = `//certificatemanager.googleapis.com/${name}`;
  await sim.cloud.call("POST", `targetHttpsProxies/${proxy}/setCertificateMap`, { certificateMap });
}
