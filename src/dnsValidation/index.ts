export type { ExistingCertificate, ManagerCertificate } from "./entries";
export {
  DnsValidatedCertificate,
  type DnsValidatedCertificateArgs,
  type DnsValidatedCertificateTransforms,
} from "./dnsValidatedCertificate";
export type { ExistingAuthorization } from "./authorizations";
export type { ExistingMap } from "./serveFromMap";
