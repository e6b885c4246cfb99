import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { ApiError } from "../../simulator";
import { useSimulator } from "../support/stack";

const summary = ({ steps }) => steps.map(({ op, name }) => `${op} ${name}`);

/** The command lines of the processes that have this text in their environment. */
function processesWith(text: string): string[] {
  return readdirSync("/proc").flatMap((pid) => {
    try {
      return readFileSync(`/proc/${pid}/environ`, "utf8").includes(text)
        ? readFileSync(`/proc/${pid}/cmdline`, "utf8")
        : [];
    } catch {
      return [];
    }
  });
}

describe("the gcp plugin", function () {
  const world = useSimulator(this);

  it("keeps an auto-name, replaces it create-first, and replaces an explicit name delete-first", async () => {
    const program = (description) => `
      exports.auto = new gcp.compute.GlobalAddress("auto", { description: "${description}" }).name;
      new gcp.compute.GlobalAddress("named", { name: "named", description: "${description}" });`;
    const stack = world.stack({ program: program("one") });
    const first = await stack.up();
    assert.match(first.outputs.auto, /^auto-[0-9a-f]{7}$/);
    await stack.assertNoChanges("--refresh");

    stack.program = program("two");
    const second = await stack.up();
    const opsOf = (name) => second.steps.filter((step) => step.name === name).map(({ op }) => op);
    assert.deepEqual(opsOf("auto"), ["create-replacement", "replace", "delete-replaced"]);
    assert.deepEqual(opsOf("named"), ["delete-replaced", "replace", "create-replacement"]);
    assert.notEqual(second.outputs.auto, first.outputs.auto);
  });

  it("imports, reads, looks up, and finds drift on refresh", async () => {
    const { cloud, project } = world.sim;
    await cloud.insert("sslPolicies", { name: "old", profile: "MODERN", minTlsVersion: "TLS_1_2" });
    const { address } = await cloud.insert("addresses", { name: "ip" });
    const stack = world.stack({
      program: `
        const id = (path) => "projects/${project}/global/" + path;
        new gcp.compute.SSLPolicy("old", { name: "old", profile: "MODERN", minTlsVersion: "TLS_1_2" }, { import: id("sslPolicies/old") });
        exports.read = gcp.compute.GlobalAddress.get("ip", id("addresses/ip")).address;
        exports.found = gcp.compute.getGlobalAddressOutput({ name: "ip" }).address;`,
    });
    const result = await stack.up();
    assert.deepEqual(summary(result), ["import old"]);
    assert.deepEqual(result.outputs, { read: address, found: address });

    const { fingerprint } = cloud.get("sslPolicies", "old");
    await cloud.patch("sslPolicies", "old", { profile: "COMPATIBLE", fingerprint });
    await stack.refresh();
    assert.deepEqual(
      (await stack.up()).steps.map(({ op, diffs }) => [op, diffs]),
      [["update", ["profile"]]],
    );
    assert.equal(cloud.get("sslPolicies", "old").profile, "MODERN");
  });

  it("follows stack config and explicit providers, and keeps secrets out of state", async () => {
    for (const project of ["from-config", "from-provider"]) world.sim.projects.add(project);
    const stack = world.stack({
      config: { "gcp:project": "from-config" },
      program: `
        const description = new pulumi.Config().requireSecret("word");
        const provider = new gcp.Provider("other", { project: "from-provider", userProjectOverride: false });
        exports.links = [{}, { provider }].map((opts, i) => new gcp.compute.SSLPolicy("p" + i, { description }, opts).selfLink);`,
    });
    await stack.setSecret("word", "open-sesame");
    const { outputs } = await stack.up();
    assert.deepEqual(
      outputs.links.map((link) => link.split("/")[6]),
      ["from-config", "from-provider"],
    );
    await stack.refresh();
    assert.doesNotMatch(stack.snapshot(), /open-sesame/);
    await stack.import(await stack.export());
    await stack.assertNoChanges();
  });

  it("shows the provider's own validation in preview", async () => {
    const stack = world.stack({ program: `new gcp.compute.SSLPolicy("p", { profile: "BEST" });` });
    assert.match(await stack.fails("preview"), /expected profile to be one of/);
  });

  it("records what a failed create left behind", async () => {
    world.sim.faults.fail(/GET .*sslPolicies\/p\b/, new ApiError(400, "Not now"), 1);
    const stack = world.stack({ program: `new gcp.compute.SSLPolicy("p", { name: "p" });` });
    assert.match(await stack.fails("up"), /Not now/);
    await stack.destroy();
    assert.deepEqual(world.sim.cloud.leftovers(), []);
  });
});

describe("the harness", function () {
  const world = useSimulator(this);
  const program = `
    const certificate = new https.ManagedCertificate("a", { domains: ["a.example.com"] });
    new https.ActiveCertificate("wait", { certificate });`;

  it("kills the CLI alone, and ends what outlived it when asked", async () => {
    const stack = world.stack({ program, env: { MARK: `harness-${process.pid}` } });
    const running = stack.start("up");
    await running.printed(/wait creating.*PROVISIONING/);
    await running.kill();
    await assert.rejects(running.result, /a signal/);
    assert.match(processesWith(`harness-${process.pid}`).join("\n"), /dynamic.?provider/i);

    await stack.endProcesses();
    await world.sim.until(() => processesWith(`harness-${process.pid}`).length === 0);
    await stack.cancel();
    await stack.destroy();
    assert.deepEqual(world.sim.cloud.leftovers(), []);
  });

  it("sends Ctrl-C, of which the second stops a step", async () => {
    const running = world.stack({ program }).start("up");
    await running.printed(/wait creating.*PROVISIONING/);
    running.interrupt();
    await sleep(2000);
    assert.ok(running.running);
    running.interrupt();
    await assert.rejects(running.result, /update cancell?ed/);
  });
});
