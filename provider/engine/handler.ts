import type { GoogleSettings } from "../google/settings";
import type { Reporter, Services } from "../services";

export type Properties = Record<string, unknown>;

/** What every dynamic resource of this package carries beside its own inputs and state. */
export interface Envelope {
  readonly resourceUrn: string;
  readonly project: string;
  readonly google: GoogleSettings;
}

export interface Saved<State> {
  readonly id: string;
  readonly state: State;
}

export interface Change {
  readonly changed: boolean;
  /** The inputs that force a replacement. */
  readonly replaces?: readonly string[];
}

/**
 * One kind of dynamic resource. The adapter around it keeps the envelope in inputs and state, drops `undefined`,
 * and runs `update` also when only the envelope changed. `check` and `diff` call nothing, and may meet `UNKNOWN`.
 */
export interface Handler<Inputs, State> {
  /**
   * Cleans the user's arguments, or throws a `UserError`. It runs in the program on what is plain there, and in the
   * provider on everything. Only what it returns is known to dependents while an update is previewed.
   */
  check(args: Properties, project: string): Inputs;
  /** Is told the checked inputs of each resource that the program declares, before its `diff` or `create`. */
  declared?(inputs: Inputs & Envelope): void;
  diff(state: State & Envelope, inputs: Inputs & Envelope, reporter: Reporter): Change;
  /**
   * Whether a run that was killed left work that state knows nothing of, so that `update` must run though `diff` saw
   * no change. It is asked during `pulumi up` only, as a preview calls no API.
   */
  isStale?(state: State & Envelope, services: Services): Promise<boolean>;
  /** The inputs to name as the reason, if a stale resource is replaced and not updated. */
  readonly replacesWhenStale?: readonly string[];
  create(inputs: Inputs & Envelope, services: Services): Promise<Saved<State>>;
  update(saved: Saved<State & Envelope>, inputs: Inputs & Envelope, services: Services): Promise<State>;
  /** `undefined` means that it is gone. Without `read`, a refresh changes nothing. */
  read?(saved: Saved<State & Envelope>, services: Services): Promise<State | undefined>;
  delete?(saved: Saved<State & Envelope>, services: Services): Promise<void>;
}

/** Fails a create or an update and has Pulumi record `saved`, so that the next `pulumi up` runs `update`. */
export class PartialFailure<State> extends Error {
  constructor(
    readonly saved: Saved<State>,
    cause: unknown,
  ) {
    super("The resource is half done.", { cause });
  }
}
