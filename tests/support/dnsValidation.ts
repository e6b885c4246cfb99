import assert from "node:assert/strict";
import type { Simulator } from "../../simulator";

export const MANAGER = "certificatemanager:locations/global";

/** A program with one load balancer before the Cloud Run service `web`, with its records in the zone `example-com`. */
export function siteWith(args: string, before = ""): string {
  return `${before}
    const site = new https.HttpsLoadBalancer("site", {
      backend: { cloudRun: { name: "web", location: "us-central1" } },
      dns: { zone: "example-com" }, http: "off", settleTime: "1s", timeout: "3m", ${args}
    });
    exports.url = site.url;
    exports.ip = site.ipAddress;`;
}

export async function givenZoneAndService(sim: Simulator): Promise<void> {
  await sim.given.zone("example-com", "example.com");
  await sim.given.cloudRun("web");
}

/** Does `work` with requests running, and asserts that none failed. */
export async function withoutFailures<Result>(
  sim: Simulator,
  hosts: string[],
  work: () => Promise<Result>,
): Promise<Result> {
  const traffic = sim.traffic(hosts.map((host) => `https://${host}/`));
  const result = await work();
  // What the last write did reaches the front end later.
  const end = Date.now() + 3 * sim.delays.propagation;
  await sim.until(() => Date.now() > end);
  const { made, failures } = await traffic.stop();
  assert.deepEqual(failures, []);
  assert.ok(made > 0);
  if (process.env.TEST_VERBOSE) console.log(`${made} requests, none failed`);
  return result;
}

/** Each Certificate Manager certificate, as its state and its domains. */
export function managerCertificates(sim: Simulator): string[] {
  return sim.certificateManager
    .list("certificates")
    .map(({ managed, sanDnsnames }) => `${managed?.state} ${sanDnsnames}`);
}

/** Makes a DNS-validated certificate as an outsider. Unless `publish` is false, its records are at another DNS host. */
export async function givenManagerCertificate(
  sim: Simulator,
  name: string,
  domains: string[],
  publish = true,
): Promise<string> {
  const dnsAuthorizations = [];
  for (const domain of new Set(domains.map((each) => each.replace("*.", "")))) {
    const id = domain.replaceAll(".", "-");
    if (!sim.certificateManager.list("dnsAuthorizations").some((each) => each.name.endsWith(`/${id}`))) {
      await sim.cloud.call("POST", `${MANAGER}/dnsAuthorizations?dnsAuthorizationId=${id}`, { domain });
    }
    const { name: path, dnsResourceRecord: record } = await sim.cloud.call("GET", `${MANAGER}/dnsAuthorizations/${id}`);
    if (publish) sim.dns.set(record.name, "CNAME", record.data);
    dnsAuthorizations.push(path);
  }
  await sim.cloud.call("POST", `${MANAGER}/certificates?certificateId=${name}`, {
    managed: { domains, dnsAuthorizations },
  });
  return `projects/${sim.project}/locations/global/certificates/${name}`;
}

/** Makes a map as an outsider, from certificates by hostname or `PRIMARY`. */
export async function givenMap(
  sim: Simulator,
  name: string,
  entries: Record<string, string | string[]>,
): Promise<string> {
  await sim.cloud.call("POST", `${MANAGER}/certificateMaps?certificateMapId=${name}`);
  for (const [index, [key, certificates]] of Object.entries(entries).entries()) {
    const match = key === "PRIMARY" ? { matcher: key } : { hostname: key };
    const path = `${MANAGER}/certificateMaps/${name}/certificateMapEntries?certificateMapEntryId=entry-${index}`;
    await sim.cloud.call("POST", path, { ...match, certificates: [certificates].flat() });
  }
  return `projects/${sim.project}/locations/global/certificateMaps/${name}`;
}
