import assert from "node:assert/strict";
import { useSimulator } from "../support/stack";

/** Plain resources of every kind that the simulator has, with nothing of the package's. */
const program = (version: number) => `
  const region = "us-central1", zone = "us-central1-a", loadBalancingScheme = "EXTERNAL_MANAGED";
  const service = new gcp.cloudrunv2.Service("web", {
    name: "web", location: region, deletionProtection: false, template: { containers: [{ image: "hello:${version}" }] },
  });
  new gcp.cloudrunv2.ServiceIamMember("web", { name: service.name, location: region, role: "roles/run.invoker", member: "allUsers" });
  const serverless = new gcp.compute.RegionNetworkEndpointGroup("web", { region, cloudRun: { service: service.name } });
  const armor = new gcp.compute.SecurityPolicy("armor", { description: "version ${version}" });
  const web = new gcp.compute.BackendService("web", {
    loadBalancingScheme, backends: [{ group: serverless.id }], securityPolicy: armor.id, enableCdn: true,
    customResponseHeaders: ["X-Version: ${version}"], logConfig: { enable: true, sampleRate: 1 },
  });
  const admin = new gcp.compute.BackendService("admin", {
    loadBalancingScheme, backends: [{ group: serverless.id }], iap: { enabled: true, oauth2ClientId: "id", oauth2ClientSecret: "secret" },
  });
  new gcp.iap.WebBackendServiceIamMember("admin", { webBackendService: admin.name, role: "roles/iap.httpsResourceAccessor", member: "user:a@example.com" });

  const bucket = new gcp.storage.Bucket("files", {
    name: "files", location: "US", uniformBucketLevelAccess: true, website: { mainPageSuffix: "index.html" }, labels: { version: "${version}" },
  });
  new gcp.storage.BucketObject("index", { bucket: bucket.name, name: "index.html", content: "version ${version}", contentType: "text/html" });
  new gcp.storage.BucketIAMMember("files", { bucket: bucket.name, role: "roles/storage.objectViewer", member: "allUsers" });
  const files = new gcp.compute.BackendBucket("files", { bucketName: bucket.name, enableCdn: true, cdnPolicy: { defaultTtl: ${version}00 } });

  const network = new gcp.compute.Network("vms", { autoCreateSubnetworks: false });
  const subnetwork = new gcp.compute.Subnetwork("vms", { network: network.id, region, ipCidrRange: "10.0.0.0/24" });
  const template = new gcp.compute.InstanceTemplate("vms", {
    machineType: "e2-small", tags: ["web"], metadataStartupScript: "serve",
    disks: [{ sourceImage: "debian-cloud/debian-12" }], networkInterfaces: [{ network: network.id, subnetwork: subnetwork.id }],
  });
  const managed = { baseInstanceName: "vm", versions: [{ instanceTemplate: template.id }], targetSize: ${version}, namedPorts: [{ name: "http", port: 8080 }] };
  const zonal = new gcp.compute.InstanceGroupManager("vms", { ...managed, name: "vms", zone });
  const regional = new gcp.compute.RegionInstanceGroupManager("spread", { ...managed, region });
  const unmanaged = new gcp.compute.InstanceGroup("pets", { zone, network: network.id, namedPorts: [{ name: "http", port: 8080 }] });
  new gcp.compute.NetworkEndpointGroup("pods", { zone, network: network.id, subnetwork: subnetwork.id, defaultPort: 8080 });
  const check = new gcp.compute.HealthCheck("vms", { httpHealthCheck: { portSpecification: "USE_SERVING_PORT", requestPath: "/${version}" } });
  new gcp.compute.Firewall("probes", { network: network.id, sourceRanges: ["35.191.0.0/16"], allows: [{ protocol: "tcp", ports: ["8080", "${version}"] }] });
  const vms = new gcp.compute.BackendService("vms", {
    loadBalancingScheme, healthChecks: check.id, backends: [zonal.instanceGroup, regional.instanceGroup, unmanaged.id].map((group) => ({ group })),
  });

  const map = new gcp.compute.URLMap("site", {
    defaultService: web.id, description: "version ${version}",
    hostRules: [{ hosts: ["shop.example.com"], pathMatcher: "shop" }],
    pathMatchers: [{ name: "shop", defaultService: web.id, pathRules: [
      { paths: ["/files/*"], service: files.id, routeAction: { urlRewrite: { pathPrefixRewrite: "/" } } },
      { paths: ["/vms"], service: vms.id },
      { paths: ["/admin"], service: admin.id },
    ] }],
  });
  const certificate = new gcp.compute.ManagedSslCertificate("site", { managed: { domains: ["shop.example.com"] } });
  const policy = new gcp.compute.SSLPolicy("site", { profile: "MODERN", minTlsVersion: "TLS_1_${version}" });
  const proxy = new gcp.compute.TargetHttpsProxy("site", {
    urlMap: map.id, sslCertificates: [certificate.id], sslPolicy: policy.id, quicOverride: "${version === 1 ? "NONE" : "ENABLE"}",
  });
  const dns = new gcp.dns.ManagedZone("site", { dnsName: "example.com." });
  for (const [ipVersion, type] of [["IPV4", "A"], ["IPV6", "AAAA"]]) {
    const name = ipVersion.toLowerCase(), labels = { version: "${version}" };
    const { address } = new gcp.compute.GlobalAddress(name, { ipVersion, labels });
    new gcp.compute.GlobalForwardingRule(name, { loadBalancingScheme, ipAddress: address, portRange: "443", target: proxy.id, labels });
    new gcp.dns.RecordSet(name, { managedZone: dns.name, name: "shop.example.com.", type, ttl: ${version}00, rrdatas: [address] });
  }
  new gcp.compute.Address("regional", { region });
`;

