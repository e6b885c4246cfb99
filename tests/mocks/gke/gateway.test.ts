import assert from "node:assert/strict";
import { ManagedCertificate } from "../../../src";
import { GkeManagedCertificate } from "../../../src/gke";
import { declare } from "../../support/mocks";
import { gateway, SHOP, WWW } from "./programs";

const OPTION = "networking.gke.io/pre-shared-certs";
const everything = [{ path: { type: "PathPrefix", value: "/" } }];
const toWeb = { matches: everything, backendRefs: [{ name: "web", port: 80 }] };

describe("GkeGateway", () => {
  it("names its certificate in the listener, and routes, redirects and sets the TLS policy by the Gateway's name", async () => {
    const mocks = await declare(() => gateway());
    const { metadata, spec } = mocks.one("Gateway").inputs;
    const options = { [OPTION]: mocks.one("ManagedCertificate").outputs.name };

    assert.deepEqual(spec, {
      gatewayClassName: "gke-l7-global-external-managed",
      addresses: [{ type: "NamedAddress", value: mocks.one("GlobalAddress").outputs.name }],
      listeners: [
        { name: "https", protocol: "HTTPS", port: 443, tls: { mode: "Terminate", options } },
        { name: "http", protocol: "HTTP", port: 80 },
      ],
    });
    assert.deepEqual(mocks.one("HTTPRoute", "shop-route").inputs.spec, {
      parentRefs: [{ name: metadata.name, sectionName: "https" }],
      rules: [toWeb],
    });
    assert.deepEqual(mocks.one("HTTPRoute", "shop-redirect").inputs.spec, {
      parentRefs: [{ name: metadata.name, sectionName: "http" }],
      rules: [{ filters: [{ type: "RequestRedirect", requestRedirect: { scheme: "https", statusCode: 301 } }] }],
    });
    assert.deepEqual(mocks.one("GCPGatewayPolicy").inputs.spec, {
      default: { sslPolicy: mocks.one("SSLPolicy").outputs.name },
      targetRef: { group: "gateway.networking.k8s.io", kind: "Gateway", name: metadata.name },
    });
    assert.ok(mocks.dependsOn(mocks.one("Gateway"), mocks.one("SSLPolicy")));
    assert.equal(await mocks.valueOf(mocks.result.url), `https://${SHOP}`);
  });

  it("names GKE's own certificate by its Compute name, as the object's name does not work here", async () => {
    const mocks = await declare(() => {
      const own = new GkeManagedCertificate("own", { name: "own-cert", domains: [WWW] });
      gateway({ certificates: [own, new ManagedCertificate("a", { name: "a", domains: [SHOP] })] });
      return own.certificateName;
    });
    const [https] = mocks.one("Gateway").inputs.spec.listeners;
    assert.equal(https.tls.options[OPTION], `a,${await mocks.valueOf(mocks.result)}`);
  });

  it("serves a wildcard from a certificate map, with no TLS settings on the listener", async () => {
    const args = { domains: ["*.example.com"], validation: "dns", dns: { zone: "example-com" } };
    const mocks = await declare(() => gateway(args));
    const { metadata, spec } = mocks.one("Gateway").inputs;
    assert.equal(metadata.annotations["networking.gke.io/certmap"], mocks.one("CertificateMap").outputs.name);
    assert.deepEqual(spec.listeners[0], { name: "https", protocol: "HTTPS", port: 443 });
    assert.deepEqual(
      mocks.result.validationRecords.map(({ type }) => type),
      ["CNAME"],
    );
  });

  it("serves or closes port 80", async () => {
    const listenersOf = async (http) => {
      const mocks = await declare(() => gateway({ http }));
      return [
        mocks.one("Gateway").inputs.spec.listeners.map(({ name }) => name),
        mocks.one("HTTPRoute").inputs.spec.parentRefs.map(({ sectionName }) => sectionName),
      ].join(" ");
    };
    assert.equal(await listenersOf("serve"), "https,http https,http");
    assert.equal(await listenersOf("off"), "https https");
  });

  it("has an address and records for IPv6", async () => {
    const mocks = await declare(() => gateway({ ipv6: true }));
    assert.equal(mocks.one("Gateway").inputs.spec.addresses.length, 2);
    const { dnsRecords, ipAddress, ipv6Address } = mocks.result;
    assert.deepEqual(
      await mocks.valueOf(dnsRecords.map(({ value }) => value)),
      await mocks.valueOf([ipAddress, ipv6Address]),
    );
  });

  it("gives each host an HTTPRoute with all its paths and the default backend", async () => {
    const routes = [
      { path: "/api/*", backend: { service: "api", port: 8080 }, rewrite: { prefix: "/" } },
      { host: SHOP, path: "/old", redirect: { path: "/new", status: 302 } },
      { host: WWW, redirect: { host: SHOP } },
    ];
    const mocks = await declare(() => gateway({ domains: [WWW, SHOP], routes }));
    const specOf = (role) => mocks.one("HTTPRoute", `shop-${role}`).inputs.spec;
    const toApi = {
      matches: [{ path: { type: "PathPrefix", value: "/api" } }],
      filters: [{ type: "URLRewrite", urlRewrite: { path: { type: "ReplacePrefixMatch", replacePrefixMatch: "/" } } }],
      backendRefs: [{ name: "api", port: 8080 }],
    };
    const redirect = (requestRedirect) => [{ type: "RequestRedirect", requestRedirect }];

    assert.deepEqual(specOf("route").rules, [toWeb, toApi]);
    assert.deepEqual(specOf(`route-${SHOP}`).hostnames, [SHOP]);
    assert.deepEqual(specOf(`route-${SHOP}`).rules, [
      toWeb,
      toApi,
      {
        matches: [{ path: { type: "Exact", value: "/old" } }],
        filters: redirect({ path: { type: "ReplaceFullPath", replaceFullPath: "/new" }, statusCode: 302 }),
      },
    ]);
    assert.deepEqual(specOf(`route-${WWW}`).rules, [
      { matches: everything, filters: redirect({ hostname: SHOP, statusCode: 301 }) },
    ]);
    assert.equal(await mocks.valueOf(mocks.result.url), `https://${SHOP}`);
  });

  it("splits a host's rules at the 16 that one HTTPRoute takes", async () => {
    const path = Array.from({ length: 20 }, (_, index) => `/page-${index}`);
    const mocks = await declare(() =>
      gateway({ http: "off", routes: [{ path, backend: { service: "b", port: 80 } }] }),
    );
    const sizes = ["shop-route", "shop-route-2"].map((name) => mocks.one("HTTPRoute", name).inputs.spec.rules.length);
    assert.deepEqual(sizes, [16, 5]);
  });
});
