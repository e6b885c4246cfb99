import { randomBytes } from "node:crypto";
import { claim } from "../../certificates/claim";
import { hostsOf } from "../../certificates/content";
import { type Family, familyAmong, isBridged, isServing, type Ownership, withHolders } from "../../certificates/family";
import { ownerHash, withMark } from "../../certificates/ownerMark";
import { awaitReady } from "../../certificates/readiness";
import { Rotation } from "../../certificates/rotation";
import { assertNoHostIsInTransit, assertUploadIsCurrent } from "../../certificates/safeguards";
import { UserError } from "../../errors";
import { failedWith } from "../../google/errors";
import { certificatePath } from "../../google/links";
import type { Certificate } from "../../google/types";
import { standardUpload } from "../../input/certificateArgs";
import { inSendingOrder } from "../../input/domains";
import { deriveName, logicalNameOf } from "../../input/names";
import type { Services } from "../../services";
import { quote } from "../../text";
import { type Envelope, PartialFailure, type Saved } from "../handler";
import type { Deployment } from "./deployment";
import {
  type CertificateInputs,
  type CertificateState,
  specOf,
  observedOf,
  patienceOf,
  settingsOf,
  wantedBy,
} from "./state";

export interface Issue {
  readonly inputs: CertificateInputs & Envelope;
  /** The state of the resource that is being updated or replaced, if this process knows it. */
  readonly before?: CertificateState;
  /** An update cannot change the ID, so it keeps the name even if that was derived. */
  readonly updating: boolean;
}

/** Serves create and update: brings the cloud to the inputs, and fails with state from which any later run goes on. */
export async function issue(
  { inputs, before, updating }: Issue,
  deployment: Deployment,
  services: Services,
): Promise<Saved<CertificateState>> {
  const spec = specOf(inputs);
  const name = updating ? before?.name : inputs.name;
  const replacing = before !== undefined && !updating && !deployment.isDeletePutOff(before);
  const wanted = { ...wantedBy(spec), name, replacing };
  const certificates = await services.google.compute.listCertificates();
  const ownership = claim(certificates, before, {
    ...wanted,
    hosts: spec.domains,
    adopt: inputs.adopt,
    owners: [inputs.resourceUrn, ...(inputs.formerUrns ?? [])].map(ownerHash),
    isTaken: (lineage) => deployment.heirOf({ lineage }) !== undefined,
  });

  let attempted: string | undefined;
  const insert = async (fixed?: string): Promise<string> => {
    attempted = fixed ?? deriveName(name ?? logicalNameOf(inputs.resourceUrn), randomBytes(4).toString("hex"));
    const mark = { owner: ownerHash(inputs.resourceUrn), lineage: ownership.lineage, reissue: wanted.reissue };
    const content = "domains" in inputs ? { domains: inSendingOrder(inputs.domains) } : standardUpload(inputs);
    const description = withMark(inputs.description ?? "", mark);
    await services.google.compute.insertCertificate({ name: attempted, description, ...content });
    return attempted;
  };
  const safeguard = async (family: Family): Promise<void> => {
    if ("certificate" in inputs)
      assertUploadIsCurrent(inputs.certificate, wanted.content, family, services.clock.now());
    const hosts = { kept: spec.domains, wantedElsewhere: deployment.wantedByOthers(inputs.resourceUrn) };
    await assertNoHostIsInTransit(family, hosts, services.google.compute);
  };
  const save = (certificate: Certificate): Saved<CertificateState> => ({
    id: certificatePath(inputs.project, certificate.name),
    state: { ...ownership, ...spec, ...settingsOf(inputs), ...observedOf(certificate, inputs.project) },
  });

  const rotation = new Rotation(services, {
    ownership,
    wanted,
    insert,
    safeguard,
    ...patienceOf(inputs),
    kubeconfig: inputs.kubeconfig,
  });
  const certificate = await rotation.run(certificates).catch(async (error: unknown) => {
    const family = await lookAgain(ownership, services);
    const unsure = attempted !== undefined && (!family || failedWith(error, "transient"));
    const left =
      before ?? stateOfFamily(family, save) ?? (unsure && attempted ? save(placeholder(attempted)).state : undefined);
    if (!left) throw error;
    const bridged = !family || isBridged(left.certificateId, family);
    const state = { ...left, ...ownership, ...settingsOf(inputs), pending: true, bridged };
    throw new PartialFailure({ id: certificatePath(inputs.project, left.name), state }, explained(error, family));
  });

  if (before) services.reporter.status(`now ${quote(certificate.name)}, ${certificate.status}`);

  // A successor that has settled is ready, and with its predecessor still attached a handshake may show either.
  const tookOver = rotation.hasSettled && wanted.replacing;
  if (!("domains" in inputs) || !inputs.waitForActive || tookOver) return save(certificate);
  try {
    return save(await awaitReady(certificate, patienceOf(inputs), services));
  } catch (error) {
    const { id, state } = save(certificate);
    throw new PartialFailure({ id, state: { ...state, pending: true } }, error);
  }
}

async function lookAgain(ownership: Ownership, { google }: Services): Promise<Family | undefined> {
  try {
    return await withHolders(familyAmong(await google.compute.listCertificates(), ownership), google.compute);
  } catch {
    return undefined;
  }
}

/** With no state to go back to, name the oldest member that serves. A dependent given the successor would break. */
function stateOfFamily(
  family: Family | undefined,
  save: (certificate: Certificate) => Saved<CertificateState>,
): CertificateState | undefined {
  const member = family?.members.find((one) => isServing(one, family)) ?? family?.members[0];
  return member && { ...save(member).state, domains: hostsOf(member) };
}

/** A certificate whose insert may or may not have happened. */
function placeholder(name: string): Certificate {
  const unknown = { certificateId: "", description: "", createdAt: 0, managed: true, domains: [] };
  return { ...unknown, name, status: "PROVISIONING", domainStatus: {}, subjectAlternativeNames: [] };
}

function explained(error: unknown, family: Family | undefined): unknown {
  if (!(error instanceof UserError)) return error;
  const serving = family?.members.find((member) => isServing(member, family));
  const lines = [
    error.message,
    serving && failedWith(error, "quota") && "A change without a gap needs one spare SSL_CERTIFICATES slot.",
    serving && `The site is still served by ${quote(serving.name)}.`,
    "Run `pulumi up` again to go on, or revert the program to undo the change.",
  ];
  return new UserError(lines.filter(Boolean).join("\n"));
}
