// pulumi config set gcp:project my-project
// pulumi config set zone example-com      # a Cloud DNS zone of that project
// pulumi config set domain example.com
import * as gcp from "@pulumi/gcp";
import * as pulumi from "@pulumi/pulumi";
import { HttpsLoadBalancer } from "pulumi-gcp-https";

const config = new pulumi.Config();
const domain = config.require("domain");

const service = new gcp.cloudrunv2.Service("tenants", {
  location: "us-central1",
  template: { containers: [{ image: "us-docker.pkg.dev/cloudrun/container/hello" }] },
  // Open to everyone, but only through the load balancer. A private service answers 403.
  invokerIamDisabled: true,
  ingress: "INGRESS_TRAFFIC_INTERNAL_LOAD_BALANCER",
  deletionProtection: false,
});

// The two names share one validation record. Their A records are written last, once the certificate is served.
const site = new HttpsLoadBalancer("tenants", {
  domains: [domain, `*.${domain}`],
  validation: "dns",
  backend: { cloudRun: service },
  dns: { zone: config.require("zone") },
});

export const url = site.url;
export const validationRecords = site.validationRecords;
