import type { ManagerCertificate, MapEntry } from "../google/certificateManager";
import { anyCovers } from "../input/domains";

/** A certificate map as Google has it now. */
export interface MapSnapshot {
  readonly entries: readonly MapEntry[];
  /** By name. */
  readonly certificates: ReadonlyMap<string, ManagerCertificate>;
}

/** How a map answers for one host. */
export interface Answer {
  readonly host: string;
  readonly entry?: MapEntry;
  /** The entry's certificates that are good for the host. None means that the map does not cover it. */
  readonly certificates: readonly ManagerCertificate[];
}

/** Google takes the host's own entry, else its wildcard's, else the primary one, whatever their certificates are for. */
export function answersOf({ entries, certificates }: MapSnapshot, hosts: readonly string[]): Answer[] {
  const byHostname = new Map(entries.map((entry) => [entry.hostname, entry]));
  return [...new Set(hosts)].map((host) => {
    const entry = byHostname.get(host) ?? byHostname.get(host.replace(/^[^.]+/, "*")) ?? byHostname.get(undefined);
    const listed = (entry?.certificates ?? []).flatMap((name) => certificates.get(name) ?? []);
    return { host, entry, certificates: listed.filter(({ domains }) => anyCovers(domains, host)) };
  });
}

export function uncoveredIn(answers: readonly Answer[]): string[] {
  return answers.filter(({ certificates }) => certificates.length === 0).map(({ host }) => host);
}

/** The hosts that a map is meant for: those of its named entries, and those on its primary certificates. */
export function hostsOfMap({ entries, certificates }: MapSnapshot): string[] {
  return entries.flatMap(
    (entry) => entry.hostname ?? entry.certificates.flatMap((name) => certificates.get(name)?.domains ?? []),
  );
}
