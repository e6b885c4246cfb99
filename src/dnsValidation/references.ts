import * as pulumi from "@pulumi/pulumi";
import { referenceTo } from "../../provider/dnsValidation/references";
import type { DnsRecord, Scope } from "../loadBalancer/parts";

/** The ID of a Certificate Manager object in the component's project, from the resource or from its name or ID. */
export function idOf(
  scope: Scope,
  collection: Parameters<typeof referenceTo>[0],
  path: string,
  given: pulumi.CustomResource | pulumi.Input<string>,
): pulumi.Output<string> {
  const reference = pulumi.CustomResource.isInstance(given) ? given.id : given;
  return pulumi
    .all([reference, scope.project])
    .apply(([text, project]) => (project ? scope.refusing(() => referenceTo(collection, project)(text, path)) : text));
}

/** Records as a wait shows them. */
export function shown(records?: readonly DnsRecord[]): Omit<DnsRecord, "key">[] | undefined {
  return records?.map(({ name, type, value }) => ({ name, type, value }));
}
