import type * as gcp from "@pulumi/gcp";
import { loadGcp } from "../../plumbing/gcp";
import type { Scope } from "./scope";

/** Without a policy, Google accepts TLS 1.0. Its kind in `transform` is `sslPolicy`. */
export function declareTlsPolicy(scope: Scope): gcp.compute.SSLPolicy {
  const args = { profile: "MODERN", minTlsVersion: "TLS_1_2" };
  return new (loadGcp().compute.SSLPolicy)(...scope.named("sslPolicy", "tls", args));
}
