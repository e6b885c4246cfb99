export * from "./certificates";
export * from "./dnsValidation";
export * from "./loadBalancer";
