/** The Compute Engine API: which method a path means. */
import { type Api, type ApiRequest, type Endpoint, type Json, route, routes } from "../api/api";
import type { World } from "../world";
import type { Collection } from "./collection";
import { COLLECTIONS } from "./collections";
import { publicImages } from "./images";
import { LINK_PREFIX, pathOf, type Place } from "./links";
import { Operations } from "./operations";
import { aggregatedList, find, list, show } from "./reads";
import { SET_LABELS, usageOf, Writes } from "./writes";

export interface Compute extends Api {
  readonly writes: Writes;
}

const PATH = /^projects\/([^/]+)\/(?:(global|aggregated|(?:regions|zones)\/[^/]+)\/)?(\w+)(?:\/([^/]+))?(?:\/(\w+))?$/;
const OPERATIONS = { global: "globalOperations", regions: "regionOperations", zones: "zoneOperations" };

type ScopeKind = keyof typeof OPERATIONS;
type Handle = (request: ApiRequest) => unknown;
/** The last part of a permission, and what the method does. */
type Method = [string, Handle] | undefined;

export function createCompute(world: World): Compute {
  const operations = new Operations(world);
  const writes = new Writes(world, operations);
  const once =
    (write: Handle): Handle =>
    (request) =>
      operations.repeatOf(request) ?? write(request);

  function onCollection(method: string, place: Place, rules: Collection): Method {
    const read = place.scope === "aggregated" ? aggregatedList : list;
    if (method === "GET") return ["list", ({ query }) => read(world, place, rules, query)];
    if (method !== "POST" || place.scope === "aggregated") return undefined;
    return ["create", once((request) => writes.insert(place, rules, request))];
  }

  function onResource(method: string, address: Place & { name: string }, rules: Collection): Method {
    if (method === "GET") return ["get", () => show(world, rules, find(world, address))];
    if (method === "DELETE") return ["delete", once((request) => writes.delete(address, rules, request))];
    if (!rules.editable || !["PATCH", "PUT"].includes(method)) return undefined;
    return ["update", once((request) => writes.edit(address, rules, method === "PUT" ? "update" : "patch", request))];
  }

  function onVerb(name: string, address: Place & { name: string }, rules: Collection, scoped: boolean): Method {
    const query = rules.queries?.[name];
    if (query && scoped) return ["get", () => query.answer(find(world, address))];
    const verb = name === "setLabels" && rules.labelled ? SET_LABELS : rules.verbs?.[name];
    if (!verb || scoped === Boolean(verb.withoutGlobal && address.scope === "global")) return undefined;
    return [verb.permission ?? name, once((request) => writes.act(address, rules, [name, verb], request))];
  }

  function findInCollections(method: string, path: string): Endpoint | undefined {
    const [, given, scope, collection = "", name, verb] = PATH.exec(path) ?? [];
    if (!given) return undefined;
    const project = world.projects.find(given)?.id ?? given;
    const place = { project, scope: scope ?? "global", collection };
    const kind = place.scope.split("/")[0] as ScopeKind;
    const address = { ...place, name: nameFor(world, collection, decodeURIComponent(name ?? "")) };

    if (
      collection === "operations" &&
      name &&
      scope &&
      (verb ? verb === "wait" && method === "POST" : method === "GET")
    ) {
      const handle = (): unknown => (verb ? operations.wait(pathOf(address)) : operations.get(pathOf(address)));
      return { permission: `compute.${OPERATIONS[kind]}.get`, project, handle };
    }
    const rules = Object.hasOwn(COLLECTIONS, collection) ? COLLECTIONS[collection] : undefined;
    const isAggregated = scope === "aggregated" && !name && collection !== "targetSslProxies";
    const subject = isAggregated ? rules && collection : rules?.scopes[kind];
    if (!rules || !subject || (!scope && !verb) || (verb && method !== "POST")) return undefined;

    const found = verb
      ? onVerb(verb, address, rules, Boolean(scope))
      : name
        ? onResource(method, address, rules)
        : onCollection(method, place, rules);
    return found && { permission: `compute.${subject}.${found[0]}`, project, handle: found[1] };
  }

  return {
    name: "compute",
    writes,
    find: routes(
      route("GET projects/{project}", "compute.projects.get", ({ project }) => showProject(world, project)),
      publicImages,
      findInCollections,
    ),
    leftovers: () => world.compute.paths(),
  };
}

/** A path may name a resource by its ID. */
function nameFor({ compute }: World, collection: string, nameOrId: string): string {
  return (/^\d+$/.test(nameOrId) && compute.all(collection).find(({ id }) => id === nameOrId)?.name) || nameOrId;
}

function showProject(world: World, idOrNumber: string): Json {
  const { id, number, quotas } = world.projects.get(idOrNumber);
  return {
    kind: "compute#project",
    id: number,
    name: id,
    quotas: Object.entries(COLLECTIONS)
      .filter(([, { quota }]) => quota && quota in quotas)
      .map(([name, { quota = "" }]) => ({ metric: quota, limit: quotas[quota], usage: usageOf(world, id, name) })),
    selfLink: `${LINK_PREFIX}projects/${id}`,
    defaultNetworkTier: "PREMIUM",
    xpnProjectStatus: "UNSPECIFIED_XPN_PROJECT_STATUS",
  };
}
