/** The shapes of names that several APIs share. */

/** Of most resources, from RFC 1035. Compute quotes the pattern in its refusal. */
export const NAME_PATTERN = "(?:[a-z](?:[-a-z0-9]{0,61}[a-z0-9])?)";

const NAME = new RegExp(`^${NAME_PATTERN}$`);
const HOST = /^(?:[a-z0-9](?:[-a-z0-9]{0,61}[a-z0-9])?\.)+[a-z][-a-z0-9]{0,61}[a-z0-9]$/;

export const isResourceName = (name: string): boolean => NAME.test(name);
/** In lower case, and without a final dot. */
export const isHost = (name: string): boolean => HOST.test(name);
export const plainName = (name: string): string => name.toLowerCase().replace(/\.$/, "");
export const withoutWildcard = (name: string): string => name.replace(/^\*\./, "");
/** The wildcard that would cover a host. */
export const wildcardOver = (host: string): string => host.replace(/^[^.]+/, "*");

/** A name, then its parent, and so on up to the top-level domain. */
export function lineageOf(name: string): string[] {
  return name.split(".").map((_, index, labels) => labels.slice(index).join("."));
}
