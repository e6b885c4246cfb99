import assert from "node:assert/strict";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { type Cluster, KINDS, startCluster } from "../../simulator/gke";
import type { World } from "./stack";

export interface ClusterWorld {
  readonly cluster: Cluster;
  /** For `KUBECONFIG`, which the Kubernetes provider reads and this package does not. */
  readonly file: string;
  /** The credential in the kubeconfig. */
  readonly token: string;
  /** Waits for the controllers, then asserts that neither Google nor the cluster holds anything. */
  assertNothingLeft(): Promise<void>;
}

/** One cluster for a whole `describe`, beside a simulator that is shared too. */
export function useCluster(suite: Mocha.Suite, world: Pick<World, "sim">): ClusterWorld {
  let cluster: Cluster;
  let folder: string;

  suite.beforeAll("start the cluster", async () => {
    cluster = await startCluster(world.sim);
    folder = mkdtempSync(join(tmpdir(), "kubeconfig-"));
    writeFileSync(join(folder, "config"), cluster.kubeconfig);
  });
  suite.afterEach("report the controllers' warnings", function () {
    if (this.currentTest?.state === "failed") console.error(cluster.warnings.join("\n"));
  });
  suite.afterAll("stop the cluster", async () => {
    await cluster?.stop();
    if (folder) rmSync(folder, { recursive: true });
  });

  return {
    get cluster() {
      return cluster;
    },
    get file() {
      return join(folder, "config");
    },
    get token() {
      return JSON.parse(cluster.kubeconfig).users[0].user.token;
    },
    async assertNothingLeft() {
      const objects = (await Promise.all(Object.values(KINDS).map((kind) => cluster.client.list(kind)))).flat();
      const names = objects.map(({ kind, metadata }) => `${kind} ${metadata.name}`);
      assert.deepEqual(names, names.includes("Service kubernetes") ? ["Service kubernetes"] : []);
      // GKE deletes the Compute certificate of a ManagedCertificate some time after the object.
      await cluster.settled();
      assert.deepEqual(world.sim.cloud.leftovers(), []);
    },
  };
}
