import { Advice } from "../../certificates/advice";
import { diagnoseManagerCertificate } from "../../diagnosis/diagnose";
import { type ActiveDnsInputs, checkActiveDns } from "../../dnsValidation/args";
import { awaitIssued, describeRecords, isIssued, readCertificate, takesOver } from "../../dnsValidation/waiting";
import { certificateManager, type ManagerCertificate } from "../../google/certificateManager";
import { lastSegment } from "../../google/links";
import type { Services } from "../../services";
import { listed } from "../../text";
import { patienceOf } from "../certificates/state";
import type { Handler } from "../handler";

/** Stored state. A field never changes its name or meaning. */
interface ActiveDnsState {
  readonly certificate: string;
  readonly issuance: string;
  /** It was seen issued, so there is nothing left to wait for. */
  readonly issued: boolean;
  readonly status: string;
  readonly expireTime?: string;
}

/** A wait that fails stores nothing, so the next `pulumi up` waits again and dependents keep the predecessor. */
export const activeDnsHandler: Handler<ActiveDnsInputs, ActiveDnsState> = {
  check: checkActiveDns,
  diff: (state, inputs) => ({ changed: needsLook(state, inputs) }),
  create: async (inputs, services) => ({ id: "wait", state: await wait(inputs, undefined, services) }),
  async update({ state }, inputs, services) {
    if (!needsLook(state, inputs)) return state;
    const predecessor = await certificateManager(services.google).getCertificate(lastSegment(state.certificate));
    return wait(inputs, predecessor, services);
  },
  async read({ state }, services) {
    const current = await certificateManager(services.google).getCertificate(lastSegment(state.certificate));
    if (!current) return undefined;
    // A renewal fails months after its record is removed, so this is the time to say so.
    if (state.issued) new Advice(services).give(await diagnoseManagerCertificate(current, services));
    return stateOf(state, current, services);
  },
};

function needsLook(state: ActiveDnsState, { certificate, issuance, wait = true }: ActiveDnsInputs): boolean {
  return certificate !== state.certificate || issuance !== state.issuance || (wait && !state.issued);
}

async function wait(
  inputs: ActiveDnsInputs,
  predecessor: ManagerCertificate | undefined,
  services: Services,
): Promise<ActiveDnsState> {
  const start = services.clock.now();
  const certificate = await readCertificate(inputs.certificate, services);
  const shown = describeRecords(inputs.records);
  if (shown.length > 0 && !isIssued(certificate, start)) {
    services.reporter.info(`Google issues and renews the certificate while these DNS records exist: ${listed(shown)}`);
  }
  const reminder = shown.length > 0 ? `; it needs ${listed(shown, 2)}` : "";
  const waits = inputs.wait !== false || takesOver(certificate, predecessor ? [predecessor] : [], start);
  const { timeout } = patienceOf(inputs);
  return stateOf(
    inputs,
    waits ? await awaitIssued(certificate, { start, timeout }, services, reminder) : certificate,
    services,
  );
}

function stateOf(
  { certificate, issuance }: Pick<ActiveDnsState, "certificate" | "issuance">,
  seen: ManagerCertificate,
  { clock }: Services,
): ActiveDnsState {
  return {
    certificate,
    issuance,
    issued: isIssued(seen, clock.now()),
    status: seen.status,
    expireTime: seen.expireTime,
  };
}
