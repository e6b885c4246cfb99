import { createHash } from "node:crypto";
import { quote } from "../text";
import { hasUnknown, refuse, type Rule } from "./rules";

const LONGEST_NAME = 63;
const NAME = /^[a-z](?:[-a-z0-9]{0,61}[a-z0-9])?$/;
/** An ID, which an old project may scope to a domain (`example.com:shop`), or a project number. */
const PROJECT = /^(?:[a-z0-9][-a-z0-9.]{0,62}:)?[a-z0-9][-a-z0-9]{0,62}$/;

/** The first `length` hex digits of a text's SHA-256. Stored in names and marks, so it never changes. */
export function shortHash(text: string, length: number): string {
  return createHash("sha256").update(text).digest("hex").slice(0, length);
}

/** A valid Google name from any text. The text is cut to leave room for `suffix`, which must be valid itself. */
export function deriveName(text: string, suffix = ""): string {
  const tail = suffix && `-${suffix}`;
  const words = text
    .slice(0, 4 * LONGEST_NAME)
    .normalize("NFKD")
    .replace(/\p{M}/gu, "")
    .toLowerCase()
    .match(/[a-z0-9]+/g);
  const head = (words ?? ["https"]).join("-").replace(/^(?=\d)/, "n");
  return head.slice(0, LONGEST_NAME - tail.length).replace(/-$/, "") + tail;
}

/** The name that a program gave to the resource with this URN. */
export function logicalNameOf(urn: string): string {
  return urn.split("::").slice(3).join("::");
}

/** The name of a Google resource. It is used exactly as given, so a near miss is refused and not mended. */
export const resourceName: Rule<string> = (value, path) => {
  if (typeof value === "string" && NAME.test(value)) return value;
  const example = typeof value === "string" ? `, such as ${quote(deriveName(value))}` : "";
  const wayOut = `Use 1 to 63 lower-case letters, digits and hyphens, with a letter first and no hyphen last${example}.`;
  return refuse(path, value, "Google does not accept as a name", wayOut);
};

export const projectId: Rule<string> = (value, path) =>
  typeof value === "string" && PROJECT.test(value)
    ? value
    : refuse(path, value, "is not a project ID", 'Pass the ID alone, such as "my-project".');

/** Whether two projects are known to differ. A project's number and its ID cannot be compared without asking Google. */
export function projectsDiffer(one?: string, other?: string): boolean {
  if (!one || !other || hasUnknown([one, other])) return false;
  return one !== other && /^\d+$/.test(one) === /^\d+$/.test(other);
}
