import { randomBytes } from "node:crypto";
import { deriveName } from "../../input/names";
import { checkFreshName, type FreshNameInputs } from "../../loadBalancer/guardArgs";
import type { Handler } from "../handler";

/** Stored state. A field never changes its name or meaning. */
export interface FreshNameState {
  readonly content: string;
}

/** The ID is the name, as only the ID stays known while an update is previewed. */
export const freshNameHandler: Handler<FreshNameInputs, FreshNameState> = {
  check: checkFreshName,
  diff: (state, { content }) => ({ changed: false, replaces: content === state.content ? [] : ["content"] }),
  create: async ({ prefix, content }) => ({
    id: deriveName(prefix, randomBytes(4).toString("hex")),
    state: { content },
  }),
  update: async ({ state }) => state,
};
