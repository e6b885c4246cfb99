import type { Collection } from "../collection";
import { addresses, forwardingRules } from "./addresses";
import { backendBuckets, backendServices } from "./backends";
import { instanceGroupManagers, instanceGroups, instanceTemplates, networkEndpointGroups } from "./groups";
import { firewalls, healthChecks, networks, subnetworks } from "./networking";
import { securityPolicies, sslPolicies } from "./policies";
import { targetHttpProxies, targetHttpsProxies, targetSslProxies } from "./proxies";
import { sslCertificates } from "./sslCertificates";
import { urlMaps } from "./urlMaps";

/** By the name in their paths. */
export const COLLECTIONS: Readonly<Record<string, Collection>> = {
  addresses,
  backendBuckets,
  backendServices,
  firewalls,
  forwardingRules,
  healthChecks,
  instanceGroupManagers,
  instanceGroups,
  instanceTemplates,
  networkEndpointGroups,
  networks,
  securityPolicies,
  sslCertificates,
  sslPolicies,
  subnetworks,
  targetHttpProxies,
  targetHttpsProxies,
  targetSslProxies,
  urlMaps,
};
