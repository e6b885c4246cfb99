// pulumi config set gcp:project my-project
// pulumi config set --secret kubernetes:kubeconfig < kubeconfig.yaml
// pulumi config set zone example-com                       # a Cloud DNS zone of that project
// pulumi config set domain shop.example.com
import * as gcp from "@pulumi/gcp";
import * as kubernetes from "@pulumi/kubernetes";
import * as pulumi from "@pulumi/pulumi";
import { ActiveCertificate } from "pulumi-gcp-https";
import { gkeIngressAnnotations, GkeManagedCertificate } from "pulumi-gcp-https/gke";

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
  // An Ingress reaches the pods of a ClusterIP Service through endpoint groups.
  metadata: { annotations: { "cloud.google.com/neg": JSON.stringify({ ingress: true }) } },
  spec: { selector: labels, ports: [{ port: 80, targetPort: 8080 }] },
});

const address = new gcp.compute.GlobalAddress("shop");
const record = new gcp.dns.RecordSet("shop", {
  managedZone: config.require("zone"),
  name: `${domain}.`,
  type: "A",
  ttl: 300,
  rrdatas: [address.address],
});

const certificate = new GkeManagedCertificate("shop", { domains: [domain] });

// A Helm chart takes the same annotations in its values.
const ingress = new kubernetes.networking.v1.Ingress("shop", {
  metadata: { annotations: gkeIngressAnnotations({ certificates: [certificate], address }) },
  spec: { defaultBackend: { service: { name: service.metadata.name, port: { number: 80 } } } },
});

const active = new ActiveCertificate(
  "shop",
  { certificate: certificate.certificateName, attachTime: "30m" },
  { dependsOn: [ingress, record] },
);

/** Resolves when the certificate is ACTIVE and served. */
export const url = active.status.apply(() => `https://${domain}`);
export const certificateName = certificate.certificateName;
