import { isDeepStrictEqual } from "node:util";
import { checkMapGuard, type MapGuardInputs } from "../../dnsValidation/args";
import { proxyNames } from "../proxyNames";
import { releaseMap } from "../../dnsValidation/release";
import { patienceOf } from "../certificates/state";
import type { Handler } from "../handler";

/** Stored state. A field never changes its name or meaning. */
interface MapGuardState extends Omit<MapGuardInputs, "proxy"> {
  readonly proxies: readonly string[];
}

/** Made after a map's entries and before the map is attached, so that Pulumi deletes it just before the entries. */
export const mapGuardHandler: Handler<MapGuardInputs, MapGuardState> = {
  check: checkMapGuard,
  diff(state, inputs) {
    const next = stateOf(inputs, state);
    const keys = ["proxies", "timeout", "settleTime"] as const;
    const changed = keys.some((key) => !isDeepStrictEqual(state[key], next[key]));
    return { changed, replaces: state.map === inputs.map ? [] : ["map"] };
  },
  create: async (inputs) => ({ id: "guard", state: stateOf(inputs) }),
  update: async ({ state }, inputs) => stateOf(inputs, state),
  delete: ({ state }, services) => releaseMap({ ...state, ...patienceOf(state) }, services),
};

function stateOf({ map, proxy, timeout, settleTime }: MapGuardInputs, before?: MapGuardState): MapGuardState {
  return { map, timeout, settleTime, proxies: proxyNames(before?.proxies, proxy) };
}
