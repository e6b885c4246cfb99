/** Diagnosis for a whole project, or for named certificates in it. */

import { messageOf, UserError } from "../errors";
import { certificateManager } from "../google/certificateManager";
import { failedWith } from "../google/errors";
import type { Google } from "../google/types";
import { listed, quote } from "../text";
import { type Chain, chainsOf } from "./chain";
import { examiner } from "./checks";
import { checkQuota } from "./checks/quota";
import { type Finding, notChecked } from "./finding";
import { gather, type Sources } from "./gather";
import { attempt } from "./gather/attempt";
import { fromCompute, fromManager, type Subject } from "./subject";

/** The certificates of a project, and those among them that were asked about. */
export interface Inventory {
  readonly all: readonly Subject[];
  readonly subjects: readonly Subject[];
  /** Why Certificate Manager's certificates could not be listed, when all were asked about. */
  readonly unlisted?: { readonly reason: string; readonly disabled: boolean };
}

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

/** It rejects when there is nothing to look at: Compute does not answer, or a name is not there. */
export async function takeInventory(names: readonly string[], google: Google): Promise<Inventory> {
  const all = (await google.compute.listCertificates()).map(fromCompute);
  let unlisted: Inventory["unlisted"];
  try {
    all.push(...(await certificateManager(google).listCertificates()).map(fromManager));
  } catch (error) {
    unlisted = { reason: messageOf(error), disabled: failedWith(error, "disabled") };
  }

  const wanted = new Set(names);
  const present = new Set(all.map(({ name }) => name));
  const missing = [...wanted].filter((name) => !present.has(name));
  if (missing.length > 0) {
    throw new UserError(
      `Project ${quote(google.project)} has no global certificate named ${listed(missing.map(quote), 5)}. ` +
        (unlisted?.disabled === false ? unlisted.reason : "Run doctor with no name to list them all."),
    );
  }
  return wanted.size > 0
    ? { all, subjects: all.filter(({ name }) => wanted.has(name)) }
    : { all, subjects: all, unlisted };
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
