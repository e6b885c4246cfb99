/** What the component's constructor calls. It is a third of the package, so it is loaded on first use. */

export { checkArgs } from "./check";
export { declareTls } from "./declareTls";
export { declareAddresses, declareFrontend } from "./frontend";
export { declareIpv6Wait } from "./ipv6Wait";
export { declareRouting, planRouting } from "./routes";
