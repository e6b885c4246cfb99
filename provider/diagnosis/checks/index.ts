import { cached } from "../../cached";
import { type Finding, isError } from "../finding";
import { rivalsOf } from "../needs";
import type { Snapshot } from "../snapshot";
import { isPending, type Subject } from "../subject";
import { checkAttachment } from "./attachment";
import { checkCaa } from "./caa";
import { checkDns } from "./dns";
import { checkStatus, heldUp, waiting } from "./status";

const RANKS = { error: 0, warning: 1, info: 2 };

/** Returns a function that gives all the findings of a certificate in the snapshot, the gravest first. */
export function examiner(snapshot: Snapshot): (subject: Subject) => Finding[] {
  const known = new Map<Subject, Finding[]>();
  const setupOf = (subject: Subject): Finding[] => cached(known, subject, () => checkSetup(subject, snapshot));

  return (subject) => {
    const findings = [...checkStatus(subject, snapshot), ...setupOf(subject)];
    if (isPending(subject)) {
      // A rival that is merely slow shows the same status as a stuck one, so it is judged by its own setup.
      const stuck = rivalsOf(subject, snapshot).filter((rival) => setupOf(rival).some(blocksIssue));
      if (stuck.length > 0 && !findings.some(isError)) findings.push(heldUp(subject, stuck, snapshot));
      if (findings.every(({ code }) => code === "CAA_RESTRICTS")) findings.push(waiting(subject, snapshot));
    }
    return findings.sort((a, b) => RANKS[a.severity] - RANKS[b.severity]);
  };
}

function blocksIssue(found: Finding): boolean {
  return isError(found) || found.code === "UNUSED";
}

function checkSetup(subject: Subject, snapshot: Snapshot): Finding[] {
  const dns = checkDns(subject, snapshot);
  // A name that cannot be looked up has no CAA records to find either, and one finding says so.
  const silent = new Set(dns.filter(({ code }) => /SERVFAIL|LOOP|NOT_CHECKED/.test(code)).map(({ domain }) => domain));
  const caa = checkCaa(subject, snapshot).filter(({ code, domain }) => code.startsWith("CAA") || !silent.has(domain));
  const findings = [...checkAttachment(subject, snapshot), ...dns, ...caa];
  const renews = subject.managed && subject.status === "ACTIVE";
  return findings.map((found) =>
    renews && isError(found)
      ? { ...found, message: `${found.message} The next renewal of ${subject.name} will fail.` }
      : found,
  );
}
