import assert from "node:assert/strict";
import { setTimeout } from "node:timers/promises";
import { attach, eachWithSimulator, HOUR, liveShop, managed, servedTo, statusOf } from "./support";

const SHOP = "shop.example.com";

describe("issuance in the simulator", () => {
  let sim;
  eachWithSimulator((started) => (sim = started));
  const firstVerdict = (name, domain = SHOP) =>
    sim.until(
      () => statusOf(sim, name).domainStatus[domain] !== "PROVISIONING" && statusOf(sim, name).domainStatus[domain],
    );
  const active = (name) => sim.until(() => statusOf(sim, name).status === "ACTIVE");
  const caa = (name, ...records) => sim.dns.set(name, "CAA", records);
  const rule = (name, changes) =>
    sim.cloud.insert("forwardingRules", {
      name,
      target: "global/targetHttpsProxies/shop",
      portRange: "443",
      ...changes,
    });

  const SETUPS = {
    FAILED_NOT_VISIBLE: {
      "no record": () => sim.dns.remove(SHOP),
      "a second address elsewhere": (address) => sim.dns.set(SHOP, "A", [address, "203.0.113.9"]),
      "a stray AAAA": () => sim.dns.set(SHOP, "AAAA", "2001:db8::1"),
      SERVFAIL: () => sim.dns.servfail("example.com"),
      "only another port": async () => sim.dns.set(SHOP, "A", (await rule("other", { portRange: "8443" })).IPAddress),
      "no proxy": async () => {
        await sim.cloud.insert("sslCertificates", managed("other", "other.example.com"));
        await attach(sim, "shop", "other");
      },
      "a certificate map": async () => {
        await sim.cloud.call("POST", "certificatemanager:locations/global/certificateMaps?certificateMapId=map");
        const certificateMap = `//certificatemanager.googleapis.com/projects/${sim.project}/locations/global/certificateMaps/map`;
        await sim.cloud.patch("targetHttpsProxies", "shop", { certificateMap });
      },
    },
    FAILED_CAA_FORBIDDEN: {
      "a parent that names another CA": () => caa("example.com", '0 issue "digicert.com"'),
      "an unknown critical tag": () => caa(SHOP, '0 issue "pki.goog"', '128 future "x"'),
    },
    FAILED_CAA_CHECKING: { "a CAA lookup that fails": () => sim.dns.servfail("example.com", "CAA") },
    ACTIVE: {
      "a CNAME to the load balancer": (address) => {
        sim.dns.remove(SHOP);
        sim.dns.set(SHOP, "CNAME", "lb.example.net.");
        sim.dns.set("lb.example.net", "A", address);
      },
      "two address families": async () =>
        sim.dns.set(SHOP, "AAAA", (await rule("six", { ipVersion: "IPV6" })).IPAddress),
      "a closer CAA record that allows one of the CAs": () => {
        caa("example.com", '0 issue ";"');
        caa(SHOP, '0 issue "letsencrypt.org; validationmethods=tls-alpn-01"', '0 issuewild ";"');
      },
    },
  };
  for (const [expected, setups] of Object.entries(SETUPS)) {
    for (const [what, arrange] of Object.entries(setups)) {
      it(`gives ${expected} for ${what}`, async () => {
        sim.certificates.hold();
        await arrange((await sim.given.site("shop", { domains: [SHOP] })).address);
        sim.certificates.release();
        assert.equal(await firstVerdict("shop"), expected);
      });
    }
  }

  it("issues nothing while one domain is invisible, and tries again once it is mended", async () => {
    await sim.cloud.insert("sslCertificates", managed("both", SHOP, "www.example.com"));
    const { address } = await sim.given.site("shop", { certificates: ["both"], domains: [SHOP] });
    await sim.until(() => statusOf(sim, "both").domainStatus[SHOP] === "ACTIVE");
    assert.equal(statusOf(sim, "both").status, "PROVISIONING");
    assert.equal(sim.cloud.get("sslCertificates", "both").expireTime, undefined);

    sim.dns.set("www.example.com", "A", address);
    await active("both");
    assert.deepEqual(sim.cloud.get("sslCertificates", "both").subjectAlternativeNames, [SHOP, "www.example.com"]);
  });

  it("looks again at once when a certificate is attached", async () => {
    await liveShop(sim);
    sim.delays.retry = HOUR;
    await sim.cloud.insert("sslCertificates", managed("next", SHOP));
    assert.equal(await firstVerdict("next"), "FAILED_NOT_VISIBLE");
    await attach(sim, "shop", "shop", "next");
    await active("next");
  });

  it("does not serve an ACTIVE certificate before the delay has passed", async () => {
    sim.delays.serve = HOUR;
    await sim.given.site("shop", { domains: [SHOP] });
    await active("shop");
    assert.equal(await servedTo(sim, `https://${SHOP}/`), "none");
  });

  it("keeps a certificate waiting behind a failed one with the same domain, until that is deleted", async () => {
    await liveShop(sim);
    sim.delays.overlap = HOUR;
    await sim.cloud.insert("sslCertificates", managed("typo", SHOP, "wwww.example.com"));
    await firstVerdict("typo");
    await sim.cloud.insert("sslCertificates", managed("next", SHOP));
    await attach(sim, "shop", "shop", "next");
    await setTimeout(200);
    assert.deepEqual(statusOf(sim, "next").domainStatus, { [SHOP]: "PROVISIONING" });
    await sim.cloud.delete("sslCertificates", "typo");
    await active("next");
  });

  it("gives a waiting certificate its turn between the attempts of a failing one", async () => {
    await liveShop(sim);
    sim.delays.overlap = 100;
    await sim.cloud.insert("sslCertificates", managed("typo", SHOP, "wwww.example.com"));
    await sim.cloud.insert("sslCertificates", managed("next", SHOP));
    await attach(sim, "shop", "shop", "typo", "next");
    await active("next");
  });

  it("recovers from a passing failure, and never from a permanent one", async () => {
    sim.certificates.fail("a.example.com", "PROVISIONING_FAILED", "FAILED_RATE_LIMITED");
    sim.certificates.fail("b");
    for (const name of ["a", "b"]) await sim.given.site(name, { domains: [`${name}.example.com`] });
    assert.equal(await firstVerdict("a", "a.example.com"), "FAILED_RATE_LIMITED");
    await firstVerdict("b", "b.example.com");
    sim.certificates.release();
    await active("a");
    await setTimeout(200);
    assert.equal(statusOf(sim, "b").status, "PROVISIONING_FAILED_PERMANENTLY");
  });

  it("goes on serving a certificate whose renewal has failed", async () => {
    await liveShop(sim);
    sim.certificates.setStatus("shop", "RENEWAL_FAILED", "FAILED_NOT_VISIBLE");
    assert.equal(statusOf(sim, "shop").status, "RENEWAL_FAILED");
    assert.equal((await sim.fetch(`https://${SHOP}/`)).status, 200);
  });
});
