import { Advice } from "../../certificates/advice";
import { familyAmong, isBridged, withHolders } from "../../certificates/family";
import { missingCertificate } from "../../certificates/readiness";
import { removeAll } from "../../certificates/removal";
import { Rotation } from "../../certificates/rotation";
import { hasFailedForGood, wasIssued } from "../../certificates/status";
import { diagnose } from "../../diagnosis/diagnose";
import { messageOf } from "../../errors";
import type { Services } from "../../services";
import { quote } from "../../text";
import { type Envelope, type Handler, PartialFailure, type Saved } from "../handler";
import { changeOf, forecastOf, reasonsToIssue } from "./changes";
import type { Deployment } from "./deployment";
import { type Issue, issue } from "./issuing";
import {
  type CertificateInputs,
  type CertificateState,
  DELETED,
  specOf,
  observedOf,
  patienceOf,
  settingsOf,
  wantedBy,
} from "./state";

type CertificateHandler = Handler<CertificateInputs, CertificateState>;

/** The lifecycle of a managed or an uploaded certificate. The two differ only in `check`. */
export function certificateHandler(check: CertificateHandler["check"], deployment: Deployment): CertificateHandler {
  async function issueAndRecord(request: Issue, services: Services): Promise<Saved<CertificateState>> {
    const { resourceUrn, project, google } = request.inputs;
    const record = ({ state }: Saved<CertificateState>): void =>
      deployment.saw(resourceUrn, { ...state, resourceUrn, project, google });
    try {
      const saved = await issue(request, deployment, services);
      record(saved);
      return saved;
    } catch (error) {
      if (error instanceof PartialFailure) record((error as PartialFailure<CertificateState>).saved);
      throw error;
    }
  }

  return {
    check,
    declared: (inputs) => deployment.wants(inputs.resourceUrn, specOf(inputs).domains),
    diff(state, inputs, reporter) {
      deployment.saw(inputs.resourceUrn, state);
      const forecast = forecastOf(state, inputs);
      if (forecast) reporter.info(forecast);
      return changeOf(state, inputs);
    },
    isStale: (state, services) => isStale(state, deployment, services),
    create: (inputs, services) =>
      issueAndRecord({ inputs, before: deployment.predecessorOf(inputs), updating: false }, services),
    async update({ state }, inputs, services) {
      const startsWaiting = settingsOf(inputs).waitForActive && !state.waitForActive;
      const changed = state.pending || startsWaiting || reasonsToIssue(state, inputs).length > 0;
      if (changed || (await isStale(state, deployment, services))) {
        return (await issueAndRecord({ inputs, before: state, updating: true }, services)).state;
      }
      const updated = { ...state, ...settingsOf(inputs) };
      deployment.saw(inputs.resourceUrn, updated);
      return updated;
    },
    read: ({ state }, services) => refresh(state, services),
    delete: ({ state }, services) => deployment.inTurn(state, () => remove(state, deployment, services)),
  };
}

/** A member that is older than the one in state is a replaced predecessor, which Pulumi deletes by itself. */
async function isStale(state: CertificateState, deployment: Deployment, services: Services): Promise<boolean> {
  const { google, reporter } = services;
  try {
    const newest = familyAmong(await deployment.certificatesIn(google), state).members.at(-1);
    if (newest?.certificateId === state.certificateId && !hasFailedForGood(newest)) return false;
    reporter.info(`${quote(state.name)} is not as the last run recorded it: half changed, failed or gone. Mending it.`);
    return true;
  } catch (error) {
    reporter.warn(`Could not look for a half-done change to ${quote(state.name)}. ${messageOf(error)}`);
    return false;
  }
}

async function refresh(state: CertificateState & Envelope, services: Services): Promise<CertificateState | undefined> {
  const { google, reporter } = services;
  const found = familyAmong(await google.compute.listCertificates(), state);
  if (found.members.length === 0) return undefined;

  const own = found.members.find(({ certificateId }) => certificateId === state.certificateId);
  const observed = own ? observedOf(own, state.project) : { status: DELETED };
  if (!own || found.members.length > 1) {
    reporter.info(`A change to ${quote(state.name)} is half done. The next \`pulumi up\` finishes or undoes it.`);
    const bridged = isBridged(state.certificateId, await withHolders(found, google.compute));
    return { ...state, ...observed, pending: true, bridged };
  }
  if (hasFailedForGood(own))
    reporter.warn(`Google gave up on ${quote(own.name)}. The next \`pulumi up\` makes a new one.`);
  if (wasIssued(own)) new Advice(services).give(await diagnose(own, services));
  return { ...state, ...observed, bridged: undefined };
}

async function remove(state: CertificateState, deployment: Deployment, services: Services): Promise<void> {
  const heir = deployment.heirOf(state);
  if (heir?.certificateId === state.certificateId) deployment.putOffDelete(state);
  // The heir's next update deals with the whole family.
  if (heir?.pending) return;

  const certificates = await services.google.compute.listCertificates();
  const ownership = { lineage: state.lineage, adopted: state.adopted ?? heir?.adopted };
  const { members } = familyAmong(certificates, ownership);
  const unwanted = members.filter(({ certificateId }) => !deployment.holds(certificateId));
  if (unwanted.length === 0) return;
  if (!heir) return removeAll(unwanted, patienceOf(state).timeout, services);

  // The end of a replacement, whose create let the heir settle: step 4, on the proxies that Pulumi has not moved too.
  const gone = missingCertificate(heir.name, services);
  if (!members.some(({ certificateId }) => certificateId === heir.certificateId)) throw gone;
  await new Rotation(services, {
    ownership,
    wanted: { ...wantedBy(heir), name: heir.name, replacing: false },
    progress: { settled: heir.certificateId },
    insert: () => Promise.reject(gone),
    ...patienceOf(heir),
    kubeconfig: heir.kubeconfig,
  }).run(certificates);
  services.reporter.status(`now ${quote(heir.name)}`);
}
