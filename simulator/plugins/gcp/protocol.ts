import { parse } from "protobufjs";

/** The calls and fields of Terraform's plugin protocol 5 that the adapter uses. Only the numbers are on the wire. */
export const MESSAGES = parse(`
  syntax = "proto3";
  message Value { bytes msgpack = 1; }
  message Step { string attribute = 1; }
  message Path { repeated Step steps = 1; }
  message Diagnostic { int32 severity = 1; string summary = 2; string detail = 3; Path path = 4; }

  message Attribute { string name = 1; string type = 2; bool required = 4; bool optional = 5; bool computed = 6; bool sensitive = 7; }
  message NestedBlock { string name = 1; Block block = 2; int32 nesting = 3; int32 maxItems = 5; }
  message Block { repeated Attribute attributes = 2; repeated NestedBlock blocks = 3; }
  message Schema { Block block = 2; }
  message GetSchema {}
  message GetSchemaReply {
    Schema provider = 1; map<string, Schema> resources = 2; map<string, Schema> dataSources = 3; repeated Diagnostic diagnostics = 4;
  }

  message Configure { string version = 1; Value config = 2; }
  message ConfigureReply { repeated Diagnostic diagnostics = 1; }

  message ValidateResourceTypeConfig { string type = 1; Value config = 2; }
  message ValidateResourceTypeConfigReply { repeated Diagnostic diagnostics = 1; }

  message PlanResourceChange { string type = 1; Value prior = 2; Value proposed = 3; Value config = 4; string private = 5; Value meta = 6; }
  message PlanResourceChangeReply { Value state = 1; repeated Path replaces = 2; string private = 3; repeated Diagnostic diagnostics = 4; }

  message ApplyResourceChange { string type = 1; Value prior = 2; Value planned = 3; Value config = 4; string private = 5; Value meta = 6; }
  message ApplyResourceChangeReply { Value state = 1; string private = 2; repeated Diagnostic diagnostics = 3; }

  message ReadResource { string type = 1; Value state = 2; string private = 3; Value meta = 4; }
  message ReadResourceReply { Value state = 1; repeated Diagnostic diagnostics = 2; string private = 3; }

  message Imported { Value state = 2; string private = 3; }
  message ImportResourceState { string type = 1; string id = 2; }
  message ImportResourceStateReply { repeated Imported imported = 1; repeated Diagnostic diagnostics = 2; }

  message ReadDataSource { string type = 1; Value config = 2; Value meta = 3; }
  message ReadDataSourceReply { Value state = 1; repeated Diagnostic diagnostics = 2; }

  message Stop {}
  message StopReply {}
`).root;

export interface Encoded {
  readonly msgpack: Uint8Array;
}

export interface Path {
  readonly steps: readonly { readonly attribute: string }[];
}

export interface Diagnostic {
  readonly severity: number;
  readonly summary: string;
  readonly detail: string;
  readonly path: Path | null;
}

export interface Block {
  readonly attributes: readonly ({ name: string; type: string } & Record<Flag, boolean>)[];
  readonly blocks: readonly { name: string; block: Block; nesting: number; maxItems: number }[];
}
type Flag = "required" | "optional" | "computed" | "sensitive";

export interface StateReply {
  readonly state: Encoded | null;
  readonly private: string;
}

export interface Replies {
  GetSchema: { provider: { block: Block } } & Record<"resources" | "dataSources", Record<string, { block: Block }>>;
  Configure: object;
  ValidateResourceTypeConfig: object;
  PlanResourceChange: StateReply & { replaces: readonly Path[] };
  ApplyResourceChange: StateReply;
  ReadResource: StateReply;
  ImportResourceState: { imported: readonly StateReply[] };
  ReadDataSource: Pick<StateReply, "state">;
  Stop: object;
}
