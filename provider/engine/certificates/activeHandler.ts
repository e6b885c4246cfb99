import { awaitExisting, awaitReady } from "../../certificates/readiness";
import { isActive } from "../../certificates/status";
import { lastSegment } from "../../google/links";
import type { Certificate } from "../../google/types";
import { type ActiveInputs, checkActive } from "../../input/certificateArgs";
import { milliseconds } from "../../input/durations";
import { plainName } from "../../network/names";
import type { Services } from "../../services";
import { listed } from "../../text";
import type { Handler } from "../handler";
import { patienceOf } from "./state";

/** Stored state. A field never changes its name or meaning. */
export interface ActiveState {
  readonly certificate: string;
  readonly certificateId: string;
  readonly status: string;
  readonly expireTime?: string;
  /** The program gave only the certificate's name, which hides a reissue. */
  readonly byName?: boolean;
}

/** A wait that fails stores nothing, so the next `pulumi up` waits again. */
export const activeHandler: Handler<ActiveInputs, ActiveState> = {
  check: checkActive,
  diff: (state, inputs) => ({ changed: needsWait(state, inputs) }),
  isStale: wasReissued,
  create: async (inputs, services) => ({ id: "wait", state: await wait(inputs, services) }),
  update: async ({ state }, inputs, services) =>
    needsWait(state, inputs) || (await wasReissued(state, services)) ? wait(inputs, services) : state,
  async read({ state }, { google }) {
    const current = await google.compute.getCertificate(lastSegment(state.certificate));
    return current?.certificateId === state.certificateId
      ? { ...state, ...stateOf(state.certificate, current) }
      : undefined;
  },
};

function needsWait(state: ActiveState, { certificate, certificateId = state.certificateId }: ActiveInputs): boolean {
  return certificate !== state.certificate || certificateId !== state.certificateId;
}

async function wasReissued(
  { byName, certificate, certificateId }: ActiveState,
  { google }: Services,
): Promise<boolean> {
  const current = byName ? await google.compute.getCertificate(lastSegment(certificate)) : undefined;
  return current !== undefined && current.certificateId !== certificateId;
}

async function wait(inputs: ActiveInputs, services: Services): Promise<ActiveState> {
  const attachTime = milliseconds(inputs.attachTime ?? "0s");
  const certificate = await awaitExisting(lastSegment(inputs.certificate), attachTime, services);

  const records = (inputs.dnsRecords ?? []).filter((record) => certificate.domains.includes(plainName(record.name)));
  // Until the update ends, Pulumi shows only the first line of a message.
  const shown = records.map((record) => `${record.name} ${record.type} ${record.value}`);
  if (shown.length > 0 && !isActive(certificate)) {
    services.reporter.info(`Google issues the certificate once these DNS records exist: ${listed(shown)}`);
  }
  const reminder = shown.length > 0 ? `; it needs ${listed(shown, 2)}` : "";
  const patience = { ...patienceOf(inputs), attachTime, reminder };
  const ready = await awaitReady(certificate, patience, services);
  return { ...stateOf(inputs.certificate, ready), byName: inputs.certificateId === undefined };
}

function stateOf(path: string, { certificateId, status, expireTime }: Certificate): ActiveState {
  return { certificate: path, certificateId, status, expireTime };
}
