// pulumi config set gcp:project my-project
// pulumi config set zone example-com     # a Cloud DNS zone of that project
// pulumi config set domain example.com
import * as gcp from "@pulumi/gcp";
import * as pulumi from "@pulumi/pulumi";
import { Backend, HttpsLoadBalancer } from "pulumi-gcp-https";

const config = new pulumi.Config();
const domain = config.require("domain");

const bucket = new gcp.storage.Bucket("pages", {
  location: "US",
  website: { mainPageSuffix: "index.html" },
  uniformBucketLevelAccess: true,
  forceDestroy: true,
});
new gcp.storage.BucketIAMMember("pages-readers", {
  bucket: bucket.name,
  role: "roles/storage.objectViewer",
  member: "allUsers",
});

// Google sends each request to the nearest of the two.
const services = ["us-central1", "europe-west1"].map(
  (location) =>
    new gcp.cloudrunv2.Service(`api-${location}`, {
      location,
      template: { containers: [{ image: "us-docker.pkg.dev/cloudrun/container/hello" }] },
      invokerIamDisabled: true,
      ingress: "INGRESS_TRAFFIC_INTERNAL_LOAD_BALANCER",
      deletionProtection: false,
    }),
);
const api: Backend = { name: "api", cloudRun: services, logging: { sampleRate: 0.1 } };

const site = new HttpsLoadBalancer("shop", {
  domains: [domain, `www.${domain}`, `api.${domain}`],
  backend: { bucket, cdn: true },
  routes: [
    { host: `api.${domain}`, backend: api },
    // The API sees /api/orders as /orders.
    { path: "/api/*", backend: api, rewrite: { prefix: "/" } },
    { path: "/blog/*", redirect: { prefix: "/news/" } },
    { host: `www.${domain}`, redirect: { host: domain } },
  ],
  dns: { zone: config.require("zone") },
});

export const url = site.url;
