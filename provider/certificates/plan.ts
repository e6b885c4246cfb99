import { gkeOwnerOf } from "../gke/owner";
import type { Proxy } from "../google/types";
import { type Content, hasContent } from "./content";
import { type Family, holdersOf, holds, isServing, type Member } from "./family";
import { hasFailedForGood, isActive, wasIssued } from "./status";

export interface Wanted {
  /** Absent when any name will do. */
  readonly name?: string;
  readonly content: Content;
  readonly reissue: string;
  /** In a replacement, Pulumi moves its own proxies and then deletes the predecessor, which is when step 4 runs. */
  readonly replacing: boolean;
}

/** What this run has seen for itself, as certificate IDs. Time that an earlier run waited does not count. */
export interface Progress {
  /** It has been ACTIVE on every holder for the whole settle time. */
  readonly settled?: string;
  /** A handshake showed it after the others were detached. */
  readonly confirmed?: string;
}

export type Step =
  | { readonly kind: "retire"; readonly member: Member }
  | { readonly kind: "create"; readonly name?: string }
  | { readonly kind: "attach"; readonly successor: Member; readonly holders: readonly Proxy[] }
  | { readonly kind: "awaitActive" | "settle" | "switch" | "done"; readonly successor: Member };

/** The next step towards one certificate that has the wanted name and content. No step takes a host offline. */
export function nextStep(wanted: Wanted, family: Family, progress: Progress): Step {
  const successor = chooseSuccessor(wanted, family);
  const others = family.members.filter((member) => member !== successor);
  const othersServe = others.some((member) => isServing(member, family));
  const unconfirmed = successor && isServing(successor, family) && progress.confirmed !== successor.certificateId;

  // 1. Retire what serves nothing: it uses quota and holds up issuance. One that was just detached is the way back.
  const idle = others.find((member) => isSpare(member, family) && !(unconfirmed && wasIssued(member)));
  if (idle) return { kind: "retire", member: idle };

  // 2. Create the successor, as a bridge if its name is still in use, and attach it beside what is there.
  if (!successor) return { kind: "create", name: hasMemberNamed(wanted.name, family) ? undefined : wanted.name };
  const lacking = family.holders.filter((holder) => !holds(holder, successor));
  if (lacking.length > 0) return { kind: "attach", successor, holders: lacking };
  if (others.length === 0) return { kind: "done", successor };

  // 3. Wait until it is ACTIVE, and then for as long as Google may take to serve it.
  if (!isActive(successor)) return { kind: "awaitActive", successor };
  if (othersServe && progress.settled !== successor.certificateId) return { kind: "settle", successor };

  // 4. Detach the others and see that it is served. Step 1 deletes them; if that frees the name, go round again.
  const isBridge = wanted.name !== undefined && wanted.name !== successor.name;
  return { kind: wanted.replacing && !isBridge ? "done" : "switch", successor };
}

/**
 * The part of a family that a run with no kubeconfig has to deal with. While nothing serves there is no gap to avoid,
 * so a replacement leaves what GKE holds to Pulumi, which moves it.
 */
export function withinReach(wanted: Wanted, family: Family): Family {
  const behindGke = family.members.filter((member) => holdersOf(member, family).some(gkeOwnerOf));
  const serves = family.members.some((member) => isServing(member, family));
  if (!wanted.replacing || serves || behindGke.some(({ name }) => name === wanted.name)) return family;
  const members = family.members.filter((member) => !behindGke.includes(member));
  return { ...family, members, holders: family.holders.filter((holder) => !gkeOwnerOf(holder)) };
}

function chooseSuccessor(wanted: Wanted, family: Family): Member | undefined {
  const fit = family.members.filter(
    (member) => member.reissue === wanted.reissue && hasContent(member, wanted.content) && !hasFailedForGood(member),
  );
  if (wanted.name !== undefined && !hasMemberNamed(wanted.name, family)) return undefined;
  return fit.find(({ name }) => name === wanted.name) ?? fit.find((member) => isServing(member, family)) ?? fit[0];
}

function hasMemberNamed(name: string | undefined, { members }: Family): boolean {
  return members.some((member) => member.name === name);
}

/** It serves nothing, and each of its holders keeps another member, by which the next run finds that holder. */
function isSpare(member: Member, family: Family): boolean {
  const keepsAnother = (holder: Proxy): boolean =>
    family.members.some((other) => other !== member && holds(holder, other));
  return !isServing(member, family) && holdersOf(member, family).every(keepsAnother);
}
