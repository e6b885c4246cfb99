import assert from "node:assert/strict";
import { A, B, balancer, managed, onlyCertificate, writesOf } from "../support/sites";
import { useSimulator } from "../support/stack";

const BIG_ID = "9007199254740993";

describe("a first deployment", function () {
  const world = useSimulator(this, { shared: true });
  const program = (domains, timeout) => `
    const certificate = ${managed({ name: "shop-cert", domains })};
    exports.certificateId = certificate.certificateId;
    ${balancer(`certificates: [certificate], timeout: "${timeout}"`)}`;
  let stack, planned;

  it("shows whole in a preview that calls no API", async () => {
    await world.sim.given.cloudRun("api");
    stack = world.stack({ program: program([A, B], "4s") });
    planned = (await stack.preview()).steps.map(({ urn }) => urn);
    assert.deepEqual(world.sim.calls, []);
  });

  it("says which records to create, and names each pending domain at the timeout", async () => {
    const { sim } = world;
    sim.certificates.nextId(BIG_ID);
    const output = await stack.fails("up");
    const [{ address }] = sim.cloud.list("addresses");
    for (const host of [A, B]) {
      assert.match(output, new RegExp(`${host}\\.? +A +${address}`));
      assert.match(output, new RegExp(`${host}: FAILED_NOT_VISIBLE`));
    }
    assert.match(output, /Timed out after 4s[^]*DNS_MISSING[^]*Nothing is lost/);
  });

  it("goes on waiting in the next run, which ends when HTTPS works", async () => {
    const { sim } = world;
    const [{ address }] = sim.cloud.list("addresses");
    stack.program = program([A, B], "5m");
    sim.calls.length = 0;
    const up = stack.start("up");
    await up.printed(/shop-wait.*PROVISIONING: .*FAILED_NOT_VISIBLE/);
    for (const host of [A, B]) sim.dns.set(host, "A", address);
    const { outputs } = await up.result;

    assert.equal((await sim.fetch(outputs.url)).status, 200);
    const { status, headers } = await sim.fetch(`http://${B}/cart?item=1`);
    assert.deepEqual([status, headers.location.replace(":443", "")], [301, `https://${B}/cart?item=1`]);
    assert.deepEqual(writesOf(sim), []);
    assert.equal(outputs.certificateId, BIG_ID);
    const { resources } = await stack.state();
    assert.deepEqual(
      resources
        .filter(({ type }) => !type.startsWith("pulumi:"))
        .map(({ urn }) => urn)
        .sort(),
      planned.sort(),
    );
  });

  it("has the given name, the owner mark and a small stub in state", async () => {
    const { name, description } = onlyCertificate(world.sim);
    assert.equal(name, "shop-cert");
    assert.match(description, /^\[pulumi-gcp-https owner=\w+ lineage=\w+ reissue=\w+\]$/);
    const [{ id, outputs }] = await stack.resources("ManagedCertificate");
    assert.equal(id, `projects/${world.sim.project}/global/sslCertificates/shop-cert`);
    assert.ok(JSON.stringify(outputs.__provider).length < 2000);
  });

  it("keeps its ID exact through a refresh", async () => {
    await stack.refresh();
    const [{ outputs }] = await stack.resources("ManagedCertificate");
    assert.deepEqual(
      [outputs.certificateId, outputs.status, outputs.subjectAlternativeNames.toSorted()],
      [BIG_ID, "ACTIVE", [A, B]],
    );
  });

  it("has an empty second preview, however the domains are spelt", async () => {
    stack.program = program([` ${B.toUpperCase()}`, `${A}.`, A], "5m");
    await stack.assertNoChanges();
  });

  it("leaves nothing after destroy", async () => {
    await stack.destroy();
    assert.deepEqual(world.sim.cloud.leftovers(), []);
  });
});

describe("a certificate on its own", function () {
  const world = useSimulator(this);

  it("is gone after an outside delete, but not when its project is unknown", async () => {
    const { sim } = world;
    const stack = world.stack({ program: managed({ domains: [A] }, { as: "My_WebApp.prod" }) });
    await stack.up();
    const { name } = onlyCertificate(sim);
    assert.match(name, /^my-webapp-prod-[0-9a-f]{8}$/);

    const saved = stack.snapshot();
    stack.restore(saved.replaceAll(sim.project, "no-such-project"));
    assert.match(await stack.fails("refresh"), /no-such-project/);
    assert.equal((await stack.resources("ManagedCertificate")).length, 1);

    stack.restore(saved);
    await sim.cloud.delete("sslCertificates", name);
    await stack.refresh();
    assert.deepEqual(await stack.resources("ManagedCertificate"), []);
  });

  it("is previewed with unknown values, and refused for a bad one that only the provider sees", async () => {
    const program = (timeout) => `
      const first = ${managed({ domains: [A] }, { as: "first" })};
      const domains = [first.name.apply((name) => name + ".example.com"), "${B}"];
      new https.ManagedCertificate("second", { name: first.certificateId, domains, timeout: pulumi.output("${timeout}") });`;
    const stack = world.stack({ program: program("1h") });
    assert.equal((await stack.preview()).steps.length, 2);
    stack.program = program("soon");
    const output = await stack.fails("preview");
    assert.match(output, /timeout is "soon", which is not a duration/);
    assert.doesNotMatch(output, /^\s+at /m);
  });

  it("is made in the project of an explicit provider, as its user", async () => {
    const { sim } = world;
    sim.projects.add("other-project");
    const accessToken = sim.identity.issueToken("other@example.com");
    const options = `{ provider: new gcp.Provider("other", ${JSON.stringify({ project: "other-project", accessToken })}) }`;
    const stack = world.stack({ program: managed({ name: "web", domains: [A] }, { options }) });
    await stack.up();
    assert.deepEqual(writesOf(sim), ["POST projects/other-project/global/sslCertificates"]);
    assert.deepEqual([...new Set(sim.calls.map(({ user }) => user))], ["other@example.com"]);
    assert.ok(!stack.snapshot().includes(accessToken));
  });

  it("with waitForActive waits for an outside proxy, and is made anew after a permanent failure", async () => {
    const { sim } = world;
    const program = `exports.status = ${managed({ name: "web", domains: [A], waitForActive: true })}.status`;
    const stack = world.stack({ program });
    sim.certificates.fail();
    const failed = stack.fails("up");
    await sim.until(() => sim.cloud.get("sslCertificates", "web"));
    await sim.given.site("outside", { certificates: ["web"], domains: [A] });
    assert.match(await failed, /Google gave up on the certificate "web"/);

    sim.certificates.release();
    assert.equal((await stack.up()).outputs.status, "ACTIVE");
    assert.equal((await sim.fetch(`https://${A}/`)).status, 200);
    assert.equal(onlyCertificate(sim).name, "web");
  });
});
