import { contains } from "../api/json";
import { keyOf, type Snapshot } from "./kinds";
import type { KubeClient, KubeObject } from "./kubeClient";
import { type Cloud, tearDown } from "./loadBalancer";

/** What a controller works with during one pass over the cluster. */
export interface Pass {
  readonly project: string;
  readonly cloud: Cloud;
  readonly client: KubeClient;
  readonly objects: Snapshot;
  /** Runs the work for one object. A failure becomes a warning event on it, and the next pass tries again. */
  attempt(object: KubeObject, work: () => Promise<void>): Promise<void>;
}

export type Controller = (pass: Pass) => Promise<void>;

/** A merge patch, as the real controllers send. It takes a changed field away from whoever applied it. */
export async function write(
  { client }: Pass,
  fieldManager: string,
  object: KubeObject,
  change: { metadata?: object; status?: object },
  subresource: "" | "/status" = "",
): Promise<void> {
  if (!contains(object, change)) await client.patch(object, "merge", change, { fieldManager }, subresource);
}

/** One kind of object that becomes a load balancer. */
export interface Builder<Source extends KubeObject> {
  readonly manager: string;
  readonly finalizer: string;
  descriptionOf(source: Source): string;
  isServed(source: Source): boolean;
  build(pass: Pass, source: Source): Promise<void>;
}

/** Builds for each object. The finalizer keeps a deleted one until its load balancer is gone. */
export async function buildEach<Source extends KubeObject>(
  pass: Pass,
  builder: Builder<Source>,
  sources: readonly Source[],
): Promise<void> {
  for (const source of sources.toSorted((a, b) => keyOf(a).localeCompare(keyOf(b)))) {
    const { deletionTimestamp, finalizers = [] } = source.metadata;
    const others = finalizers.filter((finalizer) => finalizer !== builder.finalizer);
    await pass.attempt(source, async () => {
      if (!deletionTimestamp && builder.isServed(source)) {
        await write(pass, builder.manager, source, { metadata: { finalizers: [...others, builder.finalizer] } });
        await builder.build(pass, source);
      } else if (finalizers.includes(builder.finalizer)) {
        await tearDown(pass.cloud, builder.descriptionOf(source));
        await write(pass, builder.manager, source, { metadata: { finalizers: others } });
      }
    });
  }
}
