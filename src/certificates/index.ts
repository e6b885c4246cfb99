export { ActiveCertificate, type ActiveCertificateArgs } from "./activeCertificate";
export { ComputeCertificate, type ComputeCertificateArgs } from "./computeCertificate";
export { ManagedCertificate, type ManagedCertificateArgs } from "./managedCertificate";
export { SelfManagedCertificate, type SelfManagedCertificateArgs } from "./selfManagedCertificate";
