import type * as pulumi from "@pulumi/pulumi";
import { checkIpv6Wait } from "../../provider/loadBalancer/guardArgs";
import { canonicalAddress } from "../../provider/network/addresses";
import { DynamicResource } from "../plumbing/dynamicResource";
import type { HttpsLoadBalancerArgs } from "./args";
import type { Address, DnsRecord, Scope } from "./parts";

/** Waits until a site that serves over IPv4 serves at its new IPv6 address too. It owns nothing. */
class Ipv6Wait extends DynamicResource {
  constructor(name: string, args: object, opts: pulumi.CustomResourceOptions) {
    super({ kind: "Ipv6Wait", check: checkIpv6Wait, outputs: [] }, name, args, opts);
  }
}

/** What the AAAA records wait for besides the rules: a new rule takes minutes to reach Google's edge. */
export function declareIpv6Wait(
  scope: Scope,
  { dns, settleTime }: HttpsLoadBalancerArgs,
  [ipv4, ipv6]: readonly Address[],
  [record]: readonly DnsRecord[],
  rules: readonly pulumi.Resource[],
): pulumi.Resource[] {
  if (!dns || !ipv4 || !ipv6 || !record) return [];
  const args = { ipv4: ipv4.ip, ipv6: ipv6.ip.apply(canonicalAddress), host: record.name, settleTime };
  return [new Ipv6Wait(...scope.child("ipv6Wait", "ipv6-wait", args, { dependsOn: [...rules] }))];
}
