import { certificates } from "./certificates";
import { dnsValidation } from "./dnsValidation";
import { gke } from "./gke";
import { loadBalancer } from "./loadBalancer";
import type { Table } from "./table";

const tables: readonly Table[] = [certificates, dnsValidation, gke, loadBalancer];

export const resourceMocks = new Map(tables.flatMap(({ resources }) => Object.entries(resources)));
export const callMocks = new Map(tables.flatMap(({ calls = {} }) => Object.entries(calls)));
