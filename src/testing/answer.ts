import { isDeepStrictEqual } from "node:util";
import * as pulumi from "@pulumi/pulumi";
import { checkInputs } from "../../provider/engine/check";
import { handlers } from "../../provider/engine/handlers";
import { deriveName, shortHash } from "../../provider/input/names";
import { DYNAMIC_TYPE_PREFIX } from "../plumbing/dynamicResource";
import type { DeclaredResource, Request } from "./declared";
import type { CertificateFate, Values } from "./table";
import { resourceMocks } from "./tables";

/** The pretended cloud around a resource. */
export interface World {
  readonly project: string;
  readonly declared: readonly DeclaredResource[];
  fateOf(...keys: string[]): CertificateFate;
}

/** What a user's mock may return. */
export type OwnAnswer = Partial<pulumi.runtime.MockResourceResult> | undefined;

/** The ID and outputs that a deployment would give a resource. It throws what a deployment would fail with. */
export function answerFor(request: Request, world: World): { id?: string; outputs: Values } {
  const { type, name, urn } = request;
  const kind = type.startsWith(DYNAMIC_TYPE_PREFIX) ? type.slice(DYNAMIC_TYPE_PREFIX.length) : undefined;
  const handler = kind === undefined ? undefined : handlers[kind];
  const inputs = handler ? checkInputs(handler, request.inputs) : request.inputs;
  if (pulumi.runtime.isDryRun()) return { outputs: inputs };

  const provider = world.declared.find((other) => request.options.provider?.startsWith(`${other.urn}::`));
  const project = String(inputs.project ?? provider?.inputs.project ?? world.project);
  const cloudName = String(inputs.name ?? deriveName(name, shortHash(urn, 7)));
  const { id, ...added } = resourceMocks.get(kind ?? type)?.({ ...world, name, urn, inputs, project, cloudName }) ?? {};
  return { id, outputs: { ...inputs, ...added } };
}

/** Most mocks echo their inputs. Only what they add or change is an opinion, and that wins over ours. */
export function opinionsOf(own: OwnAnswer, given: Values): Values {
  const entries = Object.entries(own?.state ?? {});
  return Object.fromEntries(entries.filter(([key, value]) => !isDeepStrictEqual(value, given[key])));
}
