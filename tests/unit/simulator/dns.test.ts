import assert from "node:assert/strict";
import { Resolver } from "node:dns/promises";
import { eachWithSimulator } from "./support";

describe("DNS in the simulator", () => {
  let sim, resolver, nameServers;
  eachWithSimulator(async (started) => {
    sim = started;
    resolver = new Resolver();
    resolver.setServers([sim.env.GCP_HTTPS_DNS_SERVERS]);
    ({ nameServers } = await sim.given.zone("example", "example.com"));
  });
  const set = (name, type, ...rrdatas) => ({ name: `${name}.example.com.`, type, ttl: 300, rrdatas });
  const change = (body, zone = "example") => sim.cloud.call("POST", `dns:managedZones/${zone}/changes`, body);

  it("answers from Cloud DNS and from other hosts, following CNAMEs and wildcards", async () => {
    await change({ additions: [set("www", "CNAME", "lb.example.net."), set("*", "AAAA", "2001:DB8:0:0::1")] });
    sim.dns.set("lb.example.net", "A", "203.0.113.1");
    sim.dns.set("example.net", "CAA", '128 issue "pki.goog"');
    assert.deepEqual(await resolver.resolve4("WWW.example.com"), ["203.0.113.1"]);
    assert.deepEqual(await resolver.resolveCname("www.example.com"), ["lb.example.net"]);
    assert.deepEqual(await resolver.resolve6("any.example.com"), ["2001:db8::1"]);
    const [{ critical, issue }] = await resolver.resolveCaa("example.net");
    assert.deepEqual([critical, issue], [128, "pki.goog"]);
  });

  it("tells no record, no name and a failure apart", async () => {
    sim.dns.set("loop.example.net", "CNAME", "loop.example.net");
    sim.dns.servfail("example.org");
    await assert.rejects(resolver.resolve4("example.com"), { code: "ENODATA" });
    await assert.rejects(resolver.resolve4("none.example.com"), { code: "ENOTFOUND" });
    await assert.rejects(resolver.resolve4("a.example.org"), { code: "ESERVFAIL" });
    await assert.rejects(resolver.resolve4("loop.example.net"), { code: "ESERVFAIL" });
  });

  it("hears only the zone that is delegated", async () => {
    const twin = await sim.given.zone("twin", "example.com");
    await change({ additions: [set("www", "A", "203.0.113.2")] }, "twin");
    assert.deepEqual(
      (await resolver.resolveNs("example.com")).sort(),
      nameServers.map((name) => name.slice(0, -1)),
    );
    assert.deepEqual(sim.dns.addresses("www.example.com"), []);
    sim.dns.delegate("example.com", twin.nameServers);
    assert.deepEqual(sim.dns.addresses("www.example.com"), ["203.0.113.2"]);
  });

  it("applies all of a change or none, by Cloud DNS's rules", async () => {
    const www = set("www", "A", "203.0.113.1");
    await change({ additions: [www] });
    await assert.rejects(change({ additions: [set("new", "A", "203.0.113.1"), www] }), { code: 409 });
    assert.deepEqual(sim.dns.addresses("new.example.com"), []);
    await assert.rejects(change({ deletions: [{ ...www, ttl: 1 }] }), { code: 412 });
    await assert.rejects(change({ additions: [set("www", "CNAME", "a.example.net.")] }), /either one CNAME/);
    await assert.rejects(change({ additions: [{ ...www, name: "www.notexample.com." }] }), /Invalid value/);
    await assert.rejects(change({ additions: [set("six", "AAAA", "203.0.113.1")] }), /rrdata\[0\]/);
    await assert.rejects(sim.cloud.call("DELETE", "dns:managedZones/example"), /not empty/);
  });
});
