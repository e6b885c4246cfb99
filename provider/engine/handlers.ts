import { handlers as certificates } from "./certificates";
import { handlers as dnsValidation } from "./dnsValidation";
import { handlers as gke } from "./gke";
import type { Handler } from "./handler";
import { handlers as loadBalancer } from "./loadBalancer";

/** Every kind of dynamic resource. A kind is stored in state, so none is ever renamed or removed. */
export const handlers: Readonly<Record<string, Handler<object, object>>> = {
  ...certificates,
  ...dnsValidation,
  ...gke,
  ...loadBalancer,
};
