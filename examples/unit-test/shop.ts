import * as gcp from "@pulumi/gcp";
import { HttpsLoadBalancer } from "pulumi-gcp-https";

/** The program's resources are declared in a function, so that each test can run it afresh. */
export function declareShop(domain: string, zone: string): HttpsLoadBalancer {
  const service = new gcp.cloudrunv2.Service("shop", {
    location: "us-central1",
    template: { containers: [{ image: "us-docker.pkg.dev/cloudrun/container/hello" }] },
    invokerIamDisabled: true,
    ingress: "INGRESS_TRAFFIC_INTERNAL_LOAD_BALANCER",
    deletionProtection: false,
  });

  const site = new HttpsLoadBalancer("shop", {
    domains: [domain, `www.${domain}`],
    backend: { cloudRun: service },
    dns: { zone },
  });

  // It takes the host from `url`, so it raises no alarm while the certificate is still being issued.
  new gcp.monitoring.UptimeCheckConfig("shop", {
    displayName: "shop",
    timeout: "10s",
    httpCheck: { useSsl: true, validateSsl: true },
    monitoredResource: { type: "uptime_url", labels: { host: site.url.apply((url) => new URL(url).host) } },
  });
  return site;
}
