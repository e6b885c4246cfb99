import assert from "node:assert/strict";
import { useSimulator } from "../support/stack";
import { assertSettledAndRemovable, reachEdge } from "../support/loadBalancer";

/** Every kind of backend that no example has. `options` says whether the optional features are on. */
const program = (options: boolean) => `
  const on = (value) => (${options} ? value : {});
  const location = "us-central1";
  const armor = ${options} && new gcp.compute.SecurityPolicy("armor");
  const edge = ${options} && new gcp.compute.SecurityPolicy("edge", { type: "CLOUD_ARMOR_EDGE" });
  const pods = new gcp.compute.NetworkEndpointGroup("pods", { name: "pods", zone: "us-central1-a", network: "default", defaultPort: 8080 });
  const origin = new gcp.compute.GlobalNetworkEndpointGroup("origin", { name: "origin", networkEndpointType: "INTERNET_FQDN_PORT" });
  const own = new gcp.compute.BackendBucket("own", { bucketName: "pages" });
  new https.HttpsLoadBalancer("My_WebApp.prod", {
    domains: ["example.com"],
    dns: { zone: "example-com" },
    backend: {
      cloudRun: { name: "web", location },
      ...on({
        tag: "blue",
        cdn: { cacheMode: "USE_ORIGIN_HEADERS" },
        securityPolicy: armor,
        edgeSecurityPolicy: edge,
        logging: true,
        compressionMode: "AUTOMATIC",
        customRequestHeaders: ["X-From: edge"],
        customResponseHeaders: ["X-Frame-Options: DENY"],
      }),
    },
    routes: [
      { path: "/web/*", backend: { cloudRun: { location }, urlMask: "/<service>" } },
      { path: "/hook", backend: { cloudFunction: { name: "hook", location } } },
      { path: "/app", backend: { appEngine: { location: "us-central" }, cdn: true } },
      { path: "/staff", backend: { appEngine: { location, service: "staff" }, ...on({ iap: { members: ["domain:example.com"] } }) } },
      { path: "/pods", backend: { endpointGroups: [pods], firewall: { network: "default", ports: [8080] }, ...on({ healthCheck: { tcpHealthCheck: { port: 8080 } } }) } },
      { path: "/origin", backend: { externalGroups: [origin], protocol: "HTTPS" }, rewrite: { host: "origin.example.org" } },
      { path: "/index.html", backend: { backendBucket: own } },
      { path: "/files/*", backend: { bucket: "pages", cdn: true, ...on({ cdn: { cacheMode: "FORCE_CACHE_ALL" }, edgeSecurityPolicy: edge }) }, rewrite: { prefix: "/" } },
    ],
  });`;

describe("every kind of backend", function () {
  const world = useSimulator(this);

  it("is accepted by the Google provider and answers, and its options can be switched off again", async () => {
    const { sim } = world;
    await sim.given.zone("example-com", "example.com");
    await sim.given.cloudRun("web");
    await sim.given.bucket("pages");
    const stack = world.stack({ program: program(true) });
    const planned = (await stack.preview()).steps.map(({ urn }) => urn);
    assert.deepEqual((await stack.up()).steps.map(({ urn }) => urn).sort(), planned.sort());

    const visit = (path) => sim.fetch(`https://example.com${path}`);
    const answers = {
      "/": "web",
      "/web/a": "web",
      "/hook": "hook",
      "/app": "default",
      "/pods": "pods",
      "/origin": "origin",
      "/index.html": "pages",
      "/files/": "pages",
    };
    for (const [path, backend] of Object.entries(answers)) {
      assert.partialDeepStrictEqual({ path, ...(await visit(path)) }, { path, status: 200, backend });
    }
    assert.match((await visit("/staff")).headers.location, /^https:\/\/accounts\.google\.com/);
    assert.equal((await visit("/origin")).received.host, "origin.example.org");
    const home = await visit("/");
    assert.equal(home.headers["x-frame-options"], "DENY");
    assert.equal(home.received.headers["x-from"], "edge");
    const featuresOf = () => {
      const service = sim.cloud.get("backendServices", home.backendService);
      const { enableCDN, securityPolicy, edgeSecurityPolicy, logConfig, customRequestHeaders } = service;
      return [enableCDN, securityPolicy, edgeSecurityPolicy, logConfig?.enable, customRequestHeaders?.length].map(
        Boolean,
      );
    };
    assert.deepEqual(featuresOf(), [true, true, true, true, true]);
    await stack.assertNoChanges("--refresh");

    stack.program = program(false);
    await stack.up();
    await reachEdge(sim);
    assert.deepEqual(featuresOf(), [false, false, false, false, false]);
    assert.equal((await visit("/staff")).backend, "staff");
    assert.deepEqual(sim.cloud.list("securityPolicies"), []);
    assert.deepEqual(
      sim.cloud.list("backendBuckets").flatMap(({ cdnPolicy }) => cdnPolicy?.cacheMode ?? []),
      ["CACHE_ALL_STATIC"],
    );
    await assertSettledAndRemovable(sim, stack);
  });
});
