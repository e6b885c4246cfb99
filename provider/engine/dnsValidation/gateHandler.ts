import { isDeepStrictEqual } from "node:util";
import { checkGate, type GateInputs } from "../../dnsValidation/args";
import { openGate } from "../../dnsValidation/gate";
import { proxyNames } from "../proxyNames";
import { UserError } from "../../errors";
import { gkeOwnerOf } from "../../gke/owner";
import { lastSegment } from "../../google/links";
import type { Proxy } from "../../google/types";
import type { Services } from "../../services";
import { quote } from "../../text";
import { patienceOf } from "../certificates/state";
import type { Handler } from "../handler";

/** Stored state. A field never changes its name or meaning. */
interface GateState extends Pick<GateInputs, "map" | "certificateMap" | "hosts" | "revision"> {
  readonly proxies: readonly string[];
}

/** Stands before the proxy of every component, with a map or without, so that it sees each move between the two. */
export const gateHandler: Handler<GateInputs, GateState> = {
  check: checkGate,
  diff(state, inputs) {
    if (state.map && !inputs.map) throw cannotLeave(state.map, inputs.resourceUrn);
    return { changed: mapChanges(state, inputs) || !isDeepStrictEqual(state.proxies, stateOf(inputs, state).proxies) };
  },
  create: async (inputs, services) => ({ id: "gate", state: await pass(inputs, undefined, services) }),
  update: async ({ state }, inputs, services) =>
    mapChanges(state, inputs) ? pass(inputs, state, services) : stateOf(inputs, state),
};

function mapChanges(state: GateState, inputs: GateInputs): boolean {
  return (["map", "hosts", "revision"] as const).some((key) => !isDeepStrictEqual(state[key], inputs[key]));
}

function stateOf({ map, certificateMap, hosts, revision, proxy }: GateInputs, before?: GateState): GateState {
  return { map, certificateMap, hosts, revision, proxies: proxyNames(before?.proxies, proxy) };
}

async function pass(inputs: GateInputs, before: GateState | undefined, services: Services): Promise<GateState> {
  const next = stateOf(inputs, before);
  const { map, hosts = [], gkeOwner } = inputs;
  if (!map) return next;
  const isOurs = (proxy: Proxy): boolean => {
    if (!gkeOwner) return proxy.collection === "targetHttpsProxies" && next.proxies.includes(proxy.name);
    const owner = gkeOwnerOf(proxy);
    return (["kind", "namespace", "name"] as const).every((key) => owner?.[key] === gkeOwner[key]);
  };
  const proxies = (await services.google.compute.listProxies()).filter(isOurs);
  await openGate({ map, hosts, proxies, writable: before?.proxies ?? [], ...patienceOf(inputs) }, services);
  return next;
}

function cannotLeave(map: string, urn: string): UserError {
  return new UserError(
    [
      `This load balancer serves from the certificate map ${quote(lastSegment(map))} and cannot leave it without a gap: ` +
        "Google neither validates nor serves a proxy's own certificates while it has a map. Nothing was taken away. Choose one:",
      '  - Stay on the map with validation: "dns". It covers every host that the other kind can.',
      "  - Declare a second load balancer with a SelfManagedCertificate, move DNS to it, then remove this one. " +
        "A ManagedCertificate can take over there afterwards. docs/dns-validation.md has the steps.",
      "  - Accept failed requests until the certificates are issued and served:",
      `    pulumi up --replace '${urn.replaceAll("'", "'\\''")}'`,
    ].join("\n"),
  );
}
