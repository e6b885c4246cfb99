import { cached } from "../cached";
import { connect } from "../google/connect";
import type { Google } from "../google/types";
import { handshake } from "../network/handshake";
import { createResolver } from "../network/resolver";
import { systemClock } from "../time";
import type { Host } from "./adapter";
import { EngineLink } from "./engineLink";

/** The real world, as Pulumi's dynamic provider process has it. */
export function processHost(): Host {
  // Pulumi puts the engine's address among the process's arguments, after its own logging flags.
  const engine = new EngineLink(process.argv.findLast((argument) => /^[\w.]+:\d+$/.test(argument)) ?? "");
  const beforeWrite = (): Promise<void> => engine.assertAlive();
  const resolver = createResolver(process.env);
  // Resources that share a connection share its tokens and its reads.
  const connections = new Map<string, Google>();

  return {
    declarations: new Map(),
    reporterFor: (urn) => engine.reporterFor(urn),
    flush: () => engine.flush(),
    servicesFor({ resourceUrn, project, google: settings }) {
      const key = JSON.stringify([project, settings]);
      return {
        google: cached(connections, key, () => connect(settings, project, { beforeWrite })),
        resolver,
        handshake,
        clock: systemClock,
        reporter: engine.reporterFor(resourceUrn),
        beforeWrite,
      };
    },
  };
}
