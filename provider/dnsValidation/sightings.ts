import { shows } from "../certificates/handshakes";
import type { HandshakeResult } from "../network/types";
import type { Services } from "../services";
import type { Answer } from "./coverage";

const CERTIFICATES_TRIED = 10;

/** What an address showed for a host. */
export interface Sighting {
  readonly address: string;
  readonly host: string;
  readonly result: HandshakeResult;
  /** It was one of the certificates that the map has for the host. */
  readonly expected: boolean;
}

/** Asks each address for one host of each of the newest certificates, and leaves out what cannot be reached from here. */
export async function sight(
  addresses: readonly string[],
  answers: readonly Answer[],
  { handshake }: Services,
): Promise<Sighting[]> {
  const distinct = new Map(answers.map((answer) => [answer.certificates.map(({ name }) => name).join(), answer]));
  const newestFirst = [...distinct.values()].sort((a, b) => newestOf(b) - newestOf(a));
  const sightings = addresses.flatMap((address) =>
    newestFirst.slice(0, CERTIFICATES_TRIED).map(async ({ host: name, certificates }) => {
      // A label that is unlikely to have an entry of its own.
      const host = name.replace("*", "gcp-https-probe");
      const result = await handshake(address, host);
      return { address, host, result, expected: certificates.some((certificate) => shows(result, certificate)) };
    }),
  );
  return (await Promise.all(sightings)).filter(({ result }) => result.kind !== "unreachable");
}

function newestOf({ certificates }: Answer): number {
  return Math.max(...certificates.map(({ createdAt }) => createdAt));
}

export function describeSighting({ address, host, result }: Sighting): string {
  return result.kind === "served"
    ? `${address} answered for ${host} with another certificate`
    : `TLS for ${host} failed at ${address} (${result.reason})`;
}
