/** From the certificate to port 443: its proxies and their forwarding rules. */

import { readMark } from "../../certificates/ownerMark";
import { describeOwner, gkeOwnerOf } from "../../gke/owner";
import { lastSegment } from "../../google/links";
import type { ForwardingRule, Proxy } from "../../google/types";
import { listed } from "../../text";
import { HOUR } from "../../time";
import { command, type Finding, finding, notChecked } from "../finding";
import { keyOfNeed } from "../needs";
import type { Snapshot } from "../snapshot";
import type { Subject } from "../subject";
import { ignores, ownerOfRule, takesHttps } from "../topology";
import { attach, describeProxy, proxyKind, remove, updateProxy } from "./fixes";
import { ANNOTATION_HINT, attachThrough, isFromGke, wrongAnnotation } from "./gke";

/** GKE attaches what it makes within minutes. */
const LEFTOVER_AGE = HOUR;

export function checkAttachment(subject: Subject, snapshot: Snapshot): Finding[] {
  // Certificate Manager's other certificates are issued and renewed with no load balancer at all.
  if (subject.api === "certificatemanager" && subject.validation !== "load-balancer") return [];
  const { topology, unread, project } = snapshot;
  const unseen = unread.proxies ?? (subject.api === "certificatemanager" ? unread.entries : undefined);
  if (unseen) return [notChecked(`which proxies hold ${subject.name}`, unseen)];

  const { holders, serving } = topology.placementOf(subject);
  if (holders.length === 0) return onNoProxy(subject, snapshot);
  if (serving.length > 0) return [];

  const heeding = holders.filter((proxy) => !ignores(proxy, subject));
  const [proxy] = heeding;
  if (!proxy) return holders.slice(0, 1).map((holder) => overriddenByMap(subject, holder, project));
  if (!subject.managed) return [];
  if (unread.rules) return [notChecked(`the forwarding rules and addresses of ${subject.name}`, unread.rules)];
  return [noPort443(subject, proxy, topology.rulesOf(proxy), project)];
}

export function overriddenByMap(subject: Subject, proxy: Proxy, project: string, domain?: string): Finding {
  const map = lastSegment(proxy.certificateMap ?? "");
  const owner = gkeOwnerOf(proxy);
  return finding("error", "OVERRIDDEN_BY_MAP", {
    domain,
    message: `The proxy ${describeProxy(proxy)} lists ${subject.name}, but serves the certificate map ${map} and ignores its list.`,
    fix: [
      `If the map is meant to serve, take ${subject.name} off the proxy and delete it.`,
      ...(owner
        ? [`If not, remove networking.gke.io/certmap from ${describeOwner(owner)}.`]
        : [
            "If not, detach the map, which ends TLS for its hosts:",
            updateProxy(proxy, "--clear-certificate-map", project),
          ]),
    ],
  });
}

export function noPort443(
  subject: Subject,
  proxy: Proxy,
  rules: readonly ForwardingRule[],
  project: string,
  domain?: string,
): Finding {
  const ports = rules.map(({ ipAddress, ports: [first] }) => `port ${first} of ${ipAddress}`);
  const seen = rules.length > 0 ? `is reached on ${listed(ports, 3)}` : "has no forwarding rule";
  const owner = gkeOwnerOf(proxy);
  const flags = [
    `--target-${proxyKind(proxy)}-proxy=${proxy.name}`,
    ...rules.slice(0, 1).map((rule) => `--address=${rule.ipAddress}`),
  ];
  const create = command`gcloud compute forwarding-rules create ${`${proxy.name.slice(0, 59)}-443`} --global --ports 443 --project ${project}`;
  return finding("error", "NO_PORT_443", {
    domain,
    message: `${subject.name} is on the proxy ${describeProxy(proxy)}, which ${seen}. Google validates on port 443.`,
    fix: owner
      ? [
          "GKE makes the rule for port 443. Its events say what stops it:",
          command`kubectl describe ${owner.kind.toLowerCase()} ${owner.name} --namespace ${owner.namespace}`,
        ]
      : [
          "Add a rule (with --load-balancing-scheme EXTERNAL_MANAGED unless the load balancer is a classic one):",
          [create, ...flags.map((flag) => command`${flag}`.trim())].join(" "),
        ],
  });
}

function onNoProxy(subject: Subject, snapshot: Snapshot): Finding[] {
  const { topology, annotated, resolutions, unread, project, now } = snapshot;
  const ingress = subject.api === "compute" ? annotated.get(subject.name) : undefined;
  const rules = subject.domains
    .flatMap((name) => resolutions.get(keyOfNeed({ name, kind: "address" }))?.values ?? [])
    .flatMap((address) => topology.rulesAt(address));
  const front = rules.find(takesHttps) ?? rules[0];
  const proxy = front && topology.proxyOf(front);
  const owner = (proxy && gkeOwnerOf(proxy)) ?? (front && ownerOfRule(front));
  if (ingress)
    return [wrongAnnotation(owner && describeOwner(owner) === describeOwner(ingress) ? owner : ingress, subject)];

  const abandoned = isFromGke(subject) && now - subject.createdAt > LEFTOVER_AGE;
  if (abandoned || subject.issued) return [unused(subject, project)];

  const destination = owner ? describeOwner(owner) : `the forwarding rule ${front?.name}`;
  const hint = topology.ingresses.length > 0 && subject.api === "compute" && !isFromGke(subject);
  const elsewhere = [
    "Put it on a load balancer's HTTPS proxy: `certificates` of HttpsLoadBalancer, or `sslCertificates` of a proxy.",
    ...(hint ? [`For a GKE Ingress: ${ANNOTATION_HINT}`] : []),
  ];
  const viaGke = owner && subject.api === "compute" ? attachThrough(owner, subject) : undefined;
  const notAttached = finding("error", "NOT_ATTACHED", {
    message:
      `${subject.name} is on no proxy, and Google validates a certificate only through a load balancer that holds it.` +
      (front ? ` Its domain leads to ${destination}, at ${front.ipAddress}.` : ""),
    fix: [
      ...(viaGke ?? (proxy ? attach(subject, proxy, project) : elsewhere)),
      "If it is left over, delete it:",
      remove(subject, project),
    ],
  });
  return [notAttached, ...(unread.cluster ? [notChecked("the Ingress's annotations", unread.cluster)] : [])];
}

function unused(subject: Subject, project: string): Finding {
  const origin = readMark(subject.description)
    ? " This package made it: if no stack declares it, it is left over."
    : isFromGke(subject)
      ? " GKE made it, and leaves such certificates behind when a cluster is deleted."
      : "";
  const renewal = subject.managed && subject.issued ? " Its next renewal will fail." : "";
  return finding("warning", "UNUSED", {
    message: `${subject.name} is on no proxy, so it serves nothing and counts against the quota.${renewal}${origin}`,
    fix: ["Put it on a load balancer, or delete it:", remove(subject, project)],
  });
}
