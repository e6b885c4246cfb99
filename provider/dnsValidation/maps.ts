import { UserError } from "../errors";
import { certificateManager } from "../google/certificateManager";
import { failedWith } from "../google/errors";
import { lastSegment } from "../google/links";
import type { Proxy } from "../google/types";
import type { Services } from "../services";
import { listed, quote } from "../text";
import { formatDuration, MINUTE, pause } from "../time";
import { type Answer, answersOf, type MapSnapshot, uncoveredIn } from "./coverage";
import { awaitIssued, type Deadline, isIssued } from "./waiting";

export const MOST_SHOWN = 10;
/** Google's figure for a change to a load balancer to reach every edge. */
export const SWITCH_TIME = 10 * MINUTE;

/** By name, as a proxy may spell the map's project as its ID or its number. */
export function hasMap({ certificateMap = "" }: Proxy, map: string): boolean {
  return lastSegment(certificateMap) === lastSegment(map);
}

export async function readMap(map: string, { google }: Services): Promise<MapSnapshot> {
  const manager = certificateManager(google);
  const entries = await manager.listEntries(map).catch((error: unknown) => {
    if (!failedWith(error, "notFound")) throw error;
    throw new UserError(
      `Project ${quote(google.project)} has no certificate map ${quote(lastSegment(map))}. ` +
        "Check its name. If this stack made it, run `pulumi up --refresh` to make it again.",
    );
  });
  const certificates = await manager.listCertificates();
  return { entries, certificates: new Map(certificates.map((certificate) => [certificate.name, certificate])) };
}

export function assertCovers(map: string, answers: readonly Answer[]): void {
  const uncovered = uncoveredIn(answers);
  if (uncovered.length === 0) return;
  throw new UserError(
    `The certificate map ${quote(lastSegment(map))} has no certificate for ${listed(uncovered, MOST_SHOWN)}. ` +
      "Each host needs an entry, its own or its wildcard's or the primary one, whose certificate covers it.",
  );
}

/** Waits until the map has an issued certificate for each host, in an entry that has reached every frontend. */
export async function awaitMapReady(
  map: string,
  hosts: readonly string[],
  deadline: Deadline,
  services: Services,
): Promise<Answer[]> {
  const { clock, reporter } = services;
  const { start, timeout } = deadline;
  for (;;) {
    const answers = answersOf(await readMap(map, services), hosts);
    assertCovers(map, answers);
    const unissued = answers.find((answer) => !isReady(answer, clock.now()))?.certificates ?? [];
    const awaited = unissued.find(({ status }) => status === "PROVISIONING") ?? unissued[0];
    if (awaited) {
      await awaitIssued(awaited, deadline, services);
      continue;
    }

    const pending = answers.filter(({ entry }) => entry?.state !== "ACTIVE").map(({ host }) => host);
    if (pending.length === 0) return answers;
    if (clock.now() >= start + timeout) {
      throw new UserError(
        `Timed out after ${formatDuration(timeout)}: the map's entries for ${listed(pending, MOST_SHOWN)} are still ` +
          "PENDING. Nothing is lost: the next `pulumi up` goes on waiting.",
      );
    }
    reporter.status(`waiting for the map's entries to reach every frontend: ${listed(pending, 3)}`);
    await pause(clock, start, start + timeout);
  }
}

export function isReady({ certificates }: Answer, now: number): boolean {
  return certificates.some((certificate) => isIssued(certificate, now));
}
