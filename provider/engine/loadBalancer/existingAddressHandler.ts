import { isDeepStrictEqual } from "node:util";
import { checkFreeForGke } from "../../gke/address";
import type { Google } from "../../google/types";
import { hasUnknown } from "../../input/rules";
import { assertPortsFree, findGlobalAddress, refersTo, usableAddress } from "../../loadBalancer/addresses";
import { checkExistingAddress, type ExistingAddressInputs } from "../../loadBalancer/guardArgs";
import type { Handler } from "../handler";

/** Stored state. A field never changes its name or meaning. */
export interface AddressState {
  readonly name: string;
  readonly address: string;
  /** The ports that were found free, and have been the stack's since. */
  readonly ports: readonly string[];
}

/** The ID is the IP, as only the ID stays known while an update is previewed: the rules must show no replacement. */
export const existingAddressHandler: Handler<ExistingAddressInputs, AddressState> = {
  check: checkExistingAddress,
  diff(state, inputs) {
    const same = !hasUnknown(inputs.reference) && refersTo(inputs.reference, state) && inputs.project === state.project;
    return { changed: !isDeepStrictEqual(state.ports, portsOf(inputs)), replaces: same ? [] : ["reference"] };
  },
  async create(inputs, services) {
    const { google } = services;
    const { name, address } = await usableAddress(google, inputs.reference, inputs.ipVersion);
    if (inputs.gke) await checkFreeForGke({ name, address }, inputs.gke, services);
    return { id: address, state: await withPorts({ name, address, ports: [] }, inputs, google) };
  },
  update: ({ state }, inputs, { google }) => withPorts(state, inputs, google),
  read: async ({ state }, { google }) =>
    (await findGlobalAddress(google, state.name))?.address === state.address ? state : undefined,
};

function portsOf({ listeners }: ExistingAddressInputs): string[] {
  return listeners.map(({ port }) => port);
}

async function withPorts(state: AddressState, inputs: ExistingAddressInputs, google: Google): Promise<AddressState> {
  const added = inputs.listeners
    .filter(({ port }) => !state.ports.includes(port))
    .map(({ name, port }) => ({ name, port: parseInt(port) }));
  if (added.length > 0) assertPortsFree(state, added, await google.compute.listForwardingRules());
  return { name: state.name, address: state.address, ports: portsOf(inputs) };
}
