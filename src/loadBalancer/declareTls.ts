import { type CertificateChoice, usesMap } from "../dnsValidation/mapArgs";
import { type MapArgs, serveFromMap } from "../dnsValidation/serveFromMap";
import { HTTPS_PROXY } from "./frontend";
import type { Address, DnsRecord, Scope } from "./parts";
import { type ListArgs, serveFromList } from "./serveFromList";
import type { Holder, Tls } from "./tls";

/** Serves from the proxy's list or from a map, as the arguments choose. */
export function declareTls(
  scope: Scope,
  args: MapArgs & CertificateChoice,
  records: readonly DnsRecord[],
  addresses: readonly Pick<Address, "ip">[],
  holder: Holder = { proxy: scope.argumentOf<string>(HTTPS_PROXY, "name") },
): Tls {
  return usesMap(args)
    ? serveFromMap(scope, args, records, addresses, holder)
    : serveFromList(scope, args as ListArgs, records, holder);
}
