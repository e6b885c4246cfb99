export type { HttpsLoadBalancerArgs, HttpsLoadBalancerTransforms } from "./args";
export type {
  AppEngineBackend,
  Backend,
  BucketBackend,
  CloudFunctionBackend,
  CloudRunBackend,
  DeclaredBackend,
  EndpointGroupsBackend,
  ExistingBucketBackend,
  ExistingServiceBackend,
  ExternalGroupsBackend,
  FirewallArgs,
  HealthCheckArgs,
  IapArgs,
  InstanceGroupsBackend,
  ServerlessTarget,
} from "./backends/types";
export { HttpsLoadBalancer } from "./httpsLoadBalancer";
export type { AddressReference, ClassicCertificate, DnsArgs, DnsRecord, Transform } from "./parts";
export type { BackendRoute, Redirect, RedirectRoute, Rewrite, Route } from "./routes/types";
