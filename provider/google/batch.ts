import { setTimeout } from "node:timers/promises";

/** Timers that are due at one instant fire up to a few milliseconds apart. */
const GATHERING_TIME = 5;

/**
 * Lets concurrent callers share one read. Each joins a read that has not begun, never one in flight,
 * so it sees all that happened before it called. Reads run one at a time.
 */
export function batched<Key, Result>(read: (keys: Set<Key>) => Promise<Result>): (key: Key) => Promise<Result> {
  let previous: Promise<unknown> = Promise.resolve();
  let next: { keys: Set<Key>; result: Promise<Result> } | undefined;
  return (key) => {
    if (!next) {
      const keys = new Set<Key>();
      const result = Promise.all([previous, setTimeout(GATHERING_TIME)]).then(() => {
        next = undefined;
        return read(keys);
      });
      previous = result.catch(() => undefined);
      next = { keys, result };
    }
    next.keys.add(key);
    return next.result;
  };
}

/** A `batched` list. Each caller gets an array of its own. */
export function sharedList<Item>(read: () => Promise<readonly Item[]>): () => Promise<Item[]> {
  const join = batched<undefined, readonly Item[]>(read);
  return async () => [...(await join(undefined))];
}
