/** The Cloud DNS API. */
import { type Api, type ApiRequest, type Json, route, routes } from "../api/api";
import { badRequest } from "../api/errors";
import { merged } from "../api/json";
import { pageOf } from "../api/paging";
import { isResourceName } from "../names";
import type { World } from "../world";
import {
  applyChange,
  type Change,
  isBuiltIn,
  isSameSet,
  type ManagedZone,
  missing,
  type RecordSet,
  taken,
  type Zone,
} from "./zones";

const ZONES = "projects/{project}/managedZones";
const ZONE = `${ZONES}/{zone}` as const;
const RECORD_SET = `${ZONE}/rrsets/{name}/{type}` as const;
const LARGEST_PAGE = 1000;

export function createCloudDns(world: World): Api {
  const { zones } = world.dns;
  const keyOf = (project: string, zone: string): string =>
    `projects/${world.projects.get(project).id}/managedZones/${zone}`;

  function zoneAt({ project, zone }: { project: string; zone: string }): Zone {
    const found = zones.get(keyOf(project, zone));
    if (!found) throw missing("parameters.managedZone", zone);
    return found;
  }

  function createZone({ project }: { project: string }, { body }: ApiRequest): Json {
    const name = String(body.name);
    const dnsName = String(body.dnsName).toLowerCase();
    if (!isResourceName(name)) throw badRequest(`Invalid value for 'entity.managedZone.name': '${name}'`);
    if (!/^([\w-]+\.)+$/.test(dnsName))
      throw badRequest(`Invalid value for 'entity.managedZone.dnsName': '${dnsName}'`);
    if (zones.has(keyOf(project, name))) throw taken("entity.managedZone", name);
    const zone = newZone({ ...body, name, dnsName }, world);
    zones.set(keyOf(project, name), zone);
    return zone.resource;
  }

  function deleteZone(params: { project: string; zone: string }): Json {
    const zone = zoneAt(params);
    if (!zone.recordSets.every((set) => isBuiltIn(zone, set))) {
      throw badRequest(
        `The resource named '${params.zone}' cannot be deleted because it is not empty`,
        "containerNotEmpty",
      );
    }
    zones.delete(keyOf(params.project, params.zone));
    return {};
  }

  return {
    name: "dns",
    find: routes(
      route(`POST ${ZONES}`, "dns.managedZones.create", createZone),
      route(`GET ${ZONES}`, "dns.managedZones.list", ({ project }, { query }) => {
        const found = [...zones]
          .filter(([key]) => key.startsWith(keyOf(project, "")))
          .map(([, { resource }]) => resource)
          .filter(({ dnsName }) => dnsName === (query.get("dnsName") ?? dnsName));
        const { items, nextPageToken } = pageOf(found, ({ id }) => String(id), sizeOf(query), query.get("pageToken"));
        return { kind: "dns#managedZonesListResponse", managedZones: items, nextPageToken };
      }),
      route(`GET ${ZONE}`, "dns.managedZones.get", (params) => zoneAt(params).resource),
      route(`DELETE ${ZONE}`, "dns.managedZones.delete", deleteZone),
      route(`GET ${ZONE}/rrsets`, "dns.resourceRecordSets.list", (params, { query }) =>
        listSets(zoneAt(params), query),
      ),
      route(`POST ${ZONE}/rrsets`, "dns.resourceRecordSets.create", (params, { body }) => {
        const set = body as unknown as RecordSet;
        applyChange(zoneAt(params), { additions: [set] });
        return setIn(zoneAt(params), set);
      }),
      route(`GET ${RECORD_SET}`, "dns.resourceRecordSets.get", (params) => setIn(zoneAt(params), params)),
      route(`PATCH ${RECORD_SET}`, "dns.resourceRecordSets.update", (params, { body }) => {
        const before = setIn(zoneAt(params), params);
        const after = merged({ ...before }, body) as unknown as RecordSet;
        applyChange(zoneAt(params), { deletions: [before], additions: [after] });
        return setIn(zoneAt(params), after);
      }),
      route(`DELETE ${RECORD_SET}`, "dns.resourceRecordSets.delete", (params) =>
        applyChange(zoneAt(params), { deletions: [setIn(zoneAt(params), params)] }),
      ),
      route(`POST ${ZONE}/changes`, "dns.changes.create", (params, { body }) => {
        const zone = zoneAt(params);
        applyChange(zone, body as Change);
        return { ...changeIn(zone, String(zone.changes.length)), status: "pending" };
      }),
      route(`GET ${ZONE}/changes/{id}`, "dns.changes.get", (params) => changeIn(zoneAt(params), params.id)),
    ),
    leftovers: () =>
      [...zones].flatMap(([key, zone]) => [
        key,
        ...zone.recordSets
          .filter((set) => !isBuiltIn(zone, set))
          .map(({ name, type }) => `${key}/rrsets/${name}/${type}`),
      ]),
  };
}

/** Zones for one domain get different name servers. */
function newZone(given: Json & { name: string; dnsName: string }, { dns, random }: World): Zone {
  const { dnsName: name } = given;
  const twins = [...dns.zones.values()].filter(({ resource }) => resource.dnsName === name).length;
  const nameServers = [1, 2, 3, 4].map((n) => `ns-cloud-${"abcde"[twins % 5]}${n}.googledomains.com.`);
  const defaults = { visibility: "public", cloudLoggingConfig: { kind: "dns#managedZoneCloudLoggingConfig" } };
  const generated = { kind: "dns#managedZone", id: random.id(), creationTime: new Date().toISOString(), nameServers };
  const builtIn = { kind: "dns#resourceRecordSet", name, ttl: 21_600 };
  return {
    resource: merged(defaults, { ...given, ...generated }) as ManagedZone,
    recordSets: [
      { ...builtIn, type: "NS", rrdatas: nameServers },
      {
        ...builtIn,
        type: "SOA",
        rrdatas: [`${nameServers[0]} cloud-dns-hostmaster.google.com. 1 21600 3600 259200 300`],
      },
    ],
    changes: [],
  };
}

function listSets({ recordSets }: Zone, query: URLSearchParams): Json {
  const [name, type] = [query.get("name"), query.get("type")];
  if (name && !name.endsWith(".")) throw badRequest(`Invalid value for 'parameters.name': '${name}'`);
  if (type && !name) throw badRequest("The 'parameters.name' parameter is required but was missing.", "required");
  const found = recordSets.filter((set) => isSameSet(set, { name: name || set.name, type: type || set.type }));
  const keyOf = (set: RecordSet): string => `${set.name.split(".").reverse().join(" ")}\t${set.type}`;
  const { items, nextPageToken } = pageOf(found, keyOf, sizeOf(query), query.get("pageToken"));
  return { kind: "dns#resourceRecordSetsListResponse", rrsets: items, nextPageToken };
}

function sizeOf(query: URLSearchParams): number {
  return Math.min(Number(query.get("maxResults")) || LARGEST_PAGE, LARGEST_PAGE);
}

function setIn({ recordSets }: Zone, wanted: { name: string; type: string }): RecordSet {
  const found = recordSets.find((set) => isSameSet(set, wanted));
  if (!found) throw missing("parameters.name", wanted.name);
  return found;
}

function changeIn({ changes }: Zone, id: string): Json {
  const change = changes[Number(id) - 1];
  if (!change) throw missing("parameters.changeId", id);
  return { kind: "dns#change", id, status: "done", ...change };
}
