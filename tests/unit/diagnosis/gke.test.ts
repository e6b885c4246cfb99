import assert from "node:assert/strict";
import { once } from "node:events";
import http from "node:http";
import { managedCertificate, plainIngress, setCertificates } from "../../support/arrange";
import { doctorJson } from "../../support/doctor";
import { useSimulator } from "../../support/stack";

const SHOP = "shop.example.com";

describe("diagnosis on GKE", function () {
  const world = useSimulator(this);
  let sim, address, cluster, reply;

  beforeEach(async () => {
    ({ sim } = world);
    sim.certificates.hold();
    ({ address } = await sim.given.site("web", { domains: ["www.example.com"] }));
    await managedCertificate(sim, "shop-cert", [SHOP]);
    cluster = http.createServer(({ url }, response) => {
      const [status, body] = url.endsWith("/namespaces/shop/ingresses/front") ? reply : [404, {}];
      response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(body));
    });
    await once(cluster.listen(0, "127.0.0.1"), "listening");
  });
  afterEach(() => cluster.close().closeAllConnections());

  const look = async (...flags) => (await doctorJson(["shop-cert", ...flags], sim.env)).findingsOf("shop-cert");
  const lookInCluster = () =>
    look(
      "--kubeconfig",
      JSON.stringify({
        "current-context": "test",
        contexts: [{ name: "test", context: { cluster: "test", user: "test" } }],
        clusters: [
          {
            name: "test",
            cluster: { server: `http://127.0.0.1:${cluster.address().port}`, "insecure-skip-tls-verify": true },
          },
        ],
        users: [{ name: "test", user: {} }],
      }),
    );
  const annotated = (names) => [
    200,
    { metadata: { annotations: { "networking.gke.io/managed-certificates": names } } },
  ];

  it("suspects the annotation from the project alone, and confirms it in the cluster", async () => {
    await plainIngress(sim, "shop/front");
    const [suspicion] = await look();
    assert.equal(suspicion.code, "NOT_ATTACHED");
    assert.match(suspicion.fix, /On a GKE Ingress: .*pre-shared-cert.*managed-certificates/);

    reply = annotated("first, shop-cert");
    const findings = await lookInCluster();
    assert.deepEqual(
      findings.map(({ code }) => code),
      ["GKE_WRONG_ANNOTATION"],
    );
    assert.match(
      findings[0].message,
      /^Ingress shop\/front names shop-cert under networking\.gke\.io\/managed-certificates/,
    );
  });

  it("accuses no Ingress that names others, or that it may not read", async () => {
    await plainIngress(sim, "shop/front");
    reply = annotated("shop-cert-2");
    assert.deepEqual(
      (await lookInCluster()).map(({ code }) => code),
      ["NOT_ATTACHED"],
    );
    reply = [403, { message: "forbidden" }];
    assert.deepEqual(
      (await lookInCluster()).map(({ code }) => code),
      ["NOT_ATTACHED", "NOT_CHECKED"],
    );
  });

  const owners = {
    '{"kubernetes.io/ingress-name": "shop/front"}': /annotate ingress front .*pre-shared-cert=shop-cert,web\n/,
    '{"k8sResource":"/namespaces/shop/gateways/front"}': /pre-shared-certs, .* on Gateway shop\/front/,
  };
  for (const [description, fix] of Object.entries(owners)) {
    it(`never advises editing a proxy that is described as ${description}`, async () => {
      const { fingerprint } = sim.cloud.get("targetHttpsProxies", "web");
      await sim.cloud.patch("targetHttpsProxies", "web", { description, fingerprint });
      await managedCertificate(sim, "k8s2-cr-secret", ["secret.example.com"]);
      await setCertificates(sim, "web", ["web", "k8s2-cr-secret"]);
      sim.dns.set(SHOP, "A", address);
      const [found] = await look();
      assert.match(found.fix, fix);
      assert.doesNotMatch(found.fix, /proxies update/);
    });
  }
});
