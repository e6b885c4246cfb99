import { existingAddressHandler } from "./existingAddressHandler";
import { recordGuardHandler } from "./recordGuardHandler";

export const handlers = { DnsRecordGuard: recordGuardHandler, ExistingAddress: existingAddressHandler };
