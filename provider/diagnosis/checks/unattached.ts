/** A certificate that no proxy holds is either missing where it is needed, or left over. */

import { readMark } from "../../certificates/ownerMark";
import { describeOwner, gkeOwnerOf, gkeSourceOf } from "../../gke/owner";
import { takesHttps } from "../../google/computeObjects";
import type { ForwardingRule, Proxy } from "../../google/types";
import { HOUR } from "../../time";
import { type Finding, finding, notChecked } from "../finding";
import { keyOfNeed } from "../needs";
import type { Snapshot } from "../snapshot";
import type { Subject } from "../subject";
import { attach, remove } from "./fixes";
import { ANNOTATION_HINT, attachThrough, type GkeObject, isFromGke, wrongAnnotation } from "./gke";

/** GKE attaches what it makes within minutes. */
const LEFTOVER_AGE = HOUR;

/** The project's load balancer that one of a certificate's domains leads to. */
interface Destination {
  readonly domain: string;
  readonly rule: ForwardingRule;
  readonly proxy?: Proxy;
  readonly owner?: GkeObject;
}

export function onNoProxy(subject: Subject, snapshot: Snapshot): Finding[] {
  const { annotated, unread, project, now } = snapshot;
  const destinations = destinationsOf(subject, snapshot);
  const ingress = subject.api === "compute" ? annotated.get(subject.name) : undefined;
  if (ingress) {
    // A proxy's owner also knows which certificates the Ingress has now.
    const same = destinations.find(({ owner }) => owner && describeOwner(owner) === describeOwner(ingress));
    return [wrongAnnotation(same?.owner ?? ingress, subject)];
  }

  const needed = destinations.find((destination) => lacksCertificate(destination, snapshot));
  const abandoned = isFromGke(subject) && now - subject.createdAt > LEFTOVER_AGE;
  if (!needed && (abandoned || subject.issued)) return [unused(subject, project)];
  const unconfirmed = unread.cluster ? [notChecked("the annotations of an Ingress", unread.cluster)] : [];
  return [notAttached(subject, needed ?? destinations[0], snapshot), ...unconfirmed];
}

function destinationsOf({ domains }: Subject, { resolutions, topology }: Snapshot): Destination[] {
  return domains.flatMap((domain) => {
    const addresses = resolutions.get(keyOfNeed({ name: domain, kind: "address" }))?.values ?? [];
    const rules = addresses.flatMap((address) => topology.rulesAt(address));
    const rule = rules.find(takesHttps) ?? rules[0];
    const proxy = rule && topology.proxyOf(rule);
    return rule ? [{ domain, rule, proxy, owner: (proxy && gkeOwnerOf(proxy)) ?? gkeSourceOf(rule) }] : [];
  });
}

/** A map, or a certificate whose names are not known, gets the benefit of the doubt. */
function lacksCertificate({ domain, proxy }: Destination, { coverage }: Snapshot): boolean {
  const names = [domain, domain.replace(/^[^.]+/, "*")];
  const mayCover = (covered: readonly string[] = []): boolean =>
    covered.length === 0 || names.some((name) => covered.includes(name));
  return !proxy?.certificateMap && !proxy?.certificates.some((name) => mayCover(coverage.get(name)));
}

function notAttached(subject: Subject, destination: Destination | undefined, snapshot: Snapshot): Finding {
  const { project, topology } = snapshot;
  const { domain, rule, proxy, owner } = destination ?? {};
  const isCompute = subject.api === "compute";
  const where = owner ? describeOwner(owner) : `the forwarding rule ${rule?.name}`;
  const anywhere = [
    "Put it on a load balancer's HTTPS proxy, as `certificates` of HttpsLoadBalancer does.",
    ...(isCompute && !isFromGke(subject) && topology.ingresses.length > 0
      ? [`On a GKE Ingress: ${ANNOTATION_HINT}`]
      : []),
  ];
  const there = owner && isCompute ? attachThrough(owner, subject) : proxy && attach(subject, proxy, project);
  const effect = subject.managed
    ? "and Google validates it only through a load balancer that holds it"
    : "so it serves nothing";
  return finding("error", "NOT_ATTACHED", {
    message:
      `${subject.name} is not attached to any proxy, ${effect}.` +
      (rule ? ` ${domain} leads to ${where}, at ${rule.ipAddress}.` : ""),
    fix: [...(there ?? anywhere), "If it is left over, delete it:", remove(subject, project)],
  });
}

function unused(subject: Subject, project: string): Finding {
  const notes = [
    `${subject.name} is on no proxy, so it serves nothing and counts against the quota.`,
    subject.managed && subject.issued && "Its next renewal will fail.",
    readMark(subject.description) && "This package made it: if no stack declares it, it is left over.",
    isFromGke(subject) && "GKE made it, and leaves such certificates behind when a cluster is deleted.",
  ];
  return finding("warning", "UNUSED", {
    message: notes.filter(Boolean).join(" "),
    fix: ["Put it on a load balancer, or delete it:", remove(subject, project)],
  });
}
