import assert from "node:assert/strict";
import { givenZoneAndService, managerCertificates, siteWith, withoutFailures } from "../support/dnsValidation";
import { useSimulator } from "../support/stack";

const certificate = (name, args) =>
  `new https.DnsValidatedCertificate("${name}", { dns: { zone: "example-com" }, ${args} })`;
const byDns = (domains, more = "") => siteWith(`domains: ${JSON.stringify(domains)}, validation: "dns", ${more}`);

describe("DNS validation, further changes", function () {
  const world = useSimulator(this);
  const live = (work) => withoutFailures(world.sim, ["example.com"], work);
  const names = () => world.sim.certificateManager.list("certificates").map(({ name }) => name.split("/").at(-1));
  const deployed = async (program) => {
    await givenZoneAndService(world.sim);
    const stack = world.stack({ program });
    await stack.up();
    return stack;
  };

  it("goes back to the first domains after a change that timed out", async () => {
    const stack = await deployed(byDns(["example.com"]));
    world.sim.certificateManager.hold("typo.example.com");
    await live(async () => {
      stack.program = byDns(["example.com", "typo.example.com"], `timeout: "1s"`);
      assert.match(await stack.fails("up"), /Timed out/);
      stack.program = byDns(["example.com"]);
      await stack.up();
    });
    assert.deepEqual(managerCertificates(world.sim), ["ACTIVE example.com"]);
    assert.equal(world.sim.certificateManager.list("dnsAuthorizations").length, 1);
  });

  it("is destroyed with nothing left after a change that timed out", async () => {
    const stack = await deployed(byDns(["example.com"]));
    world.sim.certificateManager.hold("typo.example.com");
    stack.program = byDns(["example.com", "typo.example.com"], `timeout: "1s"`);
    await stack.fails("up");
    await stack.destroy();
    assert.deepEqual(world.sim.cloud.leftovers(), []);
  });

  it("refuses other domains under a fixed name that is in use, and takes them with a new name", async () => {
    const program = (name, domains) =>
      siteWith(`certificates: [${certificate("c", `name: "${name}", domains: ${domains}`)}]`);
    const stack = await deployed(program("first", `["example.com"]`));
    await live(async () => {
      stack.program = program("first", `["example.com", "*.example.com"]`);
      assert.match(await stack.fails("up"), /name is "first".*Give it another name/);
      stack.program = program("second", `["example.com", "*.example.com"]`);
      await stack.up();
    });
    assert.deepEqual(names(), ["second"]);
  });

  it("makes a FAILED certificate anew under its fixed name", async () => {
    await givenZoneAndService(world.sim);
    world.sim.certificateManager.fail("example.com");
    const stack = world.stack({
      program: siteWith(`certificates: [${certificate("c", `name: "fixed", domains: ["example.com"]`)}]`),
    });
    assert.match(await stack.fails("up"), /Google gave up/);
    world.sim.certificateManager.release("example.com");
    await stack.up();
    assert.deepEqual([names(), managerCertificates(world.sim)], [["fixed"], ["ACTIVE example.com"]]);
  });

  it("swaps one certificate resource for another that does not wait by itself", async () => {
    const first = certificate("first", `domains: ["example.com"]`);
    const stack = await deployed(siteWith(`certificates: [first]`, `const first = ${first};`));
    world.sim.delays.issue = 15_000;
    const second = certificate(
      "second",
      `domains: ["example.com", "*.example.com"], wait: false, authorizations: first.authorizations`,
    );
    stack.program = siteWith(`certificates: [${second}], wait: false`, `const first = ${first};`);
    await live(() => stack.up());
    assert.equal((await world.sim.fetch("https://any.example.com/")).status, 200);
  });

  it("leaves certificate, map and frontend alone for new credentials or an alias, and turns IPv6 on", async () => {
    const stack = await deployed(byDns(["example.com"]));
    const touched = ({ steps }) =>
      steps
        .filter(({ type }) => /^gcp:(certificatemanager|dns)|Proxy|Rule/.test(type))
        .map(({ op, name }) => `${op} ${name}`);
    stack.config["gcp:accessToken"] = world.sim.identity.token;
    assert.deepEqual(touched(await stack.preview()), []);
    stack.program = byDns(["example.com"])
      .replace('("site", {', '("shop", {')
      .replace(/\}\);(?=\s*exports.url)/, '}, { aliases: [{ name: "site" }] });');
    assert.deepEqual(touched(await live(() => stack.up())), []);
    stack.program = stack.program.replace("validation:", "ipv6: true, validation:");
    await live(() => stack.up());
    assert.equal(
      (await world.sim.fetch("https://example.com/", { address: world.sim.dns.addresses("example.com")[1] })).status,
      200,
    );
  });

  it("refuses a second authorization for a domain, and hands the first to a certificate with an alias", async () => {
    const stack = await deployed(byDns(["example.com"]));
    const [before, [{ urn }]] = [names(), await stack.resources("DnsValidatedCertificate")];
    const own = certificate("own", `domains: ["example.com"]`);
    await live(async () => {
      stack.program = siteWith(`certificates: [${own}]`);
      assert.match(await stack.fails("up"), /already has a DNS authorization for example.com.*aliases/);
      stack.program = byDns(["example.com"]);
      await stack.up();
      stack.program = siteWith(`certificates: [${own.replace(/\)$/, `, { aliases: ["${urn}"] })`)}]`);
      await stack.up();
    });
    assert.deepEqual(names(), before);
  });

  it("leaves the map by the command that the refusal gives", async () => {
    const stack = await deployed(byDns(["example.com"]));
    stack.program = siteWith(`domains: ["example.com"]`);
    const [, urn] = /--replace '(.*)'/.exec(await stack.fails("preview"));
    await stack.up("--replace", urn);
    assert.equal((await world.sim.fetch("https://example.com/")).status, 200);
    assert.deepEqual(names(), []);
    await stack.assertNoChanges();
  });

  it("undoes or finishes a move to a map that was killed just when the map was attached", async () => {
    const [classic, mapped] = [siteWith(`domains: ["example.com"]`), byDns(["example.com"])];
    const stack = await deployed(classic);
    const killThenUp = async (program) => {
      stack.program = mapped;
      const running = stack.start("up");
      world.sim.faults.afterWrite(({ path }) => path.endsWith("/setCertificateMap") && running.kill());
      assert.notEqual(await running.exited, 0);
      world.sim.faults.clear();
      await stack.cancel();
      stack.program = program;
      await stack.up();
    };
    await live(() => killThenUp(classic));
    assert.deepEqual(world.sim.certificateManager.leftovers(), []);
    await live(() => killThenUp(mapped));
    assert.deepEqual(world.sim.cloud.list("sslCertificates"), []);
  });

  it("serves 16 certificates, each for its own host", async () => {
    const hosts = Array.from({ length: 16 }, (_, n) => `shop${n}.example.com`);
    await deployed(siteWith(`certificates: [${hosts.map((host) => certificate(host, `domains: ["${host}"]`))}]`));
    for (const host of hosts)
      assert.equal((await world.sim.fetch(`https://${host}/`)).certificate.subject, `CN=${host}`);
  });
});
