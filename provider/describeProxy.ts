import { describeOwner, gkeOwnerOf } from "./gke/owner";
import type { Proxy } from "./google/types";

/** As in `web` or `k8s2-ts-1 (Ingress shop/web)`. */
export function describeProxy(proxy: Proxy): string {
  const owner = gkeOwnerOf(proxy);
  return owner ? `${proxy.name} (${describeOwner(owner)})` : proxy.name;
}
