import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { attach, compute, eachWithSimulator, finished, HOUR, liveShop, managed, start } from "./support";

describe("the simulator's Compute API", () => {
  let sim;
  eachWithSimulator((started) => (sim = started));
  const add = (...names) =>
    Promise.all(names.map((name) => sim.cloud.insert("sslCertificates", managed(name, `${name}.example.com`))));
  const names = ({ items = [] }) => items.map(({ name }) => name);

  it("answers a write with a running operation that ends later, and keeps the resource busy until then", async () => {
    sim.delays.operation = HOUR;
    const started = await compute(sim, "POST", "global/sslCertificates", managed("a", "a.example.com"));
    assert.equal((await compute(sim, "GET", `global/operations/${started.name}`)).status, "RUNNING");
    assert.equal((await compute(sim, "DELETE", "global/sslCertificates/a")).reason, "resourceNotReady");

    sim.delays.operation = 30;
    const next = await compute(sim, "POST", "global/sslCertificates", managed("b", "b.example.com"));
    assert.equal((await compute(sim, "POST", `global/operations/${next.name}/wait`)).status, "DONE");
  });

  it("gives IDs that a number cannot hold, the same for the same seed", async () => {
    const other = await start();
    const [[ours], theirs] = [
      await add("a"),
      await other.cloud.insert("sslCertificates", managed("a", "a.example.com")),
    ];
    await other.stop();
    assert.equal(ours.id, theirs.id);
    assert.notEqual(BigInt(Number(ours.id)), BigInt(ours.id));

    sim.certificates.nextId("9007199254740993");
    assert.equal((await add("b"))[0].id, "9007199254740993");
    assert.equal((await compute(sim, "GET", "global/sslCertificates/9007199254740993")).name, "b");
  });

  it("tells a missing resource from a missing project", async () => {
    const messageOf = async (path) => (await compute(sim, "GET", path)).error.message;
    assert.equal(
      await messageOf("global/urlMaps/x"),
      "The resource 'projects/demo-project/global/urlMaps/x' was not found",
    );
    assert.equal(await messageOf("/projects/nope/global/urlMaps/x"), "The resource 'projects/nope' was not found");
  });

  it("pages by name, skipping nothing when an item goes between pages", async () => {
    await add("c", "a", "d", "b");
    const first = await compute(sim, "GET", "global/sslCertificates?maxResults=2");
    await sim.cloud.delete("sslCertificates", "a");
    const second = await compute(sim, "GET", `global/sslCertificates?maxResults=2&pageToken=${first.nextPageToken}`);
    assert.deepEqual([names(first), names(second), second.nextPageToken], [["a", "b"], ["c", "d"], undefined]);
    assert.equal("items" in (await compute(sim, "GET", "global/urlMaps")), false);
  });

  for (const [filter, expected] of Object.entries({
    "name eq a.*": ["a", "ab"],
    "(name ne 'a') (type eq MANAGED)": ["ab", "b"],
    'name = "a"': ["a"],
    "name = a OR name = b AND name != a": ["b"],
    "NOT (managed.domains:ab.example.com)": ["a", "b"],
    "(name eq a) (type = MANAGED)": 400,
    "name = a)": 400,
    "name eq (": 400,
  })) {
    it(`filters by ${filter}`, async () => {
      await add("a", "ab", "b");
      const reply = await compute(sim, "GET", `global/sslCertificates?filter=${encodeURIComponent(filter)}`);
      assert.deepEqual(reply.code === 200 ? names(reply) : reply.code, expected);
    });
  }

  it("names the version that was called in its links", async () => {
    await add("a");
    const url = `${sim.env.GOOGLE_COMPUTE_CUSTOM_ENDPOINT.replace("v1", "beta")}projects/${sim.project}/global/sslCertificates/a`;
    const reply = await fetch(url, { headers: { authorization: `Bearer ${sim.identity.token}` } });
    assert.match((await reply.json()).selfLink, /^https:\/\/www\.googleapis\.com\/compute\/beta\//);
  });

  it("serves setSslCertificates only where Google does", async () => {
    await liveShop(sim);
    const body = { sslCertificates: ["global/sslCertificates/shop"] };
    assert.equal((await compute(sim, "POST", "targetHttpsProxies/shop/setSslCertificates", body)).code, 200);
    assert.equal((await compute(sim, "POST", "global/targetHttpsProxies/shop/setSslCertificates", body)).code, 501);
  });

  it("patches a proxy only with its current fingerprint, in either form of base64", async () => {
    await liveShop(sim);
    const patch = async (fingerprint) =>
      (await compute(sim, "PATCH", "global/targetHttpsProxies/shop", { fingerprint, description: randomUUID() })).code;
    const current = () => sim.cloud.get("targetHttpsProxies", "shop").fingerprint;
    const first = current();
    assert.deepEqual([await patch(undefined), await patch(first), await patch(first)], [412, 200, 412]);
    assert.equal(await patch(Buffer.from(current(), "base64").toString("base64url")), 200);
  });

  it("refuses to delete each part of a load balancer while another uses it", async () => {
    await liveShop(sim);
    const used = [
      "addresses",
      "targetHttpsProxies",
      "sslCertificates",
      "urlMaps",
      "backendServices",
      "regions/us-central1/networkEndpointGroups",
    ];
    for (const collection of used)
      await assert.rejects(sim.cloud.delete(collection, "shop"), /is already being used by/);
    for (const collection of ["forwardingRules", ...used]) await sim.cloud.delete(collection, "shop");
  });

  it("counts certificates against the project's quota", async () => {
    sim.quotas.SSL_CERTIFICATES = 1;
    await add("a");
    const { error } = await finished(sim, "POST", "global/sslCertificates", managed("b", "b.example.com"));
    assert.equal(error.errors[0].code, "QUOTA_EXCEEDED");
    assert.equal(sim.cloud.get("sslCertificates", "b"), undefined);
    const { quotas } = await compute(sim, "GET", `/projects/${sim.project}`);
    assert.deepEqual(quotas, [{ metric: "SSL_CERTIFICATES", limit: 1, usage: 1 }]);
  });

  it("makes an ephemeral address static, after which a second rule can share it", async () => {
    await liveShop(sim);
    const rule = { target: "global/targetHttpsProxies/shop", portRange: "443" };
    const { IPAddress } = await sim.cloud.insert("forwardingRules", { ...rule, name: "old" });
    const second = { ...rule, name: "second", portRange: "8443", IPAddress };
    await assert.rejects(sim.cloud.insert("forwardingRules", second), /in-use/);
    assert.equal((await sim.cloud.insert("addresses", { name: "old", address: IPAddress })).status, "IN_USE");
    await sim.cloud.insert("forwardingRules", second);
    assert.equal(sim.cloud.get("addresses", "old").users.length, 2);
  });

  it("lists as leftovers what was made, and no fixture", async () => {
    await liveShop(sim);
    await sim.given.zone("example", "example.com");
    await add("a");
    await sim.cloud.call("POST", "dns:managedZones/example/rrsets", {
      name: "a.example.com.",
      type: "TXT",
      rrdatas: ["x"],
    });
    assert.deepEqual(sim.cloud.leftovers(), [
      "projects/demo-project/global/sslCertificates/a",
      "projects/demo-project/managedZones/example/rrsets/a.example.com./TXT",
    ]);
  });

  it("keeps a proxy's list between 1 and 15 certificates of its own project", async () => {
    await liveShop(sim);
    const many = [..."abcdefghijklmno"];
    await add(...many);
    await attach(sim, "shop", ...many);
    await assert.rejects(attach(sim, "shop", ...many, "shop"), /maximum size 15/);
    await assert.rejects(attach(sim, "shop"), { code: 412 });
    await assert.rejects(attach(sim, "shop", "missing"), { code: 404 });
    const sslCertificates = ["projects/other/global/sslCertificates/a"];
    await assert.rejects(
      sim.cloud.call("POST", "targetHttpsProxies/shop/setSslCertificates", { sslCertificates }),
      /Cross project/,
    );
  });
});
