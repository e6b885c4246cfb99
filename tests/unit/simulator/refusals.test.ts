import assert from "node:assert/strict";
import { generateKeyPairSync } from "node:crypto";
import { liveShop, managed, start } from "./support";

describe("the simulator refuses", () => {
  let sim, pair;
  before(async () => {
    sim = await start();
    await liveShop(sim);
    pair = await sim.authority.issue(["own.example.com"], { key: "ec" });
    await sim.cloud.insert("regions/us-central1/addresses", { name: "regional" });
    await sim.cloud.insert("zones/us-central1-a/instanceGroups", { name: "vms" });
    await sim.cloud.insert("healthChecks", { name: "check", type: "HTTP" });
  });
  after(() => sim.stop());

  const long = `${"a".repeat(60)}.example.com`;
  const keyOf = (type, options, encryption = {}) =>
    generateKeyPairSync(type, options).privateKey.export({ format: "pem", type: "pkcs8", ...encryption });
  const upload = (changes) => () => ({ certificate: pair.certificate, privateKey: pair.privateKey, ...changes() });
  const rule = { target: "global/targetHttpsProxies/shop", portRange: "443" };
  const serverless = { backends: [{ group: "regions/us-central1/networkEndpointGroups/shop" }] };
  const service = "global/backendServices/shop";
  const routed = (...pathRules) => ({
    defaultService: service,
    pathMatchers: [{ name: "m", defaultService: service, pathRules }],
  });

  const CASES = [
    ["a bad name", "addresses", { name: "Shop" }, /Must be a match of regex/],
    ["a taken name", "addresses", { name: "shop" }, /already exists/],
    ["a wildcard", "sslCertificates", managed("x", "*.example.com"), /Wildcard domains not supported/],
    ["an IP address as a domain", "sslCertificates", managed("x", "136.81.186.158"), /Invalid domain name/],
    ["no domain", "sslCertificates", managed("x"), /Required field/],
    ["a long first domain", "sslCertificates", managed("x", long, "a.example.com"), /maximum size 64/],
    [
      "101 domains",
      "sslCertificates",
      managed("x", ...Array.from({ length: 101 }, (_, n) => `h${n}.example.com`)),
      /size 100/,
    ],
    [
      "over 6,300 bytes of domains",
      "sslCertificates",
      managed("x", "a.example.com", ...Array.from({ length: 90 }, (_, n) => `h${n}.${long}`)),
      /size 6300/,
    ],
    [
      "a regional managed certificate",
      "regions/us-central1/sslCertificates",
      managed("x", "a.example.com"),
      /Regional/,
    ],
    [
      "a truncated PEM",
      "sslCertificates",
      upload(() => ({ certificate: pair.certificate.slice(0, -60) })),
      /certificate could not be parsed/,
    ],
    ["a chain of six", "sslCertificates", upload(() => ({ certificate: pair.certificate.repeat(3) })), /too long/],
    [
      "another certificate's key",
      "sslCertificates",
      upload(() => ({ privateKey: keyOf("ec", { namedCurve: "P-256" }) })),
      /do not match/,
    ],
    [
      "a P-384 key",
      "sslCertificates",
      upload(() => ({ privateKey: keyOf("ec", { namedCurve: "P-384" }) })),
      /not supported/,
    ],
    [
      "an encrypted key",
      "sslCertificates",
      upload(() => ({ privateKey: keyOf("ec", { namedCurve: "P-256" }, { cipher: "aes-128-cbc", passphrase: "x" }) })),
      /key could not be parsed/,
    ],
    [
      "a proxy with no certificate",
      "targetHttpsProxies",
      { urlMap: "global/urlMaps/shop" },
      /at least 1 SSL certificate/,
    ],
    [
      "a second rule on one address and port",
      "forwardingRules",
      { ...rule, IPAddress: "shop" },
      /in-use and would result in a conflict/,
    ],
    [
      "both an address and its version",
      "forwardingRules",
      { ...rule, IPAddress: "shop", ipVersion: "IPV4" },
      /Both IP Version/,
    ],
    [
      "a regional address on a global rule",
      "forwardingRules",
      { ...rule, IPAddress: "regions/us-central1/addresses/regional" },
      /Invalid IP address/,
    ],
    ["a range of ports", "forwardingRules", { ...rule, portRange: "80-443" }, /Exactly one port/],
    [
      "a classic backend behind a managed rule",
      "forwardingRules",
      { ...rule, loadBalancingScheme: "EXTERNAL_MANAGED" },
      /scheme/,
    ],
    ["an address of one's choosing", "addresses", { address: "203.0.113.10" }, /not allocated to the project/],
    ["a timeout with Cloud Run", "backendServices", { ...serverless, timeoutSec: 120 }, /Timeout sec is not supported/],
    [
      "a port name with Cloud Run",
      "backendServices",
      { ...serverless, portName: "https" },
      /Port name is not supported/,
    ],
    [
      "a health check with Cloud Run",
      "backendServices",
      { ...serverless, healthChecks: ["global/healthChecks/check"] },
      /cannot have a healthcheck/,
    ],
    [
      "instances without a health check",
      "backendServices",
      { backends: [{ group: "zones/us-central1-a/instanceGroups/vms" }] },
      /At least one health check/,
    ],
    ["IAP with CDN", "backendServices", { enableCDN: true, iap: { enabled: true } }, /IAP and Cloud CDN/],
    ["a bucket that does not exist", "backendBuckets", { bucketName: "nothing" }, /was not found/],
    ["a map with no default", "urlMaps", {}, /Exactly one/],
    ["a star inside a path", "urlMaps", routed({ paths: ["/a*"], service }), /Invalid path pattern/],
    ["one path twice", "urlMaps", routed({ paths: ["/a"], service }, { paths: ["/a"], service }), /Duplicate path/],
    [
      "TLS 1.3 with the modern profile",
      "sslPolicies",
      { profile: "MODERN", minTlsVersion: "TLS_1_3" },
      /not supported/,
    ],
  ];
  for (const [what, collection, body, message] of CASES) {
    it(what, () =>
      assert.rejects(
        sim.cloud.insert(collection, { name: "x", ...(typeof body === "function" ? body() : body) }),
        message,
      ),
    );
  }

  it("a redirect to HTTPS behind an HTTPS proxy", async () => {
    const redirecting = routed({ paths: ["/a"], urlRedirect: { httpsRedirect: true } });
    await assert.rejects(sim.cloud.patch("urlMaps", "shop", redirecting), /httpsRedirect is not permitted/);
    const { selfLink: urlMap } = await sim.cloud.insert("urlMaps", { name: "redirecting", ...redirecting });
    await assert.rejects(sim.cloud.patch("targetHttpsProxies", "shop", { urlMap }), /httpsRedirect is not permitted/);
  });

  it("to show an uploaded key", async () => {
    const stored = await sim.cloud.insert("sslCertificates", { name: "own", ...upload(() => ({}))() });
    assert.equal(stored.selfManaged.certificate, pair.certificate);
    assert.doesNotMatch(JSON.stringify(sim.cloud.list("sslCertificates")), /PRIVATE KEY/);
  });
});
