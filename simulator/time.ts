import { setTimeout } from "node:timers/promises";

const TICK = 25;

type Work = () => void | Promise<void>;

/** Runs each piece of work in turn, every few milliseconds. */
export function startTicker(): { add(work: Work): void; stop(): Promise<void> } {
  const works: Work[] = [];
  let running = true;
  const loop = (async () => {
    for (; running; await setTimeout(TICK)) for (const work of works) await work();
  })();
  return {
    add: (work) => void works.push(work),
    stop: () => {
      running = false;
      return loop;
    },
  };
}

/** Resolves with the first truthy result. An attempt that throws counts as not yet, and is the cause of a timeout. */
export async function until<Result>(
  attempt: () => Result | Promise<Result>,
  timeout = 120_000,
): Promise<Exclude<Result, false | undefined | null>> {
  const deadline = Date.now() + timeout;
  for (let cause: unknown; ; await setTimeout(TICK)) {
    try {
      const result = await attempt();
      if (result) return result as Exclude<Result, false | undefined | null>;
    } catch (error) {
      cause = error;
    }
    if (Date.now() > deadline) throw new Error(`Still not true after ${timeout} ms: ${String(attempt)}`, { cause });
  }
}
