import { isDeepStrictEqual } from "node:util";
import { handOver } from "../../certificates/handover";
import { UserError } from "../../errors";
import { describeOwner, gkeOwnerOf } from "../../gke/owner";
import { lastSegment } from "../../google/links";
import type { Proxy } from "../../google/types";
import { checkHandover, type HandoverInputs } from "../../input/certificateArgs";
import { type Handler, PartialFailure } from "../handler";
import { proxyNames } from "../proxyNames";
import { patienceOf } from "./state";

/** Stored state. A field never changes its name or meaning. */
export interface HandoverState {
  readonly sslCertificates: readonly string[];
  /** Every name that was given for the proxy or its GKE object. After an alias, the first is still the real one. */
  readonly proxies: readonly string[];
  /** The names of certificates that a failed update attached. */
  readonly attached?: readonly string[];
}

/** Two handovers of one deployment can lead to the same proxy, and the second need not wait again. */
const settled = new Set<string>();

export const handoverHandler: Handler<HandoverInputs, HandoverState> = {
  check: checkHandover,
  diff: (state, inputs) => ({
    changed: listChanges(state, inputs) || !isDeepStrictEqual(state.proxies, proxiesOf(inputs, state)),
  }),
  create: async (inputs) => ({
    id: "handover",
    state: { sslCertificates: inputs.sslCertificates, proxies: proxiesOf(inputs) },
  }),
  async update({ id, state }, inputs, services) {
    const proxies = proxiesOf(inputs, state);
    const next = { sslCertificates: inputs.sslCertificates, proxies };
    if (!listChanges(state, inputs)) return next;

    const attached = new Set(state.attached);
    const lists = {
      before: state.sslCertificates.map(lastSegment),
      after: inputs.sslCertificates.map(lastSegment),
      attached: [...attached],
    };
    const isOurs = (proxy: Proxy): boolean => {
      const owner = gkeOwnerOf(proxy);
      if (inputs.proxy) return proxy.collection === "targetHttpsProxies" && proxies.includes(proxy.name);
      if (inputs.gkeOwner) return owner !== undefined && proxies.includes(describeOwner(owner));
      return owner !== undefined && lists.before.some((name) => proxy.certificates.includes(name));
    };
    try {
      await handOver(
        {
          ...lists,
          ...patienceOf(inputs),
          kubeconfig: inputs.kubeconfig,
          isOurs,
          settled,
          onAttach: (name) => attached.add(name),
        },
        services,
      );
      return next;
    } catch (error) {
      const advice =
        "The proxy keeps the certificates that serve now. Run `pulumi up` again to go on, or revert the program.";
      const cause = error instanceof UserError ? new UserError(`${error.message}\n${advice}`) : error;
      throw new PartialFailure(
        { id, state: { sslCertificates: state.sslCertificates, proxies, attached: [...attached] } },
        cause,
      );
    }
  },
};

function listChanges(state: HandoverState, inputs: HandoverInputs): boolean {
  return state.attached !== undefined || !isDeepStrictEqual(state.sslCertificates, inputs.sslCertificates);
}

function proxiesOf({ proxy, gkeOwner }: HandoverInputs, state?: HandoverState): string[] {
  return proxyNames(state?.proxies, gkeOwner ? describeOwner(gkeOwner) : proxy);
}
