import type { dynamic } from "@pulumi/pulumi";
import { adapt, type Host } from "./engine/adapter";
import { handlers } from "./engine/handlers";
import { processHost } from "./engine/processHost";

let host: Host | undefined;

/** What the stub in every resource's state calls. Stacks depend on this name, and on every kind that it ever took. */
export function providerFor(kind: string): dynamic.ResourceProvider {
  const handler = handlers[kind];
  if (!handler) throw new Error(`This release of pulumi-gcp-https has no ${kind}. Upgrade the package and try again.`);
  return adapt(handler, (host ??= processHost()));
}
