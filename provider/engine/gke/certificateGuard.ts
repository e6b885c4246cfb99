import { isDeepStrictEqual } from "node:util";
import { holds } from "../../certificates/family";
import { Holders } from "../../certificates/holders";
import { wasIssued } from "../../certificates/status";
import { checkGuard, type GuardInputs, type NamingInputs, needsNewObject } from "../../gke/managedCertificate";
import { type GkeOwner, gkeOwnerOf } from "../../gke/owner";
import type { Proxy } from "../../google/types";
import type { Services } from "../../services";
import type { Handler } from "../handler";

/** Fails a change of a `GkeManagedCertificate` that could not be finished, before its second object exists. */
export const guardHandler: Handler<GuardInputs, NamingInputs> = {
  check: checkGuard,
  diff: (state, inputs) => ({ changed: needsNewObject(state, inputs) }),
  create: async (inputs) => ({ id: "guard", state: stateOf(inputs) }),
  async update({ state }, inputs, services) {
    if (needsNewObject(state, inputs) && inputs.domains.some((domain) => state.domains.includes(domain))) {
      const holders = new Holders(services, { timeout: 0, kubeconfig: inputs.kubeconfig });
      await holders.assertCanAttach(await proxiesServing(state, services));
    }
    return stateOf(inputs);
  },
};

function stateOf({ domains, name, namespace }: NamingInputs): NamingInputs {
  return { domains, name, namespace };
}

/** The object depends on this resource, so its Compute certificate is found by GKE's prefix and the domains. */
async function proxiesServing({ domains, namespace }: NamingInputs, { google }: Services): Promise<Proxy[]> {
  const [certificates, proxies] = await Promise.all([google.compute.listCertificates(), google.compute.listProxies()]);
  const serving = certificates.filter(
    (found) =>
      found.name.startsWith("mcrt-") && wasIssued(found) && isDeepStrictEqual(found.domains.toSorted(), domains),
  );
  // An Ingress binds objects of its own namespace only. A Gateway names the Compute certificate, from anywhere.
  const mayBind = (owner?: GkeOwner): boolean => owner?.kind === "Gateway" || owner?.namespace === namespace;
  return proxies.filter((proxy) => mayBind(gkeOwnerOf(proxy)) && serving.some((found) => holds(proxy, found)));
}
