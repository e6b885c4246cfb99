import type { Handler } from "../handler";
import { activeDnsHandler } from "./activeHandler";
import { authorizationGuardHandler } from "./authorizationGuardHandler";
import { entryHandoverHandler } from "./entryHandoverHandler";
import { gateHandler } from "./gateHandler";
import { issuanceHandler } from "./issuanceHandler";
import { mapGuardHandler } from "./mapGuardHandler";
import { servedHandler } from "./servedHandler";

export const handlers: Record<string, Handler<object, object>> = {
  DnsAuthorizationGuard: authorizationGuardHandler,
  DnsCertificateIssuance: issuanceHandler,
  ActiveDnsCertificate: activeDnsHandler,
  MapEntryHandover: entryHandoverHandler,
  CertificateMapGuard: mapGuardHandler,
  CertificateMapGate: gateHandler,
  ServedCertificateMap: servedHandler,
};
