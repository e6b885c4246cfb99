import assert from "node:assert/strict";
import { deploy, inventory } from "./support";

describe("HttpsLoadBalancer", () => {
  const dns = { zone: "example-com" };

  it("declares these children under these names, in the first preview too", async () => {
    const expected = [
      "ActiveCertificate shop-wait",
      "BackendService shop-default-run",
      "CertificateHandover shop-handover",
      "CertificateMapGate shop-map-gate",
      "DnsRecordGuard shop-a-guard",
      "GlobalAddress shop-address",
      "GlobalForwardingRule shop-http-rule",
      "GlobalForwardingRule shop-https-rule",
      "HttpsLoadBalancer shop",
      "ManagedCertificate shop-certificate",
      "RecordSet shop-shop.example.com-a",
      "RegionNetworkEndpointGroup shop-default-run",
      "SSLPolicy shop-tls",
      "TargetHttpProxy shop-http",
      "TargetHttpsProxy shop-https",
      "URLMap shop-redirect",
      "URLMap shop-routes",
    ];
    assert.deepEqual(inventory(await deploy({ dns })), expected);
    assert.deepEqual(inventory(await deploy({ dns }, { preview: true })), expected);
  });

  it("leads from the record to the service, and gives the URL", async () => {
    const m = await deploy({ dns });
    const [rule, proxy] = [m.one("GlobalForwardingRule", "shop-https-rule"), m.one("TargetHttpsProxy")];
    assert.deepEqual(m.one("RecordSet").inputs.rrdatas, [rule.inputs.ipAddress]);
    assert.equal(rule.inputs.target, proxy.id);
    assert.deepEqual(proxy.inputs.sslCertificates, [m.one("ManagedCertificate").id]);
    assert.equal(m.one("CertificateHandover").inputs.proxy, proxy.inputs.name);
    assert.equal(proxy.inputs.urlMap, m.one("URLMap", "shop-routes").id);
    assert.equal(m.one("URLMap", "shop-routes").inputs.defaultService, m.one("BackendService").id);
    assert.deepEqual(m.one("BackendService").inputs.backends, [{ group: m.one("RegionNetworkEndpointGroup").id }]);
    assert.deepEqual(m.one("RegionNetworkEndpointGroup").inputs.cloudRun, { service: "web" });
    assert.equal(await m.valueOf(m.result.url), "https://shop.example.com");
  });
});
