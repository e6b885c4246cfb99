/** A DNS name in lower case, without its final dot. */
export function plainName(name: string): string {
  return name.toLowerCase().replace(/\.$/, "");
}

/** A name and each of its parents, nearest first, without the root. */
export function withParents(name: string): string[] {
  return name.split(".").map((_, index, labels) => labels.slice(index).join("."));
}
