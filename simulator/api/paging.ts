import { badRequest } from "./errors";

export interface Page<Item> {
  readonly items: Item[];
  readonly nextPageToken?: string;
}

/** One page of `items` in the order of their keys. The token is the last key, so a write between pages skips nothing. */
export function pageOf<Item>(
  items: readonly Item[],
  keyOf: (item: Item) => string,
  size: number,
  token: string | null,
): Page<Item> {
  const after = Buffer.from(token ?? "", "base64url").toString();
  if (token && !after.startsWith("after:")) throw badRequest(`Invalid value for field 'pageToken': '${token}'.`);
  const rest = items
    .map((item) => ({ item, key: `after:${keyOf(item)}` }))
    .filter(({ key }) => key > after)
    .sort((a, b) => (a.key < b.key ? -1 : 1));
  const last = rest.length > size ? rest[size - 1] : undefined;
  return {
    items: rest.slice(0, size).map(({ item }) => item),
    nextPageToken: last && Buffer.from(last.key).toString("base64url"),
  };
}
