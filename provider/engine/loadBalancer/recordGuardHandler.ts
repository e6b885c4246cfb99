import { isDeepStrictEqual } from "node:util";
import { hasUnknown } from "../../input/rules";
import { checkRecordGuard, type RecordGuardInputs } from "../../loadBalancer/guardArgs";
import {
  assertMayWrite,
  assertOneChangeAtATime,
  assertOneOwnerEach,
  type Claim,
  type Claims,
  nextClaims,
  stillWritten,
} from "../../loadBalancer/records";
import type { Services } from "../../services";
import type { Handler } from "../handler";

/** The state is `Claims`: a field there never changes its name or meaning. */
export const recordGuardHandler: Handler<RecordGuardInputs, Claims> = {
  check: checkRecordGuard,
  diff(state, inputs) {
    if (hasUnknown(inputs.records)) return { changed: true };
    assertSafeChange(state, inputs);
    return { changed: !isDeepStrictEqual(state.held, claimsOf(inputs)) };
  },
  create: async (inputs, services) => ({
    id: "guard",
    state: await claim({ held: [], released: [] }, inputs, services),
  }),
  update: ({ state }, inputs, services) => claim(state, inputs, services),
  read: async ({ state }, { google }) => ({
    held: await stillWritten(google.rest, state.held),
    released: state.released,
  }),
};

function assertSafeChange({ held }: Claims, { records, leading }: RecordGuardInputs): void {
  assertOneOwnerEach(held, records);
  if (leading) assertOneChangeAtATime(held, records);
}

function claimsOf({ records }: RecordGuardInputs): Claim[] {
  return records.toSorted((a, b) => (a.key < b.key ? -1 : 1));
}

async function claim(claims: Claims, inputs: RecordGuardInputs, services: Services): Promise<Claims> {
  const wanted = claimsOf(inputs);
  assertSafeChange(claims, inputs);
  await assertMayWrite(services, claims, wanted, inputs.overwrite ?? false);
  return nextClaims(claims, wanted);
}
