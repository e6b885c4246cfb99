import { DEFAULT_SETTLE_TIME, milliseconds } from "../../input/durations";
import { checkIpv6Wait, type Ipv6WaitInputs } from "../../loadBalancer/guardArgs";
import { awaitIpv6 } from "../../loadBalancer/ipv6";
import type { Handler } from "../handler";

/** Stored state. A field never changes its name or meaning. */
export interface Ipv6WaitState {
  readonly ipv6: string;
}

export const ipv6WaitHandler: Handler<Ipv6WaitInputs, Ipv6WaitState> = {
  check: checkIpv6Wait,
  diff: (state, { ipv6 }) => ({ changed: false, replaces: ipv6 === state.ipv6 ? [] : ["ipv6"] }),
  async create({ settleTime = DEFAULT_SETTLE_TIME, ...site }, services) {
    await awaitIpv6({ ...site, settleTime: milliseconds(settleTime) }, services);
    return { id: "wait", state: { ipv6: site.ipv6 } };
  },
  update: async ({ state }) => state,
};
