import * as pulumi from "@pulumi/pulumi";
import { checkFreshName } from "../../../provider/loadBalancer/guardArgs";
import { DynamicResource } from "../../plumbing/dynamicResource";
import type { Scope } from "../parts";

/** Holds a Google name, and draws a new one whenever its content changes. It owns nothing. */
class FreshName extends DynamicResource {
  constructor(name: string, args: object, opts: pulumi.CustomResourceOptions) {
    super({ kind: "FreshName", check: checkFreshName, outputs: [] }, name, args, opts);
  }
}

/**
 * The name of a child that cannot be edited, so that its successor can be made beside it. A hash of `content` would
 * not do: when a failed update is reverted, the child that had that name is still waiting to be deleted.
 */
export function declareFreshName(scope: Scope, role: string, content: unknown): pulumi.Output<string> {
  const args = { prefix: `${scope.name}-${role}`, content: pulumi.jsonStringify(content) };
  return new FreshName(...scope.child("freshName", `${role}-name`, args)).id;
}
