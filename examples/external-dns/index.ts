// pulumi config set gcp:project my-project
// pulumi config set domain shop.example.com
//
// `pulumi up` shows the records to create at your DNS host, and goes on once they exist.
import * as gcp from "@pulumi/gcp";
import * as pulumi from "@pulumi/pulumi";
import { HttpsLoadBalancer } from "pulumi-gcp-https";

const config = new pulumi.Config();

const service = new gcp.cloudrunv2.Service("shop", {
  location: "us-central1",
  template: { containers: [{ image: "us-docker.pkg.dev/cloudrun/container/hello" }] },
  invokerIamDisabled: true,
  ingress: "INGRESS_TRAFFIC_INTERNAL_LOAD_BALANCER",
  deletionProtection: false,
});

const site = new HttpsLoadBalancer("shop", {
  domains: [config.require("domain")],
  backend: { cloudRun: service },
  ipv6: true,
});

// If your DNS host has a Pulumi provider, declare one of its records for each entry here. Do not make them depend on
// `site` itself: the certificate waits for them.
export const records = site.dnsRecords.map(({ name, type, value }) => ({ name, type, value }));
export const url = site.url;
