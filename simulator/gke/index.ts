import { setTimeout } from "node:timers/promises";
import type { Simulator } from "../index";
import { newCertificateController } from "./certificateController";
import type { Pass } from "./controller";
import { startControlPlane } from "./controlPlane";
import { gatewayController } from "./gatewayController";
import { ingressController } from "./ingressController";
import { keyOf, KINDS, type Snapshot } from "./kinds";
import { KubeClient, KubeError, type KubeObject } from "./kubeClient";
import { DEFINITIONS } from "./schemas";

export { KINDS } from "./kinds";

/** In milliseconds. Real controllers take minutes to act on a change. */
const PASS_INTERVAL = 300;
/** One may be under way, and a certificate goes from object to annotation to proxy to deletion. */
const PASSES_FOR_A_CHANGE = 4;

/** A GKE cluster without nodes: a real API server, and models of the controllers that build load balancers. */
export interface Cluster {
  readonly kubeconfig: string;
  /** For a user who may do nothing. */
  readonly guestKubeconfig: string;
  readonly client: KubeClient;
  /** What failed in the latest pass, as `Ingress default/web: ...`. GKE records these as events. */
  warnings: readonly string[];
  /** Resolves once the controllers have had the passes that any one change takes. */
  settled(): Promise<void>;
  stop(): Promise<void>;
}

/** Starts a cluster whose controllers act in the simulator's project. */
export async function startCluster(simulator: Pick<Simulator, "project" | "cloud">): Promise<Cluster> {
  const { kubeconfig, guestKubeconfig, stop } = await startControlPlane();
  const client = new KubeClient(kubeconfig);
  await defineKinds(client);
  const snapshot = await watchEverything(client);

  let running = true;
  let passes = 0;
  const cluster: Cluster = {
    kubeconfig,
    guestKubeconfig,
    client,
    warnings: [],
    async settled() {
      for (const end = passes + PASSES_FOR_A_CHANGE; passes < end;) await setTimeout(PASS_INTERVAL / 2);
    },
    async stop() {
      running = false;
      await loop;
      client.close();
      await stop();
    },
  };
  const controllers = [ingressController, gatewayController, newCertificateController()];
  const loop = (async () => {
    for (; running; await setTimeout(PASS_INTERVAL)) {
      const warnings: string[] = [];
      const attempt: Pass["attempt"] = (object, work) =>
        work().catch((error: Error) => void warnings.push(`${object.kind} ${keyOf(object)}: ${error.message}`));
      const { project, cloud } = simulator;
      for (const controller of controllers) await controller({ project, cloud, client, objects: snapshot(), attempt });
      cluster.warnings = warnings;
      passes++;
    }
  })();
  return cluster;
}

async function defineKinds(client: KubeClient): Promise<void> {
  await Promise.all(Object.values(DEFINITIONS).map((definition) => client.apply(definition, { fieldManager: "gke" })));
  // A new kind answers 404, and then 429, for a moment.
  for (const kind of Object.values(KINDS)) {
    while (await client.list(kind).then(() => false, isNotYetServed)) await setTimeout(100);
  }
}

function isNotYetServed(error: unknown): true {
  if (error instanceof KubeError && [404, 429].includes(error.status)) return true;
  throw error;
}

/** Like the real controllers, the models read a cache that runs a little behind the API server. */
async function watchEverything(client: KubeClient): Promise<() => Snapshot> {
  const caches = await Promise.all(
    Object.entries(KINDS).map(async ([key, kind]) => {
      const cache = new Map<string, KubeObject>();
      await client.watch(kind, (object, deleted) =>
        deleted ? cache.delete(keyOf(object)) : cache.set(keyOf(object), object),
      );
      return [key, cache] as const;
    }),
  );
  return () => Object.fromEntries(caches.map(([key, cache]) => [key, [...cache.values()]])) as unknown as Snapshot;
}
