import assert from "node:assert/strict";
import * as gcp from "@pulumi/gcp";
import * as pulumi from "@pulumi/pulumi";
import { DnsValidatedCertificate, HttpsLoadBalancer, ManagedCertificate } from "../../src";
import { declare, refusalOf } from "../support/mocks";

const GLOBAL = "projects/test-project/locations/global";
const SERVICE = "//certificatemanager.googleapis.com/";
const backend = { cloudRun: { name: "web", location: "us-central1" } };
const site = (args) => new HttpsLoadBalancer("site", { backend, ...args });
const byDns = (args = {}) => site({ domains: ["example.com", "*.example.com"], validation: "dns", ...args });
const certificateFor = (...domains) => new DnsValidatedCertificate(domains[0], { domains });
const entriesOf = ({ all }) =>
  Object.fromEntries(
    all("CertificateMapEntry").map(({ inputs }) => [inputs.hostname ?? inputs.matcher, inputs.certificates]),
  );

describe("HttpsLoadBalancer on a certificate map", function () {
  this.timeout(300_000);

  it("puts a wildcard certificate in a map, never on the proxy itself", async () => {
    const mocks = await declare(() => site({ certificates: [certificateFor("example.com", "*.example.com")] }));
    const ids = [mocks.one("Certificate").id];
    assert.deepEqual(entriesOf(mocks), { "example.com": ids, "*.example.com": ids, PRIMARY: ids });
    const { certificateMap, sslCertificates } = mocks.one("TargetHttpsProxy").inputs;
    assert.deepEqual([certificateMap, sslCertificates], [SERVICE + mocks.one("CertificateMap").id, undefined]);
    assert.equal(await mocks.valueOf(mocks.result.url), "https://example.com");
    assert.equal(mocks.result.validationRecords.length, 1);
  });

  it("goes from the validation record to the A record in an order that a live site survives", async () => {
    const { one, dependsOn } = await declare(() => byDns({ dns: { zone: "z", overwrite: true }, wait: false }));
    const order = [
      one("RecordSet", "site-dns-example.com-validation"),
      one("ActiveDnsCertificate"),
      one("CertificateMapEntry", "site-entry-*.example.com"),
      one("CertificateMapGuard"),
      one("CertificateMapGate"),
      one("TargetHttpsProxy"),
      one("ServedCertificateMap"),
      one("RecordSet", "site-example.com-a"),
    ];
    order.slice(1).forEach((later, index) => assert.ok(dependsOn(later, order[index]), later.name));
  });

  it("shows every child in a first preview", async () => {
    const program = () => byDns({ dns: { zone: "z" }, ipv6: true });
    const urns = async (preview) => (await declare(program, { preview })).resources.map(({ urn }) => urn).sort();
    assert.deepEqual(await urns(true), await urns(false));
  });

  it("takes more than 15 certificates", async () => {
    const hosts = Array.from({ length: 16 }, (_, n) => `shop${n}.example.com`);
    const mocks = await declare(() => site({ certificates: hosts.map((host) => certificateFor(host)) }));
    const entries = entriesOf(mocks);
    for (const host of hosts) assert.deepEqual(entries[host], [mocks.one("Certificate", `${host}-certificate`).id]);
  });

  it("keeps a certificate with 100 domains within Google's 100 entries", async () => {
    const domains = Array.from({ length: 50 }, (_, n) => [`h${n}.example.com`, `*.h${n}.example.com`]).flat();
    assert.equal((await declare(() => byDns({ domains }))).all("CertificateMapEntry").length, 100);
  });

  for (const prefix of [
    "",
    `${GLOBAL}/certificateMaps/`,
    `${SERVICE}${GLOBAL}/certificateMaps/`,
    `https:${SERVICE}v1/${GLOBAL}/certificateMaps/`,
  ]) {
    it(`uses the existing map ${prefix}shared without owning it`, async () => {
      const { one, resources } = await declare(() =>
        site({ certificateMap: `${prefix}shared`, domains: ["Example.com"] }),
      );
      assert.equal(one("TargetHttpsProxy").inputs.certificateMap, `${SERVICE}${GLOBAL}/certificateMaps/shared`);
      assert.deepEqual(one("CertificateMapGate").outputs.hosts, ["example.com"]);
      assert.deepEqual(
        resources.filter(({ type }) => type.startsWith("gcp:certificatemanager")),
        [],
      );
    });
  }

  it("uses existing certificates without owning them", async () => {
    const certificates = [
      { certificate: "shop", domains: ["Shop.example.com."] },
      `${SERVICE}${GLOBAL}/certificates/rest`,
    ];
    const mocks = await declare(() => site({ certificates }));
    assert.deepEqual(entriesOf(mocks), {
      "shop.example.com": [`${GLOBAL}/certificates/shop`],
      PRIMARY: [`${GLOBAL}/certificates/rest`],
    });
    assert.deepEqual(mocks.all("Certificate"), []);
  });

  it("does not hold the A record back for someone else's certificate, which may need it", async () => {
    const { one, dependsOn } = await declare(() => {
      const domains = ["shop.example.com"];
      const certificate = new gcp.certificatemanager.Certificate("theirs", { managed: { domains } });
      site({ certificates: [{ certificate, domains }], dns: { zone: "z" } });
    });
    assert.ok(!dependsOn(one("RecordSet"), one("ServedCertificateMap")));
  });

  it("plays a stuck certificate that does not wait by itself", async () => {
    const program = () =>
      site({ certificates: [new DnsValidatedCertificate("c", { domains: ["a.example.com"], wait: false })] });
    assert.match(
      await refusalOf(program, { preview: false, certificates: "stuck" }),
      /ServedCertificateMap.*Timed out/,
    );
  });

  it("lets transform reach every child", async () => {
    const kinds = [
      "dnsCertificate",
      "dnsAuthorization",
      "managerCertificate",
      "issuance",
      "issuanceWait",
      "dnsRecord",
      "dnsGuard",
    ];
    kinds.push("authorizationGuard", "certificateMap", "mapEntry", "entryHandover", "mapGuard", "mapGate", "mapWait");
    const mark = (_args, opts) => void (opts.ignoreChanges = ["marked"]);
    const transform = Object.fromEntries(kinds.map((kind) => [kind, mark]));
    const { resources } = await declare(() => byDns({ dns: { zone: "z" }, transform }));
    const missed = resources.filter(
      ({ type, options }) =>
        !/compute|FreshName|HttpsLoadBalancer/.test(type) && !options.ignoreChanges.includes("marked"),
    );
    assert.deepEqual(
      missed.map(({ name }) => name),
      [],
    );
  });

  it("keeps the gate before a proxy that has no map, to see a move in either direction", async () => {
    const classic = await declare(() => site({ domains: ["example.com"] }));
    assert.ok(classic.dependsOn(classic.one("TargetHttpsProxy"), classic.one("CertificateMapGate")));
    assert.equal(classic.one("CertificateMapGate").urn, (await declare(byDns)).one("CertificateMapGate").urn);
  });

  it("does not hold the domains beside an existing map to one certificate's limits, in an output either", async () => {
    const hosts = (length) => Array.from({ length }, (_, index) => `h${index}.example.com`);
    const withMap = (count) => () => site({ certificateMap: "shared", domains: pulumi.output(hosts(count)) });
    for (const count of [0, 1500]) assert.equal((await declare(withMap(count))).all("TargetHttpsProxy").length, 1);
    assert.match(await refusalOf(withMap(1501)), /domains has 1501 entries. Pass at most 1500/);
  });

  const refusals = {
    "a wildcard without DNS validation": [() => ({ domains: ["*.example.com"] }), /wildcard.*validation: "dns"/],
    "another validation": [() => ({ domains: ["example.com"], validation: "DNS" }), /validation is "DNS".*"dns"/],
    "a validation that is an output": [
      () => ({ domains: ["a.example.com"], validation: pulumi.output("dns") }),
      /validation is an output/,
    ],
    "domains that are an output": [
      () => ({ domains: pulumi.output(["a.example.com"]), validation: "dns" }),
      /domains holds an output/,
    ],
    "both kinds of certificate": [
      () => ({
        certificates: [certificateFor("a.example.com"), new ManagedCertificate("b", { domains: ["b.example.com"] })],
      }),
      /certificates\[1\] is a Compute certificate/,
    ],
    "two authorizations for one domain": [
      () => ({ certificates: [certificateFor("example.com"), certificateFor("*.example.com")] }),
      /each make a DNS authorization for example.com.*first.authorizations/,
    ],
    "a map beside certificates": [
      () => ({ certificateMap: "m", certificates: ["c"] }),
      /Both certificateMap and certificates/,
    ],
    "a map with the other validation": [
      () => ({ certificateMap: "m", validation: "load-balancer" }),
      /Leave validation out/,
    ],
    "a certificate as a map": [() => ({ certificateMap: `${GLOBAL}/certificates/c` }), /is not a certificate map/],
    "a regional certificate": [
      () => ({ certificates: ["projects/test-project/locations/us-east1/certificates/c"] }),
      /is regional/,
    ],
    "another project's map": [
      () => ({ certificateMap: "projects/other/locations/global/certificateMaps/m" }),
      /certificateMap is .*another project/,
    ],
    "another project's certificate": [
      () => ({ certificates: [new DnsValidatedCertificate("c", { domains: ["a.example.com"], project: "other" })] }),
      /certificates\[0\] is in project "other"/,
    ],
    "two certificates without domains": [
      () => ({ certificates: ["a", "b"], validation: "dns" }),
      /\{ certificate, domains/,
    ],
    "five certificates for a host": [
      () => ({ certificates: [..."abcde"].map((certificate) => ({ certificate, domains: ["a.example.com"] })) }),
      /a.example.com is on more than 4/,
    ],
  };
  for (const [what, [args, message]] of Object.entries(refusals)) {
    it(`refuses ${what} in preview`, async () => assert.match(await refusalOf(() => site(args())), message));
  }
});
