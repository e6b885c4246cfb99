import { DnsValidatedCertificate, HttpsLoadBalancer, ManagedCertificate } from "../../src";
import { GkeGateway, GkeIngress, GkeManagedCertificate } from "../../src/gke";

const cloudRun = { name: "api", location: "us-central1" };
const service = { service: "web", port: 80 };

/** Everything that takes `domains`, as a function from them to a declaration. */
export const TAKERS_OF_DOMAINS = {
  ManagedCertificate: (domains) => new ManagedCertificate("shop", { domains }),
  DnsValidatedCertificate: (domains) => new DnsValidatedCertificate("shop", { domains }),
  HttpsLoadBalancer: (domains) => new HttpsLoadBalancer("shop", { domains, backend: { cloudRun } }),
  GkeIngress: (domains) => new GkeIngress("shop", { domains, backend: service }),
  GkeGateway: (domains) => new GkeGateway("shop", { domains, backend: service }),
  GkeManagedCertificate: (domains) => new GkeManagedCertificate("shop", { domains }),
};
