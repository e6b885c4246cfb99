// pulumi config set gcp:project my-project
// pulumi config set zone example-com     # a Cloud DNS zone of that project
// pulumi config set domain app.example.com
import * as gcp from "@pulumi/gcp";
import * as pulumi from "@pulumi/pulumi";
import { HttpsLoadBalancer } from "pulumi-gcp-https";

const config = new pulumi.Config();
const port = 8080;

const network = new gcp.compute.Network("app", { autoCreateSubnetworks: true });

const template = new gcp.compute.InstanceTemplate("app", {
  machineType: "e2-micro",
  disks: [{ sourceImage: "projects/debian-cloud/global/images/family/debian-12" }],
  networkInterfaces: [{ network: network.id }],
  tags: ["app"],
  metadataStartupScript: `mkdir -p /srv/www && cd /srv/www && hostname > index.html && python3 -m http.server ${port} &`,
});

const groups = ["us-central1-a", "europe-west1-b"].map(
  (zone) =>
    new gcp.compute.InstanceGroupManager(`app-${zone}`, {
      zone,
      baseInstanceName: "app",
      versions: [{ instanceTemplate: template.selfLink }],
      namedPorts: [{ name: "http", port }],
      targetSize: 1,
    }),
);

const site = new HttpsLoadBalancer("app", {
  domains: [config.require("domain")],
  backend: {
    instanceGroups: groups.map((group) => ({ group, maxUtilization: 0.8 })),
    healthCheck: { path: "/index.html" },
    firewall: { network, ports: [port], targetTags: ["app"] },
    timeoutSec: 60,
  },
  dns: { zone: config.require("zone") },
});

export const url = site.url;
