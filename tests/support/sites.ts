import assert from "node:assert/strict";

export const [A, B, C] = ["a.example.com", "b.example.com", "c.example.com"];

/** Source for a `ManagedCertificate` whose settle time suits the simulator. `options` is source too. */
export function managed(args, { as = "shop", options = "{}" } = {}) {
  return `new https.ManagedCertificate("${as}", ${JSON.stringify({ settleTime: "1s", ...args })}, ${options})`;
}

/** A program with a load balancer on the Cloud Run service "api". `args` is source. */
export function balancer(args) {
  return `
    const backend = { cloudRun: { name: "api", location: "us-central1" } };
    const site = new https.HttpsLoadBalancer("shop", { backend, settleTime: "1s", ${args} });
    Object.assign(exports, { url: site.url, ip: site.ipAddress });`;
}

/**
 * Prepares an address that A, B and C point at, and a URL map. Returns a function from the source of a list of
 * certificates to a program that serves them there on a plain `@pulumi/gcp` proxy.
 */
export async function plainSite(sim) {
  await sim.cloud.insert("sslCertificates", {
    name: "seed",
    type: "MANAGED",
    managed: { domains: ["seed.example.com"] },
  });
  const { address } = await sim.given.site("plain", { certificates: ["seed"] });
  await sim.cloud.delete("forwardingRules", "plain");
  await sim.cloud.delete("targetHttpsProxies", "plain");
  await sim.cloud.delete("sslCertificates", "seed");
  for (const host of [A, B, C]) sim.dns.set(host, "A", address);
  return (certificates) => `
    const certificates = [${certificates}];
    const sslCertificates = certificates.map((certificate) => certificate.id);
    const urlMap = "${sim.cloud.get("urlMaps", "plain").selfLink}";
    const proxy = new gcp.compute.TargetHttpsProxy("own", { name: "own", urlMap, sslCertificates });
    const rule = new gcp.compute.GlobalForwardingRule("own", { target: proxy.id, ipAddress: "${address}", portRange: "443" });
    certificates.forEach((certificate, n) => new https.ActiveCertificate("wait" + n, { certificate }, { dependsOn: rule }));`;
}

export const certificatesIn = (sim) =>
  sim.cloud.list("sslCertificates").toSorted((a, b) => a.name.localeCompare(b.name));

/** The project's only certificate. */
export function onlyCertificate(sim) {
  const all = certificatesIn(sim);
  assert.equal(all.length, 1, `The project has these certificates: ${all.map(({ name }) => name)}`);
  return all[0];
}

export const listOn = (sim, proxy, collection = "targetHttpsProxies") =>
  sim.cloud.get(collection, proxy).sslCertificates.map((link) => link.split("/").at(-1));

export const writesOf = (sim) => sim.calls.filter(({ write }) => write).map(({ method, path }) => `${method} ${path}`);

/** Does `work` while a client asks for these hosts over TLS, and asserts that no request failed. */
export async function underTraffic(sim, hosts, work, options?) {
  const traffic = sim.traffic(
    hosts.map((host) => `https://${host}/`),
    { every: 120, ...options },
  );
  const result = await work();
  const { made, failures } = await traffic.stop();
  assert.deepEqual(failures, []);
  assert.ok(made > 5, `Only ${made} requests were made.`);
  return result;
}
