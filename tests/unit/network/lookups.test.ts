import assert from "node:assert/strict";
import { handshake } from "../../../provider/network/handshake";
import { createResolver } from "../../../provider/network/resolver";
import { frontEnd } from "../../support/arrange";
import { useSimulator } from "../../support/stack";

describe("the resolver and the handshake", function () {
  const world = useSimulator(this, {
    assumptions: { attachedCertificateIsServedAtOnce: true },
    delays: { propagation: 0 },
  });
  const realEnv = process.env;
  afterEach(() => (process.env = realEnv));

  it("gives each record in one spelling", async () => {
    const { dns, env } = world.sim;
    const { lookUp } = createResolver(env);
    dns.set("www.example.com", "CNAME", "LB.Example.com.");
    dns.set("lb.example.com", "AAAA", "2001:DB8:0:0:0:0:0:10");
    dns.set("lb.example.com", "CAA", ['128 Issue "pki.goog"', '1 iodef "mailto:a@example.com"']);
    const records = async (type) => (await lookUp("www.example.com", type)).records;
    assert.deepEqual(await records("CNAME"), ["lb.example.com"]);
    assert.deepEqual(await records("AAAA"), ["2001:db8::10"]);
    assert.deepEqual(await records("A"), []);
    const caa = (await records("CAA")).toSorted((a, b) => b.tag.localeCompare(a.tag));
    assert.deepEqual(caa, [
      { critical: true, tag: "issue", value: "pki.goog" },
      { critical: false, tag: "iodef", value: "mailto:a@example.com" },
    ]);
  });

  it("tells a name that does not exist from a lookup that failed", async () => {
    const { dns, env } = world.sim;
    const { lookUp } = createResolver({
      GCP_HTTPS_DNS_SERVERS: ` ${env.GCP_HTTPS_DNS_SERVERS.replace("127.0.0.1", "localhost")}, `,
    });
    dns.servfail("example.org");
    assert.deepEqual(await lookUp("example.com", "A"), { kind: "answered", records: [] });
    assert.deepEqual(await lookUp("example.org", "A"), { kind: "servfail" });
  });

  for (const servers of ["dns.example", "127.0.0.1:0", "127.0.0.1:99999"]) {
    it(`names GCP_HTTPS_DNS_SERVERS when it is ${servers}`, async () => {
      const { kind, reason } = await createResolver({ GCP_HTTPS_DNS_SERVERS: servers }).lookUp("example.com", "A");
      assert.equal(kind, "failed");
      assert.match(reason, /^GCP_HTTPS_DNS_SERVERS is .* it takes IP addresses/);
    });
  }

  it("tells a served certificate from failed TLS, and both from no connection", async () => {
    const { sim } = world;
    process.env = { ...sim.env };
    sim.certificates.hold();
    const { address } = await sim.given.site("web", { domains: ["example.com"] });
    const six = await frontEnd(sim, "six", { ipVersion: "IPV6" });
    assert.equal((await handshake(address, "example.com")).kind, "failed");

    await sim.certificates.issue("web");
    for (const each of [address, six]) {
      assert.equal((await handshake(each, "example.com")).certificate.subjectAltName, "DNS:example.com");
    }
    await sim.cloud.delete("forwardingRules", "web");
    assert.deepEqual(await handshake(address, "example.com"), {
      kind: "unreachable",
      reason: "HTTPS_PROXY answered 502",
    });
  });
});
