import type { Json } from "../api/api";
import { badRequest, notFound } from "../api/errors";
import { type Page, pageOf } from "../api/paging";
import type { World } from "../world";
import type { Collection } from "./collection";
import { parseFilter } from "./filter";
import { type Address, addressOf, folderOf, LINK_PREFIX, pathOf, type Place } from "./links";
import type { Resource } from "./resources";

const LARGEST_PAGE = 500;
const SOME_REGIONS = ["regions/us-central1", "regions/europe-west1"];

export function find(world: World, address: Address): Resource {
  const resource = world.compute.get(pathOf(address));
  if (!resource) throw notFound(pathOf(address));
  return resource;
}

export function show(world: World, rules: Collection, resource: Resource): Json {
  return rules.show?.(resource, world) ?? resource;
}

export function list(world: World, place: Place, rules: Collection, query: URLSearchParams): Json {
  const folder = folderOf(place);
  const { items, nextPageToken } = page(world, place, `${folder}/`, rules, query);
  return {
    kind: `compute#${rules.kind}List`,
    id: folder,
    items: items.length > 0 ? items : undefined,
    nextPageToken,
    selfLink: LINK_PREFIX + folder,
  };
}

/** A list across scopes. Scopes with nothing on this page carry a warning in place of items. */
export function aggregatedList(world: World, place: Place, rules: Collection, query: URLSearchParams): Json {
  const { items, nextPageToken } = page(world, place, `projects/${place.project}/`, rules, query);
  const scopeOf = ({ selfLink }: Json): string => addressOf(String(selfLink)).scope;
  const scopes = new Set(["global", ...items.map(scopeOf), ...SOME_REGIONS]);
  const entries = [...scopes].map((scope) => {
    const here = items.filter((item) => scopeOf(item) === scope);
    const message = `There are no results for scope '${scope}' on this page.`;
    const warning = { code: "NO_RESULTS_ON_PAGE", message, data: [{ key: "scope", value: scope }] };
    return [scope, here.length > 0 ? { [place.collection]: here } : { warning }];
  });
  return {
    kind: `compute#${rules.kind}AggregatedList`,
    id: folderOf(place),
    items: Object.fromEntries(entries),
    nextPageToken,
    selfLink: LINK_PREFIX + folderOf(place),
  };
}

function page(world: World, place: Place, prefix: string, rules: Collection, query: URLSearchParams): Page<Json> {
  const members = world.compute
    .all(place.collection)
    .filter(({ selfLink }) => selfLink.startsWith(LINK_PREFIX + prefix))
    .map((resource) => show(world, rules, resource))
    .filter(parseFilter(query.get("filter") ?? ""));
  return pageOf(members, orderOf(query.get("orderBy") || "name"), sizeOf(world, query), query.get("pageToken"));
}

function sizeOf({ assumptions }: World, query: URLSearchParams): number {
  const asked = Number(query.get("maxResults") ?? 0);
  if (!Number.isInteger(asked) || asked < 0) {
    throw badRequest(`Invalid value for field 'maxResults': '${query.get("maxResults")}'.`);
  }
  const size = Math.min(asked || LARGEST_PAGE, LARGEST_PAGE);
  if (assumptions.pagesAreFull) return size;
  return query.get("pageToken") ? Math.ceil(size / 2) : 1;
}

function orderOf(orderBy: string): (item: Json) => string {
  if (orderBy === "name") return (item) => String(item.selfLink);
  if (orderBy !== "creationTimestamp desc") throw badRequest(`Invalid value for field 'orderBy': '${orderBy}'.`);
  return (item) => `${9e15 - Date.parse(String(item.creationTimestamp))} ${String(item.selfLink)}`;
}
