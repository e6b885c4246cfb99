import type { Certificate } from "../google/types";
import type { Services } from "../services";
import type { Finding } from "./finding";

/** What holds a certificate up. It never rejects. */
export async function diagnose(certificate: Certificate, { google }: Services): Promise<Finding[]> {
  const proxies = await google.compute.listProxies().catch(() => undefined);
  if (!proxies || proxies.some((proxy) => proxy.certificates.includes(certificate.name))) return [];
  const message = `${certificate.name} is on no proxy.`;
  return [{ code: "NOT_ATTACHED", severity: "error", message, fix: "Put it on a load balancer's HTTPS proxy." }];
}
