/** Diagnosis for a deployment, where many certificates may ask at once. */

import { cached } from "../cached";
import { messageOf } from "../errors";
import { batched } from "../google/batch";
import { certificateManager, type ManagerCertificate } from "../google/certificateManager";
import type { Certificate, Google } from "../google/types";
import { SECOND } from "../time";
import { examiner } from "./checks";
import { type Finding, notChecked } from "./finding";
import { gather, type Sources } from "./gather";
import { attempt } from "./gather/attempt";
import { fromCompute, fromManager, type Subject } from "./subject";

interface Question {
  readonly subject: Subject;
  readonly sources: Sources;
}

type Examine = (subject: Subject) => Finding[];

/** A wait does not poll while it diagnoses, so a domain whose servers are silent must not hold it for long. */
const DNS_TIME = 20 * SECOND;

const batches = new WeakMap<Google, (question: Question) => Promise<Examine>>();

/** What holds a certificate up, or will fail its renewal. It never rejects. Concurrent calls share one snapshot. */
export async function diagnose(certificate: Certificate, sources: Sources): Promise<Finding[]> {
  const findings = await examineInBatch({ subject: fromCompute(certificate), sources });
  // An upload may wait unused for as long as its owner likes.
  return findings.filter(({ code }) => certificate.managed || code !== "UNUSED");
}

/** As `diagnose`, for a Certificate Manager certificate. */
export function diagnoseManagerCertificate(certificate: ManagerCertificate, sources: Sources): Promise<Finding[]> {
  return examineInBatch({ subject: fromManager(certificate), sources });
}

async function examineInBatch(question: Question): Promise<Finding[]> {
  const { subject, sources } = question;
  try {
    const join = cached(batches, sources.google, () => batched(examinerFor));
    return (await join(question))(subject);
  } catch (error) {
    return [notChecked(subject.name, messageOf(error))];
  }
}

async function examinerFor(batch: Set<Question>): Promise<Examine> {
  const questions = [...batch];
  const [{ sources }] = questions as [Question];
  const { google } = sources;
  const subjects = questions.map(({ subject }) => subject);
  const asksOf = (api: Subject["api"]): boolean => subjects.some((subject) => subject.api === api);
  const [inCompute = [], inManager = []] = await Promise.all([
    asksOf("compute") ? attempt(() => google.compute.listCertificates()) : [],
    asksOf("certificatemanager") ? attempt(certificateManager(google).listCertificates) : [],
  ]);
  const all = [...inCompute.map(fromCompute), ...inManager.map(fromManager)];
  return examiner(await gather({ subjects, all }, sources, DNS_TIME));
}
