/** The dynamic resources of DNS validation. Each waits or refuses, and none owns anything. */
import type * as pulumi from "@pulumi/pulumi";
import {
  checkActiveDns,
  checkAuthorizationGuard,
  checkEntryHandover,
  checkGate,
  checkIssuance,
  checkMapGuard,
  checkServed,
} from "../../provider/dnsValidation/args";
import { DynamicResource } from "../plumbing/dynamicResource";

/** Fails if the project has an authorization already for a domain that is about to get one. */
export class DnsAuthorizationGuard extends DynamicResource {
  constructor(name: string, args: object, opts: pulumi.CustomResourceOptions) {
    super({ kind: "DnsAuthorizationGuard", check: checkAuthorizationGuard, outputs: [] }, name, args, opts);
  }
}

/** Is replaced whenever the certificate must be. Its ID is the certificate's name, a slash and a random suffix. */
export class DnsCertificateIssuance extends DynamicResource {
  constructor(name: string, args: object, opts: pulumi.CustomResourceOptions) {
    super({ kind: "DnsCertificateIssuance", check: checkIssuance, outputs: [] }, name, args, opts);
  }
}

/** Waits until a Certificate Manager certificate is issued. */
export class ActiveDnsCertificate extends DynamicResource {
  /** The certificate's ID, once it may take its predecessor's place. */
  declare readonly certificate: pulumi.Output<string>;
  declare readonly status: pulumi.Output<string>;
  declare readonly expireTime: pulumi.Output<string | undefined>;

  constructor(name: string, args: object, opts: pulumi.CustomResourceOptions) {
    super({ kind: "ActiveDnsCertificate", check: checkActiveDns, outputs: ["status", "expireTime"] }, name, args, opts);
  }
}

/** Holds a map's entries back until each certificate that takes over a host is issued. */
export class MapEntryHandover extends DynamicResource {
  constructor(name: string, args: object, opts: pulumi.CustomResourceOptions) {
    super({ kind: "MapEntryHandover", check: checkEntryHandover, outputs: [] }, name, args, opts);
  }
}

/** Keeps a map's entries from being deleted while a proxy serves from them. */
export class CertificateMapGuard extends DynamicResource {
  constructor(name: string, args: object, opts: pulumi.CustomResourceOptions) {
    super({ kind: "CertificateMapGuard", check: checkMapGuard, outputs: [] }, name, args, opts);
  }
}

/** Lets a proxy onto a map once that covers and serves every host, and refuses to let it off again. */
export class CertificateMapGate extends DynamicResource {
  /** The map as a proxy spells it. */
  declare readonly certificateMap: pulumi.Output<string | undefined>;

  constructor(name: string, args: object, opts: pulumi.CustomResourceOptions) {
    super({ kind: "CertificateMapGate", check: checkGate, outputs: ["certificateMap"] }, name, args, opts);
  }
}

/** Waits until a handshake with the load balancer shows the map's certificates. */
export class ServedCertificateMap extends DynamicResource {
  constructor(name: string, args: object, opts: pulumi.CustomResourceOptions) {
    super({ kind: "ServedCertificateMap", check: checkServed, outputs: [] }, name, args, opts);
  }
}
