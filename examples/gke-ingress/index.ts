// pulumi config set gcp:project my-project
// pulumi config set --secret kubernetes:kubeconfig < kubeconfig.yaml
// pulumi config set zone example-com                       # a Cloud DNS zone of that project
// pulumi config set --path 'domains[0]' shop.example.com
import * as kubernetes from "@pulumi/kubernetes";
import * as pulumi from "@pulumi/pulumi";
import { ManagedCertificate } from "pulumi-gcp-https";
import { GkeIngress } from "pulumi-gcp-https/gke";

const config = new pulumi.Config();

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
  // An Ingress reaches the pods of a ClusterIP Service through endpoint groups.
  metadata: { annotations: { "cloud.google.com/neg": JSON.stringify({ ingress: true }) } },
  spec: { selector: labels, ports: [{ port: 80, targetPort: 8080 }] },
});

const certificate = new ManagedCertificate("shop", {
  name: "shop-cert",
  domains: config.requireObject<string[]>("domains"),
  // A change of domains puts the new certificate in through the Ingress.
  kubeconfig: new pulumi.Config("kubernetes").requireSecret("kubeconfig"),
});

const site = new GkeIngress("shop", {
  certificates: [certificate],
  backend: { service, port: 80 },
  dns: { zone: config.require("zone") },
});

/** Resolves when the certificate is ACTIVE and served. */
export const url = site.url;
export const ipAddress = site.ipAddress;
