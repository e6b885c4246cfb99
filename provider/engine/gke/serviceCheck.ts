import { isDeepStrictEqual } from "node:util";
import { messageOf } from "../../errors";
import { isNotFound, readService } from "../../gke/cluster";
import { checkLookup, checkService, type ServiceLookup } from "../../gke/service";
import type { Services } from "../../services";
import { quote } from "../../text";
import type { Handler } from "../handler";

type LookedUp = Pick<ServiceLookup, "namespace" | "backends">;

/** Checks the Services that are given by name. One that it cannot see may still come, so that is only a warning. */
export const serviceCheckHandler: Handler<ServiceLookup, LookedUp> = {
  check: checkLookup,
  diff: (state, inputs) => ({ changed: differs(state, inputs) }),
  create: async (inputs, services) => ({ id: "check", state: await lookUp(inputs, services) }),
  update: async ({ state }, inputs, services) => (differs(state, inputs) ? lookUp(inputs, services) : state),
};

function differs(state: LookedUp, { namespace, backends }: LookedUp): boolean {
  return state.namespace !== namespace || !isDeepStrictEqual(state.backends, backends);
}

async function lookUp(
  { kind, namespace, backends, kubeconfig }: ServiceLookup,
  { reporter }: Services,
): Promise<LookedUp> {
  if (!kubeconfig) return { namespace, backends };
  for (const name of new Set(backends.map(({ service }) => service))) {
    const found = await readService(kubeconfig, namespace, name).catch((error: unknown) => {
      const reason = messageOf(error).replace(/\.$/, "");
      const effect = isNotFound(error) ? ` GKE sends no traffic through the ${kind} until it exists.` : "";
      reporter.warn(`Service ${quote(`${namespace}/${name}`)} was not checked: ${reason}.${effect}`);
    });
    const uses = backends.filter(({ service }) => service === name);
    if (found) uses.forEach(({ port, path }) => checkService(found, { kind, namespace, port, path }));
  }
  return { namespace, backends };
}
