import { isDeepStrictEqual } from "node:util";
import { checkServed, type ServedInputs } from "../../dnsValidation/args";
import { awaitMapServed } from "../../dnsValidation/served";
import { describeRecords } from "../../dnsValidation/waiting";
import { milliseconds } from "../../input/durations";
import type { Services } from "../../services";
import { listed } from "../../text";
import { patienceOf } from "../certificates/state";
import type { Handler } from "../handler";

/** Stored state. A field never changes its name or meaning. */
type ServedState = Pick<ServedInputs, "map" | "hosts" | "revision" | "addresses" | "takesTraffic">;

/** A wait that fails stores nothing, so the next `pulumi up` waits again. */
export const servedHandler: Handler<ServedInputs, ServedState> = {
  check: checkServed,
  diff: (state, inputs) => ({ changed: needsWait(state, inputs) }),
  create: async (inputs, services) => ({ id: "wait", state: await wait(inputs, [], services) }),
  update: async ({ state }, inputs, services) =>
    needsWait(state, inputs)
      ? wait(inputs, inputs.takesTraffic && !state.takesTraffic ? [] : state.addresses, services)
      : state,
};

function needsWait(state: ServedState, inputs: ServedInputs): boolean {
  const keys = ["map", "hosts", "revision", "addresses"] as const;
  return (
    keys.some((key) => !isDeepStrictEqual(state[key], inputs[key])) || (!!inputs.takesTraffic && !state.takesTraffic)
  );
}

async function wait(inputs: ServedInputs, seen: readonly string[], services: Services): Promise<ServedState> {
  const { map, hosts, revision, addresses, takesTraffic = false } = inputs;
  const attachTime = milliseconds(inputs.attachTime ?? "0s");
  const fresh = addresses.filter((address) => !seen.includes(address));
  await awaitMapServed({ map, hosts, addresses, fresh, takesTraffic, attachTime, ...patienceOf(inputs) }, services);
  const shown = describeRecords(inputs.records);
  if (shown.length > 0)
    services.reporter.info(`These DNS records send visitors to the load balancer: ${listed(shown)}`);
  return { map, hosts, revision, addresses, takesTraffic };
}
