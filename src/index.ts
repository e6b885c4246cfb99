export * from "./certificates";
export * from "./loadBalancer";
