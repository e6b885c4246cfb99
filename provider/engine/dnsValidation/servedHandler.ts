import { isDeepStrictEqual } from "node:util";
import { checkServed, type ServedInputs } from "../../dnsValidation/args";
import { awaitMapServed } from "../../dnsValidation/served";
import { showRecords } from "../../dnsValidation/waiting";
import { milliseconds } from "../../input/durations";
import type { Services } from "../../services";
import { patienceOf } from "../certificates/state";
import type { Handler } from "../handler";

/** Stored state. A field never changes its name or meaning. */
type ServedState = Pick<ServedInputs, "map" | "hosts" | "revision" | "addresses" | "takesTraffic">;

/** A wait that fails stores nothing, so the next `pulumi up` waits again. */
export const servedHandler: Handler<ServedInputs, ServedState> = {
  check: checkServed,
  diff: (state, inputs) => ({ changed: needsWait(state, inputs) }),
  create: async (inputs, services) => ({ id: "wait", state: await wait(inputs, services) }),
  update: async ({ state }, inputs, services) => (needsWait(state, inputs) ? wait(inputs, services) : state),
};

function needsWait(state: ServedState, inputs: ServedInputs): boolean {
  const keys = ["map", "hosts", "revision", "addresses"] as const;
  return (
    keys.some((key) => !isDeepStrictEqual(state[key], inputs[key])) || (!!inputs.takesTraffic && !state.takesTraffic)
  );
}

async function wait(inputs: ServedInputs, services: Services): Promise<ServedState> {
  const { map, hosts, revision, addresses, takesTraffic = false } = inputs;
  const attachTime = milliseconds(inputs.attachTime ?? "0s");
  await awaitMapServed({ map, hosts, addresses, takesTraffic, attachTime, ...patienceOf(inputs) }, services);
  showRecords("The load balancer is ready. These DNS records send visitors to it:", inputs.records, services);
  return { map, hosts, revision, addresses, takesTraffic };
}
