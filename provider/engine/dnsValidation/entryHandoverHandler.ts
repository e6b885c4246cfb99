import { isDeepStrictEqual } from "node:util";
import { checkEntryHandover, type EntryHandoverInputs } from "../../dnsValidation/args";
import { awaitIssued, readCertificate, takesOver } from "../../dnsValidation/waiting";
import { certificateManager } from "../../google/certificateManager";
import { lastSegment } from "../../google/links";
import { patienceOf } from "../certificates/state";
import type { Handler } from "../handler";

/** Stored state. A field never changes its name or meaning. */
interface EntryHandoverState {
  readonly certificates: readonly string[];
}

/** Holds a map's entries back until each certificate that takes over a host from another is issued. */
export const entryHandoverHandler: Handler<EntryHandoverInputs, EntryHandoverState> = {
  check: checkEntryHandover,
  diff: (state, { certificates }) => ({ changed: !isDeepStrictEqual(state.certificates, certificates) }),
  create: async ({ certificates }) => ({ id: "handover", state: { certificates } }),
  async update({ state }, inputs, services) {
    const before = new Set(state.certificates.map(lastSegment));
    const newcomers = inputs.certificates.filter((id) => !before.has(lastSegment(id)));
    if (newcomers.length > 0) {
      const deadline = { start: services.clock.now(), timeout: patienceOf(inputs).timeout };
      const existing = await certificateManager(services.google).listCertificates();
      const predecessors = existing.filter(({ name }) => before.has(name));
      for (const id of newcomers) {
        const newcomer = await readCertificate(id, services);
        if (takesOver(newcomer, predecessors, deadline.start)) await awaitIssued(newcomer, deadline, services);
      }
    }
    return { certificates: inputs.certificates };
  },
};
