import type * as gcp from "@pulumi/gcp";
import * as pulumi from "@pulumi/pulumi";
import { loadGcp } from "../../plumbing/gcp";
import { idOf, picked, type Scope } from "../parts";
import { cdnPolicyOf } from "./cdn";
import { SERVICE_FIELDS } from "./fields";
import type { CdnOrIap, ServiceOptions } from "./types";

/** The global external Application Load Balancer. The provider's default differs between its versions. */
export const SCHEME = "EXTERNAL_MANAGED";

/** Google's default. The provider refuses a service's CDN policy that has neither this nor a cache key policy. */
const SIGNED_URL_CACHE_SECONDS = 3600;

/** A backend service with the options that every kind shares, and `own`. */
export function declareService(
  scope: Scope,
  role: string,
  options: ServiceOptions & CdnOrIap,
  own: gcp.compute.BackendServiceArgs,
  after: readonly pulumi.Resource[] = [],
): gcp.compute.BackendService {
  const { cdn, logging } = options;
  const iap = options.iap === true ? {} : options.iap || undefined;
  const args: gcp.compute.BackendServiceArgs = {
    loadBalancingScheme: SCHEME,
    ...picked(options, SERVICE_FIELDS),
    ...own,
    securityPolicy: idOf(options.securityPolicy),
    edgeSecurityPolicy: idOf(options.edgeSecurityPolicy),
    enableCdn: Boolean(cdn),
    cdnPolicy: cdn ? { signedUrlCacheMaxAgeSec: SIGNED_URL_CACHE_SECONDS, ...cdnPolicyOf(cdn) } : undefined,
    // The provider keeps Google's value for a block that is left out, so switching one off has to be said.
    logConfig: logging ? { enable: true, sampleRate: 1, ...(logging === true ? {} : logging) } : { enable: false },
    iap: {
      enabled: iap !== undefined,
      oauth2ClientId: iap?.oauth2ClientId,
      oauth2ClientSecret: iap?.oauth2ClientSecret && pulumi.secret(iap.oauth2ClientSecret),
    },
  };
  const service = new (loadGcp().compute.BackendService)(
    ...scope.named("backendService", role, args, { dependsOn: [...after] }),
  );
  if (iap?.members) {
    // One binding, not a member each: deleting a member that moved in the list would take away its successor's access.
    const binding = { webBackendService: service.name, role: "roles/iap.httpsResourceAccessor", members: iap.members };
    new (loadGcp().iap.WebBackendServiceIamBinding)(...scope.child("iapBinding", role, binding));
  }
  return service;
}
