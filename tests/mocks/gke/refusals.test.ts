import assert from "node:assert/strict";
import * as gcp from "@pulumi/gcp";
import * as k8s from "@pulumi/kubernetes";
import * as pulumi from "@pulumi/pulumi";
import { DnsValidatedCertificate } from "../../../src";
import { GkeManagedCertificate } from "../../../src/gke";
import { declare, refusalOf } from "../../support/mocks";
import { backend, gateway, ingress, MANAGED, service, SHOP } from "./programs";

const names = (count) => Array.from({ length: count }, (_, index) => `c${index}`);
const own = (args = {}) => new GkeManagedCertificate("own", { domains: [SHOP], ...args });

function refuses(component, cases) {
  for (const [title, [args, expected]] of Object.entries(cases)) {
    it(title, async () => {
      const message = await refusalOf(() => component(typeof args === "function" ? args() : args));
      assert.match(message, /^(Gke\w+|CertificateHandover) "(shop|own)/);
      assert.match(message, expected);
    });
  }
}

const eitherComponent = {
  "16 certificates": [{ certificates: names(16) }, /certificates has 16 entries.*at most 15.*certificate map/],
  "no certificate": [{ domains: undefined }, /There is no certificate/],
  "an empty list": [{ certificates: [] }, /certificates is \[\], which is empty/],
  "domains beside certificates": [{ domains: [SHOP], certificates: ["a"] }, /domains and certificates are both/],
  "a regional certificate": [{ certificates: ["projects/p/regions/r/sslCertificates/a"] }, /not a global Compute/],
  "GKE's certificate from another project": [
    () => ({ certificates: [own({ project: "other" })] }),
    /certificates\[0\] is in project "other"/,
  ],
  "a Compute name in GKE's annotation": [{ annotations: { [MANAGED]: "a" } }, /Pass the certificate in certificates/],
  "no backend": [{ backend: undefined }, /backend is undefined.*service, port/],
  "a port out of range": [{ backend: { ...backend, port: 0 } }, /backend.port is 0, which is not a port/],
  "a Service with its namespace in the name": [
    { backend: { service: "a/web", port: 80 } },
    /backend.service is "a\/web"/,
  ],
  "a resource that is no Service": [
    () => ({ backend: { service: new k8s.core.v1.Namespace("n"), port: 80 } }),
    /backend.service is a kubernetes:core\/v1:Namespace/,
  ],
  "a Service in another namespace": [
    () => ({ backend: { service: service("web", { namespace: "other" }), port: 80 } }),
    /Service "web", which is in namespace "other"/,
  ],
  "a port that the Service lacks": [
    () => ({ routes: [{ path: "/a", backend: { service: service("api"), port: 8080 } }] }),
    /routes\[0\].backend.port is 8080.*Pass one of: 80 \("http"\)/,
  ],
  "a Service without pods": [
    () => ({ backend: { service: service("web", { spec: { type: "ExternalName" } }), port: 80 } }),
    /ExternalName/,
  ],
  "a route for a host without a certificate": [
    { routes: [{ host: "a.example.org", backend }] },
    /no certificate covers/,
  ],
  "dns for a certificate by name": [{ certificates: ["a"], dns: { zone: "z" } }, /List them in hosts/],
  "a misspelt argument": [{ namspace: "a" }, /"namspace" is not an argument/],
  "a namespace in capitals": [{ namespace: "Store" }, /namespace is "Store"/],
};

describe("a preview of GkeIngress refuses", () => {
  const redirecting = (args) => void (args.spec.redirectToHttps.enabled = true);
  refuses(ingress, {
    ...eitherComponent,
    "the class nginx": [{ ingressClass: "nginx" }, /"nginx", which is not GKE's own controller/],
    "the class gce-internal": [{ ingressClass: "gce-internal" }, /regional load balancer/],
    "a class in an output": [() => ({ ingressClass: pulumi.output("traefik") }), /ingressClass is "traefik"/],
    "a class among the annotations": [{ annotations: { "kubernetes.io/ingress.class": "nginx" } }, /not GKE's own/],
    "a class from a transform": [
      { transform: { ingress: ({ spec }) => void (spec.ingressClassName = "nginx") } },
      /ingressClassName from transform.ingress is "nginx"/,
    ],
    "a wildcard": [{ domains: [SHOP, "*.example.com"] }, /domains\[1\] is "\*.example.com".*wildcard.*GkeGateway/],
    "a wildcard in an output": [() => ({ domains: pulumi.output(["*.example.com"]) }), /wildcard.*GkeGateway/],
    "validation by DNS": [{ validation: "dns" }, /Certificate Manager, which an Ingress cannot use. Use GkeGateway/],
    "a certificate map": [{ certificateMap: "m" }, /certificateMap needs Certificate Manager/],
    "a DnsValidatedCertificate": [
      () => ({ certificates: [new DnsValidatedCertificate("d", { domains: [SHOP] })] }),
      /certificates\[0\] is from Certificate Manager.*GkeGateway/,
    ],
    "a Certificate Manager resource": [
      () => ({ certificates: ["a", new gcp.certificatemanager.Certificate("c")] }),
      /certificates\[1\] is from Certificate Manager/,
    ],
    "a Certificate Manager ID": [
      { certificates: ["projects/p/locations/global/certificates/c"] },
      /Certificate Manager/,
    ],
    "HTTP off by annotation, beside the redirect": [
      { annotations: { "kubernetes.io/ingress.allow-http": "false" } },
      /That leaves no redirect/,
    ],
    "HTTP off, with a redirect from a transform": [
      { http: "off", transform: { frontendConfig: redirecting } },
      /HTTP is off, and the FrontendConfig asks for a redirect/,
    ],
    "GKE's certificate from another namespace": [
      () => ({ certificates: [own({ namespace: "other" })] }),
      /certificates\[0\] is in namespace "other", and the Ingress is in "default"/,
    ],
    "a route that redirects": [{ routes: [{ path: "/a", redirect: { path: "/b" } }] }, /an Ingress cannot do/],
    IPv6: [{ ipv6: true }, /An Ingress has one address/],
  });

  it("but takes 15 certificates", async () => {
    assert.equal((await declare(() => ingress({ certificates: names(15) }))).all("ActiveCertificate").length, 15);
  });

  it("a ClusterIP Service to which the cluster gave no endpoint group", async () => {
    const admitted = {
      newResource: ({ type, inputs }) =>
        type.endsWith(":Service") ? { state: { metadata: { ...inputs.metadata, uid: "1" } } } : undefined,
    };
    const program = (component, annotations) => () =>
      component({ backend: { service: service("web", { annotations, spec: { type: "ClusterIP" } }), port: 80 } });
    assert.match(await refusalOf(program(ingress), { own: admitted }), /ClusterIP.*cloud.google.com\/neg/);
    await declare(program(ingress, { "cloud.google.com/neg": '{"ingress":true}' }), { own: admitted });
    await declare(program(gateway), { own: admitted });
  });
});

describe("a preview of GkeGateway refuses", () => {
  const toStem = { path: "/docs/*", redirect: { path: "/docs" } };
  refuses(gateway, {
    ...eitherComponent,
    "a regional class": [{ gatewayClass: "gke-l7-rilb" }, /does not build the global/],
    "another controller's class": [{ gatewayClass: "istio" }, /not GKE's own controller/],
    "a wildcard without validation by DNS": [{ domains: ["*.example.com"] }, /wildcard.*validation: "dns"/],
    "a port by name": [{ backend: { ...backend, port: "http" } }, /only the port's number/],
    "a host in an output": [
      () => ({ routes: [{ host: pulumi.output(SHOP), backend }] }),
      /routes\[0\].host is an output/,
    ],
    "a status that it lacks": [{ routes: [{ path: "/a", redirect: { path: "/b", status: 308 } }] }, /Pass 301 or 302/],
    "a new prefix for an exact path": [{ routes: [{ path: "/a", backend, rewrite: { prefix: "/" } }] }, /is exact/],
    "a redirect from a prefix to its own stem, which the prefix matches there": [
      { routes: [toStem] },
      /routes\[0\] redirects "\/docs\/\*" to "\/docs".*without end/,
    ],
    "that redirect when only another host has a route for the stem": [
      {
        domains: [SHOP, "www.example.com"],
        routes: [
          { ...toStem, host: SHOP },
          { host: "www.example.com", path: "/docs", backend },
        ],
      },
      /without end/,
    ],
    "that redirect when only one of its hosts has a route for the stem": [
      {
        domains: [SHOP, "www.example.com"],
        routes: [
          { ...toStem, host: [SHOP, "www.example.com"] },
          { host: "www.example.com", path: "/docs", backend },
        ],
      },
      /without end/,
    ],
    "a host in an output, after that redirect": [
      () => ({
        routes: [
          { ...toStem, host: SHOP },
          { host: pulumi.output(SHOP), path: "/docs", backend },
        ],
      }),
      /routes\[1\].host is an output/,
    ],
    "a loop beside a route that has an output": [
      () => ({
        routes: [
          { path: "/a", redirect: { path: "/a" } },
          { path: "/b", redirect: { host: pulumi.output("example.org") } },
        ],
      }),
      /routes\[0\] redirects "\/a".*without end/,
    ],
    "that redirect with its own host spelt out": [
      { routes: [{ ...toStem, host: SHOP, redirect: { host: SHOP, path: "/docs" } }] },
      /without end/,
    ],
  });

  it("but takes that redirect to another host, or if the stem has a route", async () => {
    const elsewhere = { ...toStem, redirect: { host: "example.org", path: "/docs" } };
    for (const routes of [[elsewhere], [toStem, { path: "/docs", backend }]]) {
      assert.equal((await declare(() => gateway({ routes }))).all("Gateway").length, 1);
    }
  });
});

describe("a preview of GkeManagedCertificate refuses", () => {
  refuses(own, {
    "a wildcard": [{ domains: ["*.example.com"] }, /is a wildcard/],
    "a domain of 64 bytes": [{ domains: [SHOP, `${"a".repeat(60)}.com`] }, /domains\[1\].*longer than the 63 bytes/],
    "101 domains": [{ domains: names(101).map((name) => `${name}.example.com`) }, /101 domains/],
    "no domain": [{ domains: [] }, /is empty/],
    "a name that Kubernetes would not take": [{ name: "Shop_Cert" }, /such as "shop-cert"/],
  });
});
