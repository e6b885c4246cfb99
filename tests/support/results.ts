import { readFileSync } from "node:fs";

// eslint-disable-next-line @typescript-eslint/no-explicit-any -- tests reach into whatever a program stored
export type Json = Record<string, any>;

export interface Step {
  /** Pulumi's word: `create`, `update`, `delete`, `replace`, `create-replacement`, `delete-replaced`, `import`... */
  readonly op: string;
  readonly urn: string;
  readonly type: string;
  /** The logical name. */
  readonly name: string;
  /** The properties that differ. */
  readonly diffs: readonly string[];
}

export interface Result {
  readonly output: string;
  /** What changed or would change, in order. Providers and the stack itself are left out. */
  readonly steps: Step[];
  /** The stack's outputs as stored after the command, with secrets shown. */
  readonly outputs: Json;
}

export interface StateResource extends Json {
  readonly urn: string;
  readonly type: string;
  readonly id?: string;
  readonly inputs: Json;
  readonly outputs: Json;
}

export interface Deployment extends Json {
  readonly resources: StateResource[];
}

const NO_CHANGE = new Set(["same", "refresh", "read"]);

/** Reads the steps from the engine's event log. */
export function readSteps(eventLog: string): Step[] {
  const events: Json[] = readFileSync(eventLog, "utf8")
    .split("\n")
    .filter(Boolean)
    .map((line) => JSON.parse(line));
  const begun = events.flatMap((event) => event.resourcePreEvent?.metadata ?? []);
  // A refresh says what it found only when it ends.
  const refreshing = new Set(begun.filter(({ op }) => op === "refresh").map(({ urn }) => urn));
  const refreshed = events
    .flatMap((e) => e.resOutputsEvent?.metadata ?? [])
    .filter(({ urn }) => refreshing.delete(urn));
  return [...refreshed, ...begun]
    .filter(({ op, type }) => !NO_CHANGE.has(op) && !type.startsWith("pulumi:"))
    .map(({ op, urn, type, diffs }) => ({
      op,
      urn,
      type,
      name: urn.split("::").slice(3).join("::"),
      diffs: diffs ?? [],
    }));
}
