/** Diagnosis for a whole project, or for named certificates in it. */

import { type Chain, chainsOf } from "./chain";
import { examiner } from "./checks";
import { checkQuota } from "./checks/quota";
import { type Finding, notChecked } from "./finding";
import { gather, type Sources } from "./gather";
import { attempt } from "./gather/attempt";
import type { Inventory } from "./inventory";
import type { Subject } from "./subject";

export interface CertificateReport {
  readonly subject: Subject;
  readonly findings: readonly Finding[];
  readonly chains: readonly Chain[];
}

export interface Report {
  readonly project: string;
  readonly certificates: readonly CertificateReport[];
  /** About the project as a whole. */
  readonly findings: readonly Finding[];
  /** False if something that bears on a verdict could not be read. */
  readonly complete: boolean;
}

export async function audit(inventory: Inventory, sources: Sources, kubeconfig?: string): Promise<Report> {
  const { all, subjects, unlisted } = inventory;
  const { project, compute } = sources.google;
  const findings: Finding[] = [];
  const [snapshot, quota] = await Promise.all([
    gather({ all, subjects, kubeconfig }, sources),
    attempt(compute.getCertificateQuota, (reason) => findings.push(notChecked("the certificate quota", reason))),
  ]);

  const examine = examiner(snapshot);
  const certificates = subjects.map((subject) => {
    const found = examine(subject);
    return { subject, findings: found, chains: chainsOf(subject, found, snapshot) };
  });

  const { topology } = snapshot;
  const isUnused = (subject: Subject): boolean =>
    subject.api === "compute" && !snapshot.unread.proxies && topology.placementOf(subject).holders.length === 0;
  const unused = all.filter(isUnused).map(({ name }) => name);
  if (quota) findings.push(...checkQuota(quota, unused, project));

  // A project that never enabled the API has no such certificates. One with a map has, so the quota project is at fault.
  if (unlisted && (!unlisted.disabled || topology.usesMaps)) {
    findings.push(notChecked("Certificate Manager's certificates", unlisted.reason));
  }
  const complete =
    !(unlisted && topology.usesMaps) &&
    certificates.every((report) => report.findings.every(({ code }) => code !== "NOT_CHECKED"));
  return { project, certificates, findings, complete };
}
