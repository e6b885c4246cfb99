/** From the certificate to port 443: its proxies and their forwarding rules. */

import { describeProxy } from "../../describeProxy";
import { describeOwner, gkeOwnerOf } from "../../gke/owner";
import { lastSegment } from "../../google/links";
import type { ForwardingRule, Proxy } from "../../google/types";
import { listed } from "../../text";
import { command, type Finding, finding, notChecked } from "../finding";
import type { Snapshot } from "../snapshot";
import type { Subject } from "../subject";
import { ignores } from "../topology";
import { proxyKind, updateProxy } from "./fixes";
import { onNoProxy } from "./unattached";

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
  return finding("error", "NO_PORT_443", {
    domain,
    message: `${subject.name} is on the proxy ${describeProxy(proxy)}, which ${seen}. Google validates on port 443.`,
    fix: owner
      ? [
          "GKE makes the rule for port 443. Its events say what stops it:",
          command`kubectl describe ${owner.kind.toLowerCase()} ${owner.name} --namespace ${owner.namespace}`,
        ]
      : addRule(proxy, rules[0], project),
  });
}

/** The new rule takes the address and the scheme of the one that is there. */
function addRule(proxy: Proxy, sibling: ForwardingRule | undefined, project: string): string[] {
  const name = `${proxy.name.slice(0, 59)}-443`;
  const flags = [
    `--target-${proxyKind(proxy)}-proxy=${proxy.name}`,
    `--load-balancing-scheme=${sibling?.scheme ?? "EXTERNAL_MANAGED"}`,
    ...(sibling ? [`--address=${sibling.ipAddress}`] : []),
  ];
  return [
    sibling
      ? "Add a rule:"
      : "Add a rule, with --address if you have one, and the scheme EXTERNAL on a classic load balancer:",
    command`gcloud compute forwarding-rules create ${name} --global --ports 443 ${flags} --project ${project}`,
  ];
}
