import { checkManaged, checkUploaded } from "../../input/certificateArgs";
import { activeHandler } from "./activeHandler";
import { certificateHandler } from "./certificateHandler";
import { Deployment } from "./deployment";
import { handoverHandler } from "./handoverHandler";

/** A provider process serves one deployment. */
const deployment = new Deployment();

export const handlers = {
  ManagedCertificate: certificateHandler(checkManaged, deployment),
  SelfManagedCertificate: certificateHandler(checkUploaded, deployment),
  ActiveCertificate: activeHandler,
  CertificateHandover: handoverHandler,
};
