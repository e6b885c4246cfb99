/** A failure whose message is written for the user: what was seen, and the way out. It is shown without a stack. */
export class UserError extends Error {}

/** The message of anything that was thrown. */
export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