describe("the simulator under the real Google provider", function () {
  const world = useSimulator(this);

  it("creates, serves, updates and destroys every kind of resource, with no drift", async () => {
    const { sim } = world;
    const stack = world.stack({ program: program(1) });
    const get = (path: string) => sim.fetch(`https://shop.example.com${path}`);
    await stack.up();

    assert.equal((await sim.until(() => get("/"))).backend, "web");
    assert.equal((await get("/files/")).body, "version 1");
    assert.match((await get("/vms")).backend!, /^(vms|spread|pets)/);
    assert.equal((await get("/admin")).status, 302);
    await stack.refresh();
    await stack.assertNoChanges();

    stack.program = program(2);
    await stack.up();
    await sim.until(async () => (await get("/")).headers["x-version"] === "2");
    assert.equal((await get("/files/")).body, "version 2");
    await stack.assertNoChanges();

    await stack.destroy();
    assert.deepEqual(sim.cloud.leftovers(), []);
    const unknown = sim.calls.filter(({ status }) => status === 501);
    assert.deepEqual(
      unknown.map(({ method, path }) => `${method} ${path}`),
      [],
    );
  });

  it("signs in with a key, acts as another account, and gets through random failures", async () => {
    const { sim } = world;
    const stack = world.stack({
      program: `for (const name of ["a", "b", "c", "d"]) new gcp.compute.GlobalAddress(name, {});`,
      env: {
        GOOGLE_OAUTH_ACCESS_TOKEN: "",
        GOOGLE_CREDENTIALS: sim.identity.keyFile(),
        GOOGLE_IMPERSONATE_SERVICE_ACCOUNT: "robot@demo-project.iam.gserviceaccount.com",
      },
    });
    sim.faults.rate = 0.2;
    await stack.up();
    await stack.destroy();

    assert.deepEqual([...new Set(sim.calls.map(({ user }) => user))], ["robot@demo-project.iam.gserviceaccount.com"]);
    assert.ok(sim.calls.some(({ status }) => status! >= 429));
    assert.deepEqual(sim.cloud.leftovers(), []);
  });
});
