import assert from "node:assert/strict";
import {
  attachMap,
  cloudDnsRecord,
  frontEnd,
  link,
  managedCertificate,
  plainIngress,
  setCertificates,
} from "../../support/arrange";
import { doctorJson } from "../../support/doctor";
import { useSimulator } from "../../support/stack";

const WWW = "www.example.com";
const ELSEWHERE = "198.51.100.7";

/** Each case spoils, or merely varies, a right setup: the certificate "web" for WWW on the site "web". */
describe("diagnosis of a pending certificate", function () {
  const world = useSimulator(this, { delays: { validation: 10, retry: 10, overlap: 10, issue: 10 } });
  const managed = () => world.sim.cloud.get("sslCertificates", "web").managed;
  const arrange = async (change) => {
    const { sim } = world;
    sim.certificates.hold();
    const { address } = await sim.given.site("web", { domains: [WWW] });
    await change({ sim, dns: sim.dns, cloud: sim.cloud, address });
  };
  const alias = (dns, name, target) => {
    dns.remove(name);
    dns.set(name, "CNAME", target);
  };
  const replaceOnProxy = async (sim) => {
    await managedCertificate(sim, "other", ["other.example.org"]);
    await setCertificates(sim, "web", ["other"]);
  };
  const caa =
    (name, ...records) =>
    ({ dns }) =>
      dns.set(name, "CAA", records);

  const causes = {
    "on no proxy": ["NOT_ATTACHED", /--ssl-certificates=other,web /, ({ sim }) => replaceOnProxy(sim)],
    "on no proxy, with no DNS to blame": [
      "NOT_ATTACHED",
      /HttpsLoadBalancer/,
      async ({ sim, dns }) => {
        await replaceOnProxy(sim);
        dns.remove(WWW);
      },
    ],
    "meant for a GKE Ingress": [
      "NOT_ATTACHED",
      /Ingress shop\/front[^]*managed-certificates[^]*annotate ingress front --namespace shop --overwrite \S+pre-shared-cert=web\n/,
      async ({ sim, dns }) => {
        await replaceOnProxy(sim);
        dns.set(WWW, "A", await plainIngress(sim, "shop/front"));
      },
    ],
    "no forwarding rule": [
      "NO_PORT_443",
      /has no forwarding rule/,
      ({ cloud }) => cloud.delete("forwardingRules", "web"),
    ],
    "a rule on another port": [
      "NO_PORT_443",
      /port 8443[^]*--ports 443 --target-https-proxy=web --load-balancing-scheme=EXTERNAL --address=/,
      async ({ sim, dns, cloud }) => {
        await cloud.delete("forwardingRules", "web");
        dns.set(WWW, "A", await frontEnd(sim, "odd", { port: 8443 }));
      },
    ],
    "port 443 on IPv4 alone": [
      "NO_PORT_443",
      /port 8443/,
      async ({ sim, dns }) => dns.set(WWW, "AAAA", await frontEnd(sim, "six", { port: 8443, ipVersion: "IPV6" })),
    ],
    "a certificate map": [
      "OVERRIDDEN_BY_MAP",
      /map sites [^]*--clear-certificate-map/,
      ({ sim }) => attachMap(sim, "sites"),
    ],
    "a second load balancer without it": [
      "NOT_ON_EVERY_LOAD_BALANCER",
      /update second --ssl-certificates=second,web /,
      async ({ sim, dns, address }) => {
        const second = await sim.given.site("second", { domains: ["other.example.org"] });
        dns.set(WWW, "A", [address, second.address]);
      },
    ],
    "no record": ["DNS_MISSING", /www\.example\.com\. 300 IN A \d[^]*dependsOn/, ({ dns }) => dns.remove(WWW)],
    "no record in the Cloud DNS zone": [
      "DNS_MISSING",
      /record-sets create www\.example\.com\. --type A --zone main .*--rrdatas \d/,
      async ({ sim, dns }) => {
        dns.remove(WWW);
        await sim.given.zone("main", "example.com");
      },
    ],
    "a record that points elsewhere": [
      "DNS_POINTS_ELSEWHERE",
      /resolves to 198\.51\.100\.7, but the load balancer is at \d/,
      ({ dns }) => dns.set(WWW, "A", ELSEWHERE),
    ],
    "a record that points at another load balancer": [
      "DNS_POINTS_ELSEWHERE",
      /leads to the proxy second/,
      async ({ sim, dns }) =>
        dns.set(WWW, "A", (await sim.given.site("second", { domains: ["other.example.org"] })).address),
    ],
    "records that point only partly here": [
      "DNS_POINTS_ELSEWHERE",
      /stray record for 198\.51\.100\.7 /,
      ({ dns, address }) => dns.set(WWW, "A", [address, ELSEWHERE]),
    ],
    "a stray AAAA": [
      "DNS_POINTS_ELSEWHERE",
      /stray AAAA record for 2001:db8::99 /,
      ({ dns }) => dns.set(WWW, "AAAA", "2001:db8::99"),
    ],
    "a stray AAAA in Cloud DNS": [
      "DNS_POINTS_ELSEWHERE",
      /record-sets delete www\.example\.com\. --type AAAA/,
      async ({ sim, dns, address }) => {
        dns.remove(WWW);
        await sim.given.zone("main", "example.com");
        await cloudDnsRecord(sim, "main", WWW, "A", address);
        await cloudDnsRecord(sim, "main", WWW, "AAAA", "2001:db8::99");
      },
    ],
    "a CNAME that dangles": [
      "DNS_CNAME_DANGLING",
      /www\.example\.com -> gone\.example\.net ends/,
      ({ dns }) => alias(dns, WWW, "gone.example.net"),
    ],
    "a CNAME that loops": [
      "DNS_CNAME_LOOP",
      /-> a\.example\.net -> www\.example\.com never/,
      ({ dns }) => {
        alias(dns, WWW, "a.example.net");
        alias(dns, "a.example.net", WWW);
      },
    ],
    "Cloudflare's proxy": [
      "DNS_PROXIED",
      /104\.16\.1\.1, which is Cloudflare's[^]*validation: "dns"/,
      ({ dns }) => dns.set(WWW, "A", "104.16.1.1"),
    ],
    "a CDN known by its name": [
      "DNS_PROXIED",
      /CloudFront/,
      ({ dns }) => {
        alias(dns, WWW, "d111.cloudfront.net");
        dns.set("d111.cloudfront.net", "A", ELSEWHERE);
      },
    ],
    "a private address": [
      "DNS_PRIVATE_ADDRESS",
      /private address 10\.0\.0\.5/,
      ({ dns }) => dns.set(WWW, "A", "10.0.0.5"),
    ],
    "a doubled name": [
      "DNS_DOUBLED_NAME",
      /www\.example\.com\.example\.com[^]*as "www"/,
      ({ dns, address }) => {
        dns.remove(WWW);
        dns.set(`${WWW}.example.com`, "A", address);
      },
    ],
    "a wildcard that only looks like a doubled name": [
      "DNS_POINTS_ELSEWHERE",
      /198\.51/,
      ({ dns, address }) => {
        dns.set(WWW, "A", ELSEWHERE);
        dns.set("*.example.com", "A", address);
      },
    ],
    "a zone that the registrar does not name": [
      "DNS_ZONE_NOT_DELEGATED",
      /asks ns1\.host\.example[^]*example\.com\. IN NS ns-cloud-/,
      async ({ sim, dns, address }) => {
        dns.remove(WWW);
        dns.delegate("example.com", ["ns1.host.example"]);
        await sim.given.zone("main", "example.com");
        await cloudDnsRecord(sim, "main", WWW, "A", address);
      },
    ],
    "a second zone for the same domain": [
      "DNS_ZONE_NOT_DELEGATED",
      /zone copy,[^]*record-sets create .* --zone main/,
      async ({ sim, dns, address }) => {
        dns.remove(WWW);
        await sim.given.zone("main", "example.com");
        await sim.given.zone("copy", "example.com");
        await cloudDnsRecord(sim, "copy", WWW, "A", address);
      },
    ],
    "broken DNSSEC": ["DNS_SERVFAIL", /dig \+cd www\.example\.com A/, ({ dns }) => dns.servfail("example.com")],
    "SERVFAIL for CAA alone": [
      "DNS_SERVFAIL",
      /dig \+cd www\.example\.com CAA/,
      ({ dns }) => dns.servfail("example.com", "CAA"),
    ],
    "CAA at the parent": [
      "CAA_FORBIDS",
      /example\.com\. 300 IN CAA 0 issue "pki\.goog"\n.*"letsencrypt\.org"/,
      caa("example.com", '0 issue "digicert.com"'),
    ],
    "CAA that allows nobody": ["CAA_FORBIDS", /issue ";"/, caa(WWW, '0 issue ";"')],
    "CAA that allows wildcards alone": ["CAA_FORBIDS", /issue "pki/, caa(WWW, '0 issue ";"', '0 issuewild "pki.goog"')],
    "CAA for a lookalike": ["CAA_FORBIDS", /pki\.goog\.example/, caa(WWW, '0 issue "pki.goog.example"')],
    "CAA behind a CNAME": [
      "CAA_FORBIDS",
      /at its target/,
      ({ dns, address }) => {
        alias(dns, WWW, "lb.example.net");
        dns.set("lb.example.net", "A", address);
        dns.set("lb.example.net", "CAA", '0 issue "digicert.com"');
      },
    ],
    "a critical CAA tag": [
      "CAA_FORBIDS",
      /unknown tag "future"/,
      caa("example.com", '0 issue "pki.goog"', '128 future "x"'),
    ],
  };

  for (const [title, [code, wording, change]] of Object.entries(causes)) {
    it(`names ${code}, and nothing else, for: ${title}`, async () => {
      const { sim } = world;
      await arrange(change);
      sim.certificates.release();
      await sim.until(() => managed().domainStatus?.[WWW]?.startsWith("FAILED"));

      const { status, faults, findingsOf } = await doctorJson(["web"], sim.env);
      // With `caaFailureIsRetried` flipped, Google has also given up.
      const ended = sim.assumptions.caaFailureIsRetried || !/CAA/.test(title) ? [] : ["FAILED_PERMANENTLY"];
      assert.deepEqual([status, faults.web], [1, [...ended, code]]);
      assert.match(
        findingsOf("web")
          .map(({ message, fix }) => `${message}\n${fix}`)
          .join(),
        wording,
      );
      assert.deepEqual(
        sim.calls.filter(({ write }) => write),
        [],
      );
    });
  }

  const BOTH = ['0 issue "pki.goog"', '0 issue "letsencrypt.org"'];
  const healthy = {
    "the plain setup": () => {},
    "a CNAME chain": ({ dns, address }) => {
      alias(dns, WWW, "a.example.net");
      alias(dns, "a.example.net", "lb.example.net");
      dns.set("lb.example.net", "A", address);
    },
    "a wildcard record": ({ dns, address }) => {
      dns.remove(WWW);
      dns.set("*.example.com", "A", address);
    },
    "dual stack": async ({ sim, dns }) => dns.set(WWW, "AAAA", await frontEnd(sim, "six", { ipVersion: "IPV6" })),
    "an IPv6 rule that DNS does not use": ({ sim }) => frontEnd(sim, "six", { ipVersion: "IPV6" }),
    "two load balancers that both hold it": async ({ sim, dns, address }) =>
      dns.set(WWW, "A", [address, (await sim.given.site("second", { certificates: ["web"] })).address]),
    "a second holder with a map, that DNS does not use": async ({ sim }) => {
      await sim.given.site("second", { certificates: ["web"] });
      await attachMap(sim, "sites", "second");
    },
    "an SSL proxy": async ({ sim, dns, cloud }) => {
      await replaceOnProxy(sim);
      await cloud.insert("backendServices", { name: "tcp", protocol: "TCP" });
      await cloud.insert("targetSslProxies", {
        name: "tcp",
        service: link("backendServices", "tcp"),
        sslCertificates: [link("sslCertificates", "web")],
      });
      dns.set(WWW, "A", await frontEnd(sim, "tcp", { target: link("targetSslProxies", "tcp") }));
    },
    "a spare zone that nobody asks": async ({ sim, dns }) => {
      dns.delegate("example.com", ["ns1.host.example"]);
      await sim.given.zone("spare", "example.com");
      await cloudDnsRecord(sim, "spare", WWW, "A", ELSEWHERE);
    },
    "CAA for both CAs and another": caa("example.com", ...BOTH, '0 issue "digicert.com"', '0 issue ";"'),
    "CAA with parameters, case and spaces": caa(
      WWW,
      '0 ISSUE " PKI.goog ; cansignhttpexchanges=yes"',
      '128 issue "letsencrypt.org; validationmethods=tls-alpn-01,http-01"',
    ),
    "CAA that limits wildcards alone": caa(
      "example.com",
      '0 issuewild ";"',
      '0 iodef "mailto:a@example.com"',
      '0 future "x"',
    ),
    "CAA that overrides a strict parent": ({ dns }) => {
      dns.set("example.com", "CAA", '0 issue "digicert.com"');
      dns.set(WWW, "CAA", BOTH);
    },
    "strict CAA above a CNAME's target": ({ dns, address }) => {
      alias(dns, WWW, "lb.example.net");
      dns.set("lb.example.net", "A", address);
      dns.set("example.net", "CAA", '0 issue "digicert.com"');
    },
    "a twin that is merely slow": async ({ sim }) => {
      await managedCertificate(sim, "twin", [WWW]);
      await setCertificates(sim, "web", ["web", "twin"]);
      sim.certificates.setStatus("twin", "PROVISIONING", "FAILED_NOT_VISIBLE");
    },
  };

  for (const [title, change] of Object.entries(healthy)) {
    it(`raises no alarm, before or after issuance, for: ${title}`, async () => {
      const { sim } = world;
      const look = async () => {
        const { status, findingsOf } = await doctorJson(["web", "--strict"], sim.env);
        return [status, findingsOf("web").map(({ code }) => code)];
      };
      await arrange(change);
      sim.certificates.setStatus("web", "PROVISIONING", "FAILED_NOT_VISIBLE");
      assert.deepEqual(await look(), [0, ["WAITING"]]);

      sim.certificates.release();
      await sim.until(() => managed().status === "ACTIVE");
      assert.deepEqual(await look(), [0, []]);
    });
  }

  it("takes a right record in the delegated zone for slowness, whatever a cache says", async () => {
    await arrange(async ({ sim, dns, address }) => {
      await sim.given.zone("main", "example.com");
      await cloudDnsRecord(sim, "main", WWW, "A", address);
      dns.set(WWW, "A", ELSEWHERE);
    });
    const { status, findingsOf } = await doctorJson(["--strict"], world.sim.env);
    assert.deepEqual([status, findingsOf("web").map(({ code }) => code)], [0, ["DNS_PROPAGATING"]]);
  });

  it("knows that an IPv6 rule takes its whole /64", async () => {
    await arrange(async ({ sim, dns }) =>
      dns.set(WWW, "AAAA", `${await frontEnd(sim, "six", { ipVersion: "IPV6" })}1`),
    );
    assert.match(world.sim.dns.addresses(WWW)[1], /::1$/);
    assert.deepEqual((await doctorJson([], world.sim.env)).faults, { web: [] });
  });

  it("believes Google over this machine about a domain that it has validated", async () => {
    await arrange(({ dns }) => dns.set(WWW, "A", "10.0.0.5"));
    world.sim.certificates.setStatus("web", "PROVISIONING", "ACTIVE");
    assert.deepEqual((await doctorJson([], world.sim.env)).faults, { web: [] });
  });

  const restrictions = [
    ["CAA_RESTRICTS", /do not let pki\.goog issue/, '0 issue "letsencrypt.org"'],
    ["CAA_RESTRICTS", /do not let letsencrypt\.org issue/, '0 issue "pki.goog"'],
    ["CAA_RESTRICTS", /pki\.goog or letsencrypt\.org/, '0 issue "pki.goog; accounturi=https://dv.example/1"'],
    ["CAA_FORBIDS", /dns-01/, '0 issue "pki.goog; validationmethods=dns-01"'],
    ["CAA_FORBIDS", /nonsense/, '0 issue "pki.goog; nonsense"'],
  ];
  for (const [code, message, record] of restrictions) {
    it(`names ${code} for CAA ${record}`, async () => {
      await arrange(caa("example.com", record));
      const { status, faults, findingsOf } = await doctorJson([], world.sim.env);
      assert.deepEqual([status, faults.web], [code === "CAA_FORBIDS" ? 1 : 0, [code]]);
      assert.match(findingsOf("web")[0].message, message);
    });
  }

  it("gives one CAA finding for many domains, and asks for Let's Encrypt for an international one", async () => {
    const { sim } = world;
    sim.certificates.hold();
    await sim.given.site("web", { domains: ["a.example.com", "b.example.com", "xn--bcher-kva.example.org"] });
    sim.dns.set("example.com", "CAA", '0 issue "digicert.com"');
    sim.dns.set("example.org", "CAA", '0 issue "pki.goog"');
    const { findingsOf } = await doctorJson([], sim.env);
    assert.deepEqual(
      findingsOf("web").map(({ code, domain }) => `${code} ${domain}`),
      ["CAA_FORBIDS a.example.com", "CAA_FORBIDS xn--bcher-kva.example.org"],
    );
    assert.match(findingsOf("web")[0].message, /The same holds for b\.example\.com\.$/);
  });
});
