import assert from "node:assert/strict";
import { sign } from "node:crypto";
import { TRANSIENT } from "../../../simulator";
import { compute, eachWithSimulator, finished, start } from "./support";

describe("faults in the simulator", () => {
  let sim;
  eachWithSimulator((started) => (sim = started));
  const reserve = (name = "a") => compute(sim, "POST", "global/addresses", { name });
  const exists = (name = "a") => Boolean(sim.cloud.get("addresses", name));

  it("fails matching calls as often as asked, without acting", async () => {
    sim.faults.fail("globalAddresses.create", TRANSIENT.rateLimit, 2);
    assert.equal((await compute(sim, "GET", "global/addresses")).code, 200);
    assert.deepEqual([(await reserve()).reason, (await reserve()).code, exists()], ["rateLimitExceeded", 403, false]);
    assert.equal((await reserve()).code, 200);
    assert.deepEqual(
      sim.calls.map(({ write, status }) => [write, status]),
      [
        [false, 200],
        [true, 403],
        [true, 403],
        [true, 200],
      ],
    );
  });

  it("acts and then loses the reply", async () => {
    sim.faults.loseReply(/^POST/);
    await assert.rejects(reserve(), /fetch failed/);
    assert.ok(exists());
  });

  it("reports a failure inside the operation, without acting", async () => {
    sim.faults.failOperation("addresses");
    const { status, error } = await finished(sim, "POST", "global/addresses", { name: "a" });
    assert.deepEqual([status, error.errors[0].code, exists()], ["DONE", "INTERNAL_ERROR", false]);
  });

  it("runs hooks on each side of a write, before the reply", async () => {
    const seen = [];
    sim.faults.before("POST", () => seen.push(["before", exists()]));
    const remove = sim.faults.afterWrite((call, count) => seen.push([count, exists(), call.status]));
    await reserve();
    remove();
    await reserve("b");
    assert.deepEqual(seen, [
      ["before", false],
      [1, true, undefined],
      ["before", true],
    ]);
  });

  it("fails about the share asked for, and the seed decides which", async () => {
    async function outcomes(seed) {
      const other = await start({ seed });
      other.faults.rate = 0.2;
      const codes = [];
      while (codes.length < 150)
        codes.push((await compute(other, "GET", "global/addresses").catch(() => ({ code: 0 }))).code);
      await other.stop();
      return codes;
    }
    const codes = await outcomes(7);
    const failed = codes.filter((code) => code !== 200).length;
    assert.ok(failed > 15 && failed < 45, `${failed} of 150`);
    assert.deepEqual(await outcomes(7), codes);
    assert.notDeepEqual(await outcomes(8), codes);
  });
});

describe("identity in the simulator", () => {
  let sim;
  eachWithSimulator((started) => (sim = started));
  const list = (headers) => compute(sim, "GET", "global/sslCertificates", undefined, headers);
  const bearer = (token) => ({ authorization: `Bearer ${token}` });
  const userOf = async (token) => (await list(bearer(token))).code === 200 && sim.calls.at(-1).user;
  const ask = async (path, options) => (await fetch(`http://${sim.env.GCE_METADATA_HOST}${path}`, options)).json();
  const exchange = (form) => ask("/token", { method: "POST", body: new URLSearchParams(form) });

  it("refuses an expired token, a missing permission, a disabled API and a forbidden quota project", async () => {
    assert.equal((await list(bearer(sim.identity.issueToken("a@example.com", -1)))).code, 401);
    sim.identity.deny("compute.sslCertificates.*");
    assert.match((await list()).error.message, /^Required 'compute.sslCertificates.list' permission/);
    sim.identity.allow();
    sim.identity.deny("serviceusage.services.use");
    assert.equal((await list()).code, 200);
    assert.equal((await list({ "x-goog-user-project": sim.project })).code, 403);
    sim.projects.get(sim.project).disabledApis.add("compute");
    assert.equal((await list()).reason, "accessNotConfigured");
  });

  it("gives tokens for a signed assertion and for a login, and not for a bad one", async () => {
    const key = JSON.parse(sim.identity.keyFile("robot@example.com"));
    const signed = [{ alg: "RS256" }, { iss: key.client_email }]
      .map((part) => Buffer.from(JSON.stringify(part)).toString("base64url"))
      .join(".");
    const assertion = `${signed}.${sign("sha256", Buffer.from(signed), key.private_key).toString("base64url")}`;
    assert.equal(await userOf((await exchange({ assertion })).access_token), "robot@example.com");
    assert.equal((await exchange({ assertion: `${signed}.AAAA` })).error, "invalid_grant");

    const { refresh_token } = JSON.parse(sim.identity.loginFile("ada@example.com"));
    assert.equal(
      await userOf((await exchange({ grant_type: "refresh_token", refresh_token })).access_token),
      "ada@example.com",
    );
  });

  it("lets one account act as another, unless that is denied", async () => {
    const path = "/v1/projects/-/serviceAccounts/robot@example.com:generateAccessToken";
    const impersonate = () => ask(path, { method: "POST", headers: bearer(sim.identity.token) });
    assert.equal(await userOf((await impersonate()).accessToken), "robot@example.com");
    sim.identity.deny("iam.serviceAccounts.getAccessToken", sim.identity.user);
    assert.equal((await impersonate()).error.code, 403);
  });

  it("has a token on the metadata server only when the machine has an account", async () => {
    const path = "/computeMetadata/v1/instance/service-accounts/default/token";
    assert.equal((await ask(path)).error.code, 404);
    sim.identity.machineAccount = "vm@example.com";
    assert.equal(await userOf((await ask(path)).access_token), "vm@example.com");
  });
});
