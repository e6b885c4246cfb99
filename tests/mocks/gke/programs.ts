import * as k8s from "@pulumi/kubernetes";
import { GkeGateway, GkeIngress } from "../../../src/gke";

export const SHOP = "shop.example.com";
export const WWW = "www.example.com";
export const PRE_SHARED = "ingress.gcp.kubernetes.io/pre-shared-cert";
export const MANAGED = "networking.gke.io/managed-certificates";
export const backend = { service: "web", port: 80 };

/** A small site. Arguments that choose certificates take the place of its `domains`. */
const site = (args) => ({ backend, ...(!args.certificates && !args.certificateMap && { domains: [SHOP] }), ...args });
export const ingress = (args = {}, opts?) => new GkeIngress("shop", site(args), opts);
export const gateway = (args = {}, opts?) => new GkeGateway("shop", site(args), opts);

export const service = (name, { spec = {}, ...metadata } = {}) =>
  new k8s.core.v1.Service(name, {
    metadata: { name, ...metadata },
    spec: { ports: [{ name: "http", port: 80 }], ...spec },
  });
