import { existingAddressHandler } from "./existingAddressHandler";
import { ipv6WaitHandler } from "./ipv6WaitHandler";
import { recordGuardHandler } from "./recordGuardHandler";

export const handlers = {
  DnsRecordGuard: recordGuardHandler,
  ExistingAddress: existingAddressHandler,
  Ipv6Wait: ipv6WaitHandler,
};
