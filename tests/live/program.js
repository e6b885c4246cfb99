const gcp = require("@pulumi/gcp");
const { HttpsLoadBalancer, ManagedCertificate } = require("pulumi-gcp-https");
const { name, region, zone, domains, settleTime } = require("./site.json");

const service = new gcp.cloudrunv2.Service(name, {
  location: region,
  template: { containers: [{ image: "us-docker.pkg.dev/cloudrun/container/hello" }] },
  invokerIamDisabled: true,
  ingress: "INGRESS_TRAFFIC_INTERNAL_LOAD_BALANCER",
  deletionProtection: false,
});
const certificates = [new ManagedCertificate(name, { name, domains, settleTime })];
exports.url = new HttpsLoadBalancer(name, {
  certificates,
  backend: { cloudRun: service },
  dns: { zone },
  settleTime,
}).url;
