import type * as gcp from "@pulumi/gcp";
import * as pulumi from "@pulumi/pulumi";
import { shortHash } from "../../../provider/input/names";
import { loadGcp } from "../../plumbing/gcp";
import { idOf, picked, type Scope } from "../parts";
import { type CdnOrIap, type IapArgs, SERVICE_FIELDS, type ServiceOptions } from "./types";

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
    cdnPolicy: typeof cdn === "object" ? { signedUrlCacheMaxAgeSec: SIGNED_URL_CACHE_SECONDS, ...cdn } : undefined,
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
  admit(scope, role, service, iap?.members ?? []);
  return service;
}

function admit(
  scope: Scope,
  role: string,
  service: gcp.compute.BackendService,
  members: NonNullable<IapArgs["members"]>,
): void {
  let outputs = 0;
  for (const member of new Set(members)) {
    const key = typeof member === "string" ? shortHash(member, 8) : ++outputs;
    const args = { webBackendService: service.name, role: "roles/iap.httpsResourceAccessor", member };
    new (loadGcp().iap.WebBackendServiceIamMember)(...scope.child("iapMember", `${role}-member-${key}`, args));
  }
}
