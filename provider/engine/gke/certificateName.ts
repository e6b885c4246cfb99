import { randomBytes } from "node:crypto";
import { checkNaming, type Naming, type NamingInputs, needsNewObject, nextNaming } from "../../gke/managedCertificate";
import { logicalNameOf } from "../../input/names";
import type { Envelope, Handler } from "../handler";

function choose(before: Naming | undefined, inputs: NamingInputs & Envelope): Naming {
  return nextNaming(before, inputs, logicalNameOf(inputs.resourceUrn), randomBytes(4).toString("hex"));
}

/** It lives in state alone, and calls nothing. */
export const nameHandler: Handler<NamingInputs, Naming> = {
  check: checkNaming,
  diff: (state, inputs) => ({ changed: needsNewObject(state, inputs) }),
  create: async (inputs) => ({ id: "name", state: choose(undefined, inputs) }),
  update: async ({ state }, inputs) => choose(state, inputs),
};
