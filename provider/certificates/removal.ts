import { UserError } from "../errors";
import { gkeOwnerOf } from "../gke/owner";
import { failedWith } from "../google/errors";
import type { Certificate } from "../google/types";
import type { Services } from "../services";
import { listed, quote } from "../text";
import { holds } from "./family";
import { describeProxy, Holders } from "./holders";
import { wasIssued } from "./status";

/**
 * Deletes certificates that nothing succeeds. Pulumi has dealt with the stack's own proxies by now, so a proxy that
 * still serves one of them is someone else's, and keeps it.
 */
export async function removeAll(members: readonly Certificate[], timeout: number, services: Services): Promise<void> {
  const { compute } = services.google;
  const held: Certificate[] = [];
  for (const member of members) {
    await compute.deleteCertificate(member.name).catch((error: unknown) => {
      if (!failedWith(error, "inUse")) throw error;
      held.push(member);
    });
  }

  const holders = new Holders(services, { timeout });
  const kept: string[] = [];
  for (const member of held.toSorted((a, b) => Number(wasIssued(a)) - Number(wasIssued(b)))) {
    const proxies = (await compute.listProxies()).filter((proxy) => holds(proxy, member));
    const needing = proxies.filter(
      (proxy) => !gkeOwnerOf(proxy) && (wasIssued(member) || proxy.certificates.length === 1),
    );
    if (needing.length > 0) {
      kept.push(`${quote(member.name)} is still in use by ${listed(needing.map(describeProxy))}.`);
      continue;
    }
    for (const proxy of proxies) {
      const rest = proxy.certificates.filter((name) => name !== member.name);
      if (gkeOwnerOf(proxy))
        await holders.awaitController(proxy, (names) => names.filter((name) => name !== member.name));
      else await holders.detach(proxy, [member.name], rest);
    }
    await compute.deleteCertificate(member.name);
  }
  if (kept.length > 0) {
    throw new UserError(
      `${kept.join(" ")} Deleting it would take hosts offline, so it is kept. Take it off the proxy and run again. ` +
        "If the proxy is in this stack, run with --refresh.",
    );
  }
}
