import { guardHandler } from "./certificateGuard";
import { nameHandler } from "./certificateName";
import { serviceCheckHandler } from "./serviceCheck";

export const handlers = {
  GkeCertificateGuard: guardHandler,
  GkeCertificateName: nameHandler,
  GkeServiceCheck: serviceCheckHandler,
};
