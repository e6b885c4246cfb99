// The cluster needs the Gateway API: gcloud container clusters update CLUSTER --gateway-api=standard
// pulumi config set gcp:project my-project
// pulumi config set --secret kubernetes:kubeconfig < kubeconfig.yaml
// pulumi config set zone example-com                       # a Cloud DNS zone of that project
// pulumi config set domain example.com
import * as kubernetes from "@pulumi/kubernetes";
import * as pulumi from "@pulumi/pulumi";
import { GkeGateway } from "pulumi-gcp-https/gke";

const config = new pulumi.Config();
const domain = config.require("domain");

const labels = { app: "shop" };
new kubernetes.apps.v1.Deployment("shop", {
  spec: {
    selector: { matchLabels: labels },
    template: {
      metadata: { labels },
      spec: { containers: [{ name: "app", image: "us-docker.pkg.dev/google-samples/containers/gke/hello-app:1.0" }] },
    },
  },
});
const service = new kubernetes.core.v1.Service("shop", {
  spec: { selector: labels, ports: [{ port: 80, targetPort: 8080 }] },
});
const backend = { service, port: 80 };

const site = new GkeGateway("shop", {
  domains: [domain, `*.${domain}`],
  // Only validation by DNS allows a wildcard.
  validation: "dns",
  backend,
  routes: [
    { host: `www.${domain}`, redirect: { host: domain } },
    { path: "/v1/*", backend, rewrite: { prefix: "/" } },
  ],
  dns: { zone: config.require("zone") },
});

/** Resolves when the certificate is ACTIVE and served. */
export const url = site.url;
export const ipAddress = site.ipAddress;
