import { describeProxy } from "../describeProxy";
import { UserError } from "../errors";
import { gkeOwnerOf } from "../gke/owner";
import { failedWith } from "../google/errors";
import type { Certificate } from "../google/types";
import type { Services } from "../services";
import { listed, quote } from "../text";
import { holds } from "./family";
import { Holders } from "./holders";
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
  // The unissued go first, while an issued member still keeps their proxy from being left with none.
  for (const member of held.toSorted((a, b) => Number(wasIssued(a)) - Number(wasIssued(b)))) {
    const proxies = (await compute.listProxies()).filter((proxy) => holds(proxy, member));
    const needing = proxies.filter(
      (proxy) => !gkeOwnerOf(proxy) && (wasIssued(member) || proxy.certificates.length === 1),
    );
    if (needing.length > 0) {
      kept.push(
        `${quote(member.name)} is still in use by ${listed(needing.map((proxy) => `the proxy ${describeProxy(proxy)}`))}.`,
      );
      continue;
    }
    const without = (names: readonly string[]): string[] => names.filter((name) => name !== member.name);
    for (const proxy of proxies) {
      if (gkeOwnerOf(proxy)) await holders.awaitController(proxy, without);
      else await holders.detach(proxy, [member.name], without(proxy.certificates));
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
