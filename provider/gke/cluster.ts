import type * as Kubernetes from "@kubernetes/client-node";
import { messageOf, UserError } from "../errors";
import { expandHome } from "../expandHome";
import { printable } from "../text";
import { SECOND } from "../time";
import type { GkeSource } from "./owner";
import type { Frontend, PatchOperation } from "./preShared";
import type { ServiceState } from "./service";

const ENDPOINTS = {
  Ingress: { group: "networking.k8s.io", version: "v1", plural: "ingresses" },
  Gateway: { group: "gateway.networking.k8s.io", version: "v1", plural: "gateways" },
};

/**
 * Pulumi's Kubernetes provider takes over what was written under exactly this name before it applies an object.
 * Under any other name, its next change to the same field would fail as a server-side apply conflict.
 */
const FIELD_MANAGER = "pulumi-kubernetes";
const LONGEST_CALL = 30 * SECOND;

/** A failed call. `status` is absent when the API server gave no answer. The message is one clause, fit to print. */
export class ClusterError extends Error {
  constructor(
    readonly status: number | undefined,
    message: string,
  ) {
    super(printable(message.replace(/\s+/g, " ").trim()).replace(/\.$/, ""));
  }
}

export function isNotFound(error: unknown): boolean {
  return error instanceof ClusterError && error.status === 404;
}

/** One Ingress or Gateway. A failed call rejects with a `ClusterError`. */
export interface ClusterObject {
  read(): Promise<Frontend>;
  /** Fails with status 409 if the object has changed since it was read as `seen`. */
  patch(seen: Frontend, operations: readonly PatchOperation[], options?: { dryRun: "All" }): Promise<void>;
}

/** @param kubeconfig The text of a kubeconfig file, or its path. No other cluster is ever tried. */
export async function openObject(kubeconfig: string, { kind, namespace, name }: GkeSource): Promise<ClusterObject> {
  const { kubernetes, configuration, fail } = await connect(kubeconfig);
  const api = new kubernetes.CustomObjectsApi(configuration);
  const target = { ...ENDPOINTS[kind], namespace, name };
  return {
    read: () => api.getNamespacedCustomObject(target).catch(fail) as Promise<Frontend>,
    async patch({ metadata }, operations, options) {
      const body = [
        { op: "replace", path: "/metadata/resourceVersion", value: metadata.resourceVersion },
        ...operations,
      ];
      await api.patchNamespacedCustomObject({ ...target, ...options, body, fieldManager: FIELD_MANAGER }).catch(fail);
    },
  };
}

/** A failed call rejects with a `ClusterError`. */
export async function readService(kubeconfig: string, namespace: string, name: string): Promise<ServiceState> {
  const { kubernetes, configuration, fail } = await connect(kubeconfig);
  return new kubernetes.CoreV1Api(configuration).readNamespacedService({ namespace, name }).catch(fail);
}

interface Connection {
  readonly kubernetes: typeof Kubernetes;
  readonly configuration: Kubernetes.Configuration;
  readonly fail: (error: unknown) => never;
}

async function connect(kubeconfig: string): Promise<Connection> {
  const kubernetes = await import("@kubernetes/client-node");
  const config = load(new kubernetes.KubeConfig(), kubeconfig);
  const configuration = kubernetes.createConfiguration({
    baseServer: new kubernetes.ServerConfiguration(config.getCurrentCluster()?.server ?? "", {}),
    authMethods: { default: config },
    promiseMiddleware: [
      {
        async pre(request) {
          request.setSignal(AbortSignal.timeout(LONGEST_CALL));
          return request;
        },
        post: async (response) => response,
      },
    ],
  });
  const fail = (error: unknown): never => {
    if (error instanceof kubernetes.ApiException) {
      throw new ClusterError(error.code, statusMessage(error.body) ?? `HTTP ${error.code}`);
    }
    throw unanswered(error);
  };
  return { kubernetes, configuration, fail };
}

function load(config: Kubernetes.KubeConfig, kubeconfig: string): Kubernetes.KubeConfig {
  const given = kubeconfig.trim();
  try {
    if (/[\n{]/.test(given)) config.loadFromString(given);
    else config.loadFromFile(expandHome(given));
  } catch {
    // The parser's message quotes the lines around a fault, and a failed read quotes the value: either may be a token.
    throw new UserError(
      "kubeconfig is neither a valid kubeconfig nor the path of one. Pass what you give to kubernetes.Provider.",
    );
  }
  if (config.getCurrentCluster()) return config;
  throw new UserError("kubeconfig selects no cluster. Set its current-context to the cluster that serves the site.");
}

function unanswered(error: unknown): Error {
  // `fetch` says only "fetch failed", and keeps the reason as its cause.
  if (error instanceof Error && error.cause) return new ClusterError(undefined, messageOf(error.cause));
  if (!(error instanceof TypeError || error instanceof SyntaxError))
    return new ClusterError(undefined, messageOf(error));
  // These quote the header, the URL or the plugin's output that was refused, which may hold a credential.
  return new UserError("kubeconfig has a malformed server or credential. Check that kubectl works with it.");
}

function statusMessage(body: unknown): string | undefined {
  try {
    return ((typeof body === "string" ? JSON.parse(body) : body) as { message?: string }).message;
  } catch {
    return undefined;
  }
}
