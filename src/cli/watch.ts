import { audit, type Report } from "../../provider/diagnosis/audit";
import type { Sources } from "../../provider/diagnosis/gather";
import { type Inventory, takeInventory } from "../../provider/diagnosis/inventory";
import { isPending } from "../../provider/diagnosis/subject";
import { failedWith } from "../../provider/google/errors";
import { MINUTE, pause } from "../../provider/time";
import type { DoctorOptions } from "./options";

/**
 * Polls until Google has issued or given up on every certificate, and resolves with the last report.
 * A report is shown only when it differs from the one before.
 */
export async function watch(
  { names, timeout, kubeconfig }: Pick<DoctorOptions, "names" | "timeout" | "kubeconfig">,
  sources: Sources,
  show: (report: Report) => void,
): Promise<Report> {
  const { google, clock } = sources;
  const start = clock.now();
  const deadline = start + timeout;
  let inventory = await takeInventory(names, google);
  let last: { statuses: string; verdicts: string; nextLook: number } | undefined;

  for (;;) {
    const now = clock.now();
    const statuses = statusesOf(inventory);
    const over = now >= deadline || !inventory.subjects.some(isPending);
    // A poll is two lists. A look asks DNS about every domain, so it is rarer.
    if (over || statuses !== last?.statuses || now >= last.nextLook) {
      const report = await audit(inventory, sources, kubeconfig);
      const verdicts = verdictsOf(report);
      if (statuses !== last?.statuses || verdicts !== last.verdicts) show(report);
      if (over) return report;
      last = { statuses, verdicts, nextLook: now + Math.min(now - start, MINUTE) };
    }
    await pause(clock, start, deadline);
    try {
      const latest = await takeInventory(names, google);
      // A list that fails once must not make its certificates look finished.
      if (!latest.unlisted || inventory.unlisted) inventory = latest;
    } catch (error) {
      if (!failedWith(error, "transient")) throw error;
    }
  }
}

function statusesOf({ subjects }: Inventory): string {
  return JSON.stringify(
    subjects.map(({ name, status, domainStatus }) => [name, status, Object.entries(domainStatus).sort()]),
  );
}

function verdictsOf({ certificates }: Report): string {
  return JSON.stringify(certificates.map(({ findings }) => findings.map(({ code, domain }) => [code, domain])));
}
