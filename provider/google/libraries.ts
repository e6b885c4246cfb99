import type * as AuthLibrary from "google-auth-library";
import { createRequire } from "node:module";

const requireHere = createRequire(__filename);

/** Loads one of Google's libraries. They take a second to load, so it is done on first use: a preview needs none. */
function loadLibrary(id: string, from: NodeJS.Require = requireHere): unknown {
  // With this variable set they log whole requests and replies, which hold tokens and private keys.
  delete process.env.GOOGLE_SDK_NODE_LOGGING;
  return from(id);
}

export function authLibrary(): typeof AuthLibrary {
  return loadLibrary("google-auth-library") as typeof AuthLibrary;
}

/** Loads a file or a dependency of `@google-cloud/compute`, by its path from the package's entry point. */
export function loadFromCompute(id: string): unknown {
  return loadLibrary(id, createRequire(requireHere.resolve("@google-cloud/compute")));
}
