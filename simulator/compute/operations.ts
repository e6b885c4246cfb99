import { STATUS_CODES } from "node:http";
import { setTimeout } from "node:timers/promises";
import type { ApiRequest, Json } from "../api/api";
import { type ApiError, badRequest, notFound } from "../api/errors";
import type { World } from "../world";
import { type Address, LINK_PREFIX, linkOf, pathOf, timestamp } from "./links";

export interface Work {
  readonly type: string;
  readonly target: Address;
  readonly targetId: string;
  readonly duration: number;
  /** Reported when the operation is done. */
  readonly failure?: ApiError;
  /** Runs when the operation is done. */
  readonly finish?: () => void;
}

interface Operation extends Work {
  readonly started: Json;
  readonly ends: number;
  waits: number;
}

const LONGEST_WAIT = 120_000;
const UUID = /^(?![0-]+$)[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/i;

/** Every write to Compute is answered by an operation, which says later how it went. */
export class Operations {
  private readonly byPath = new Map<string, Operation>();
  private readonly byRequest = new Map<string, Operation>();
  private readonly running = new Set<Operation>();

  constructor(private readonly world: World) {
    world.onTick(() => this.finishDue());
  }

  /** The operation of an earlier write that had this request's ID. */
  repeatOf({ query }: ApiRequest): Json | undefined {
    const id = query.get("requestId");
    if (id && !UUID.test(id)) throw badRequest(`Invalid value for field 'requestId': '${id}'. Must be a valid UUID.`);
    const earlier = this.world.assumptions.repeatedRequestReturnsOperation && this.byRequest.get(id ?? "");
    return earlier ? this.show(earlier) : undefined;
  }

  isBusy(target: Address): boolean {
    return this.runningOn(target).length > 0;
  }

  isDeleting(target: Address): boolean {
    return this.runningOn(target).some(({ type }) => type === "delete");
  }

  start(work: Work, { query, user, outsider }: ApiRequest): Json {
    const { project, scope } = work.target;
    const name = `operation-${Date.now()}-${this.world.random.bytes("operation").toString("hex", 0, 10)}`;
    const path = pathOf({ project, scope, collection: "operations", name });
    const requestId = query.get("requestId") ?? undefined;
    const started = {
      kind: "compute#operation",
      id: this.world.random.bytes("operation").readBigUInt64BE().toString(),
      name,
      clientOperationId: requestId,
      operationType: work.type,
      targetLink: linkOf(work.target),
      targetId: work.targetId,
      status: "RUNNING",
      user,
      progress: 0,
      insertTime: timestamp(),
      startTime: timestamp(),
      selfLink: LINK_PREFIX + path,
      ...scopeField(work.target),
    };
    const operation = { ...work, started, ends: Date.now() + (outsider ? 0 : work.duration), waits: 0 };
    this.byPath.set(path, operation);
    if (requestId) this.byRequest.set(requestId, operation);
    this.running.add(operation);
    this.finishDue();
    if (outsider && work.failure) throw work.failure;
    return outsider ? this.show(operation) : started;
  }

  get(path: string): Json {
    return this.show(this.find(path));
  }

  async wait(path: string): Promise<Json> {
    const operation = this.find(path);
    if (operation.waits++ === 0 && !this.world.assumptions.waitBlocks) return operation.started;
    const until = Math.min(operation.ends, Date.now() + LONGEST_WAIT);
    while (Date.now() < until) await setTimeout(until - Date.now(), undefined, { ref: false });
    return this.show(operation);
  }

  private runningOn(target: Address): Operation[] {
    this.finishDue();
    return [...this.running].filter((each) => !each.failure && pathOf(each.target) === pathOf(target));
  }

  private find(path: string): Operation {
    const operation = this.byPath.get(path);
    if (!operation) throw notFound(path);
    return operation;
  }

  private finishDue(): void {
    for (const operation of this.running) {
      if (operation.ends > Date.now()) continue;
      this.running.delete(operation);
      operation.finish?.();
    }
  }

  private show(operation: Operation): Json {
    this.finishDue();
    const { started, ends, failure } = operation;
    if (this.running.has(operation)) return started;
    return { ...started, status: "DONE", progress: 100, endTime: timestamp(ends), ...(failure && fieldsOf(failure)) };
  }
}

/** The `region` or `zone` field of something that is not global. */
export function scopeField({ project, scope }: Address): Json {
  if (scope === "global") return {};
  return { [scope.startsWith("zones") ? "zone" : "region"]: `${LINK_PREFIX}projects/${project}/${scope}` };
}

/** Inside an operation, `quotaExceeded` is spelled `QUOTA_EXCEEDED`. */
function fieldsOf({ code, message, why }: ApiError): Json {
  const reason = (why.reason ?? "internalError").replace(/(?<=[a-z])[A-Z]/g, "_$&").toUpperCase();
  return {
    error: { errors: [{ code: reason, message, errorDetails: why.details }] },
    httpErrorStatusCode: code,
    httpErrorMessage: STATUS_CODES[code]?.toUpperCase(),
  };
}
