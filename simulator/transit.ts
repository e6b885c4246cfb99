import type { Delays } from "./delays";

/** Writes on their way to the front end. Each takes the `propagation` delay, and none overtakes another. */
export class Transit<Write> {
  private readonly queue: { arrives: number; write: Write }[] = [];

  constructor(private readonly delays: Delays) {}

  send(write: Write): void {
    this.queue.push({ arrives: Date.now() + this.delays.propagation, write });
  }

  /** Those that have arrived since the last call, oldest first. */
  takeArrived(): Write[] {
    const now = Date.now();
    const late = this.queue.findIndex(({ arrives }) => arrives > now);
    return this.queue.splice(0, late < 0 ? this.queue.length : late).map(({ write }) => write);
  }

  some(test: (write: Write) => boolean): boolean {
    return this.queue.some(({ write }) => test(write));
  }
}
