import { UserError } from "../errors";
import type { Services } from "../services";
import { formatDuration, MINUTE, pause } from "../time";

/** Google says that a change takes several minutes to reach its edge. Many machines have no IPv6 to see it with. */
const UNSEEN_WAIT = 5 * MINUTE;

export interface SecondAddress {
  readonly ipv4: string;
  readonly ipv6: string;
  readonly host: string;
  readonly settleTime: number;
}

/** Resolves once AAAA records can be added to a site without a request failing. */
export async function awaitIpv6(
  { ipv4, ipv6, host, settleTime }: SecondAddress,
  { handshake, clock, reporter }: Pick<Services, "handshake" | "clock" | "reporter">,
): Promise<void> {
  const name = host.replace("*", "any");
  // A site that does not serve yet has no request to lose, and its certificate may be waiting for these records.
  if ((await handshake(ipv4, name)).kind !== "served") return;

  const start = clock.now();
  reporter.status(`waiting until ${ipv6} serves ${host}`);
  for (;;) {
    const result = await handshake(ipv6, name);
    if (result.kind === "served") return;
    const patience = result.kind === "unreachable" ? Math.min(settleTime, UNSEEN_WAIT) : settleTime;
    if (clock.now() - start < patience) {
      await pause(clock, start, start + patience);
    } else if (result.kind === "unreachable") {
      return reporter.info(
        `Could not connect to ${ipv6} from here, so its AAAA records follow after ${formatDuration(patience)}.`,
      );
    } else {
      throw new UserError(
        `${ipv6} did not serve ${host} within settleTime (${formatDuration(settleTime)}): ${result.reason}. ` +
          "No AAAA record was added. Run `pulumi up` again to go on waiting.",
      );
    }
  }
}
