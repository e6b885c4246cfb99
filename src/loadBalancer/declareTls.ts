import { type CertificateChoice, usesMap } from "../dnsValidation/mapArgs";
import { type MapArgs, serveFromMap } from "../dnsValidation/serveFromMap";
import { HTTPS_PROXY } from "./frontend";
import { type Address, declareRecords, type DnsRecord, type Scope } from "./parts";
import { type Holder, type ListArgs, serveFromList, type Tls } from "./tls";

/** Serves from the proxy's list or from a map, as the arguments choose. With a map, the A records come last. */
export function declareTls(
  scope: Scope,
  args: MapArgs & CertificateChoice,
  records: readonly DnsRecord[],
  addresses: readonly Pick<Address, "ip">[],
  holder: Holder = { proxy: scope.argumentOf<string>(HTTPS_PROXY, "name") },
): Tls {
  if (!usesMap(args)) return serveFromList(scope, args as ListArgs, records, holder);
  const { awaitServed, certificateMap, certificates, validationRecords, map, entries } = serveFromMap(
    scope,
    args,
    holder,
  );
  return {
    certificates,
    validationRecords,
    map,
    entries,
    proxy: { args: { certificateMap } },
    goLive(rules) {
      const { ready, beforeRecords } = awaitServed({
        addresses: addresses.map(({ ip }) => ip),
        after: rules,
        attachTime: holder.attachTime,
        dnsRecords: records,
      });
      const recordSets = ["A", "AAAA"].flatMap((type) => {
        const list = records.filter((record) => record.type === type);
        return args.dns && list.length > 0
          ? declareRecords(scope, type.toLowerCase(), args.dns, list, beforeRecords)
          : [];
      });
      return { recordSets, waits: ready };
    },
  };
}
