import type { Proxy } from "../google/types";

export type FrontendKind = "Ingress" | "Gateway";

/** The Ingress or Gateway that a proxy was built from. Its controller undoes any direct edit of the proxy. */
export interface GkeOwner {
  readonly kind: FrontendKind;
  readonly namespace: string;
  readonly name: string;
  readonly proxy: Pick<Proxy, "name" | "certificates">;
}

const NAME = "([a-z0-9][-a-z0-9.]{0,252})";

/** GKE's controllers describe what they build with a JSON object that names its source. */
const SIGNATURES = [
  { kind: "Ingress", pattern: new RegExp(`^\\{.*"kubernetes\\.io/ingress-name":\\s*"${NAME}/${NAME}"`, "s") },
  { kind: "Gateway", pattern: new RegExp(`^\\{.*"k8sResource":\\s*"/namespaces/${NAME}/gateways/${NAME}"`, "s") },
] as const;

export function gkeOwnerOf(proxy: Proxy): GkeOwner | undefined {
  for (const { kind, pattern } of SIGNATURES) {
    const [, namespace, name] = pattern.exec(proxy.description) ?? [];
    if (namespace && name) return { kind, namespace, name, proxy };
  }
  return undefined;
}

/** As in `Ingress shop/web`. A handover stores it. */
export function describeOwner({ kind, namespace, name }: Omit<GkeOwner, "proxy">): string {
  return `${kind} ${namespace}/${name}`;
}
