/** As much of the Cloud Run v2 API as deploying a service takes. No container runs. */
import { type Api, type Json, route, routes } from "../api/api";
import { ApiError } from "../api/errors";
import { pruned, without } from "../api/json";
import type { World } from "../world";
import { EMPTY_POLICY, type IamPolicy, nextPolicy } from "./iamPolicy";

export interface RunService {
  resource: Json;
  policy: IamPolicy;
}

interface Where {
  readonly project: string;
  readonly location: string;
  readonly service: string;
}

const PARENT = "projects/{project}/locations/{location}";
const SERVICE = `${PARENT}/services/{service}` as const;

export function createCloudRun({ services, projects, random }: World): Api {
  const operations = new Map<string, Json>();
  const parentOf = ({ project, location }: Omit<Where, "service">): string =>
    `projects/${projects.get(project).id}/locations/${location}`;
  const nameOf = (where: Where): string => `${parentOf(where)}/services/${where.service}`;

  function find(where: Where): RunService {
    const found = services.get(nameOf(where));
    if (found) return found;
    const { service, location, project } = where;
    const message = `Resource '${service}' of kind 'SERVICE' in region '${location}' in project '${project}' does not exist.`;
    throw new ApiError(404, message, { status: "NOT_FOUND" });
  }

  function finished(where: Where, resource: Json): Json {
    const id = random.bytes("operation").toString("hex", 0, 16);
    const response = { "@type": "type.googleapis.com/google.cloud.run.v2.Service", ...resource };
    const operation = { name: `${parentOf(where)}/operations/${id}`, done: true, response };
    operations.set(id, operation);
    return operation;
  }

  function deploy(where: Where, body: Json, before?: RunService): Json {
    const now = new Date().toISOString();
    const generation = String(Number(before?.resource.generation ?? 0) + 1);
    const revision = `${nameOf(where)}/revisions/${where.service}-${generation.padStart(5, "0")}`;
    const uri = `https://${where.service}-${projects.get(where.project).number}.${where.location}.run.app`;
    const resource = {
      ingress: "INGRESS_TRAFFIC_ALL",
      launchStage: "GA",
      traffic: [{ type: "TRAFFIC_TARGET_ALLOCATION_TYPE_LATEST", percent: 100 }],
      ...pruned(without(body, ["etag"])),
      name: nameOf(where),
      generation,
      observedGeneration: generation,
      createTime: before?.resource.createTime ?? now,
      updateTime: now,
      terminalCondition: { type: "Ready", state: "CONDITION_SUCCEEDED", lastTransitionTime: now },
      latestReadyRevision: revision,
      latestCreatedRevision: revision,
      uri,
      urls: [uri],
    };
    services.set(resource.name, { resource, policy: before?.policy ?? EMPTY_POLICY });
    return finished(where, resource);
  }

  return {
    name: "run",
    find: routes(
      route(`POST ${PARENT}/services`, "run.services.create", (parent, { query, body }) => {
        const where = { ...parent, service: query.get("serviceId") ?? "" };
        if (!/^[a-z](?:[-a-z0-9]{0,47}[a-z0-9])?$/.test(where.service)) {
          throw new ApiError(400, `Invalid service_id '${where.service}'.`, { status: "INVALID_ARGUMENT" });
        }
        if (services.has(nameOf(where))) {
          throw new ApiError(409, `Resource '${where.service}' already exists.`, { status: "ALREADY_EXISTS" });
        }
        return deploy(where, body);
      }),
      route(`GET ${SERVICE}`, "run.services.get", (where) => find(where).resource),
      route(`PATCH ${SERVICE}`, "run.services.update", (where, { body }) => deploy(where, body, find(where))),
      route(`DELETE ${SERVICE}`, "run.services.delete", (where) => {
        const { resource } = find(where);
        services.delete(nameOf(where));
        return finished(where, resource);
      }),
      route(`GET ${SERVICE}:getIamPolicy`, "run.services.getIamPolicy", (where) => find(where).policy),
      route(`POST ${SERVICE}:setIamPolicy`, "run.services.setIamPolicy", (where, { body }) => {
        const service = find(where);
        return (service.policy = nextPolicy(service.policy, body.policy as Json));
      }),
      route(`GET ${PARENT}/operations/{id}`, "run.operations.get", ({ id }) => {
        if (!operations.has(id)) throw new ApiError(404, `Operation '${id}' was not found.`, { status: "NOT_FOUND" });
        return operations.get(id);
      }),
    ),
    leftovers: () => [...services.keys()],
  };
}
