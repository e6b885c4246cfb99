/** What the components of this package have in common. */
export * from "./addresses";
export * from "./certificates";
export * from "./hosts";
export * from "./records";
export * from "./references";
export * from "./rules";
export * from "./scope";
export * from "./tlsPolicy";
