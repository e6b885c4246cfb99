import { once } from "node:events";
import type { Duplex } from "node:stream";

const RECORD_HEADER = 5;
/** The record's header, the handshake's header, the version and the random bytes. */
const FIXED_PART = RECORD_HEADER + 4 + 2 + 32;
const SERVER_NAME = 0;

/**
 * The host that a TLS client asks for, leaving its message unread. Node's own callback cannot do: it adds the chosen
 * certificate to the default one, so a client that prefers the default's key type would still get that.
 */
export async function peekServerName(socket: Duplex): Promise<string | undefined> {
  let hello = Buffer.alloc(0);
  while (hello.length < RECORD_HEADER || hello.length < RECORD_HEADER + hello.readUInt16BE(3)) {
    await once(socket, "readable");
    const chunk = socket.read() as Buffer | null;
    if (chunk) hello = Buffer.concat([hello, chunk]);
  }
  socket.unshift(hello);

  let at = FIXED_PART;
  // The session ID, the cipher suites and the compression methods each start with their length.
  for (const width of [1, 2, 1]) at += width + hello.readUIntBE(at, width);
  for (at += 2; at < hello.length; at += 4 + hello.readUInt16BE(at + 2)) {
    if (hello.readUInt16BE(at) !== SERVER_NAME) continue;
    return hello.toString("latin1", at + 9, at + 9 + hello.readUInt16BE(at + 7)).toLowerCase();
  }
  return undefined;
}
