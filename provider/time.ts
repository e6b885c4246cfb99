import { setTimeout } from "node:timers/promises";

export const SECOND = 1000;
export const MINUTE = 60 * SECOND;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;

/** Time, in milliseconds. It is passed in so that an hour's wait can be tested in an instant. */
export interface Clock {
  now(): number;
  sleep(duration: number): Promise<void>;
}

export const systemClock: Clock = { now: Date.now, sleep: (duration) => setTimeout(duration) };

const SHORTEST_PAUSE = 175;
const LONGEST_PAUSE = 64 * SHORTEST_PAUSE;

/**
 * Sleeps until the next poll of a wait that began at `start`, or until `deadline` if that is sooner.
 * Pauses grow from a fraction of a second to 11 seconds. They end on multiples of their length, so that
 * concurrent waits wake together and can share one API call.
 */
export function pause(clock: Clock, start: number, deadline: number, longest = LONGEST_PAUSE): Promise<void> {
  const now = clock.now();
  const doublings = Math.floor(Math.log2(Math.max(1, (now - start) / (3 * SHORTEST_PAUSE))));
  const length = Math.min(SHORTEST_PAUSE * 2 ** doublings, longest);
  return clock.sleep(Math.max(0, Math.min(length - (now % length), deadline - now)));
}

/** A duration as people read it: "45s", "12m", "1h30m". */
export function formatDuration(duration: number): string {
  if (duration < SECOND) return `${Math.round(duration)}ms`;
  if (duration < 2 * MINUTE) return `${Math.round(duration / SECOND)}s`;
  const minutes = Math.round(duration / MINUTE);
  if (minutes < 60) return `${minutes}m`;
  return `${Math.floor(minutes / 60)}h${minutes % 60 ? `${minutes % 60}m` : ""}`;
}

/** A day in UTC: "2030-01-31". */
export function formatDate(time: number): string {
  return new Date(time).toISOString().slice(0, 10);
}
