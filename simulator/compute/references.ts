import { badRequest, invalidField, notFound } from "../api/errors";
import { isObject } from "../api/json";
import type { Collection } from "./collection";
import { type Address, LINK_PREFIX, linkOf, parseReference, pathOf } from "./links";
import type { Resource } from "./resources";
import type { Resources } from "./store";

type Visit = (reference: string, field: string, collections: readonly string[]) => string;

/** Replaces each reference by what `visit` makes of it. An empty reference is no reference. */
function mapReferences(value: unknown, fields: Collection["references"] = {}, visit: Visit, field = ""): unknown {
  if (Array.isArray(value)) return value.map((each, index) => mapReferences(each, fields, visit, `${field}[${index}]`));
  if (isObject(value)) {
    const inner = (key: string): string => (field ? `${field}.${key}` : key);
    const entries = Object.entries(value).filter(([key, each]) => !(each === "" && Object.hasOwn(fields, key)));
    return Object.fromEntries(entries.map(([key, each]) => [key, mapReferences(each, fields, visit, inner(key))]));
  }
  const key = field.replace(/^.*\.|\[\d+\]$/g, "");
  const collections = Object.hasOwn(fields, key) ? fields[key] : undefined;
  return collections && typeof value === "string" ? visit(value, field, collections) : value;
}

/** Turns partial URLs into links, and refuses those that lead nowhere, or into another project or scope. */
export function resolveReferences(
  resource: Resource,
  rules: Collection,
  home: Address,
  store: Resources,
  checkReady: (target: Address) => void,
): Resource {
  return mapReferences(resource, rules.references, (reference, field, collections) => {
    if (reference.includes("certificatemanager.googleapis.com")) {
      throw badRequest("Cloud certificate reference is not supported for TargetHttpsProxy creation.");
    }
    const target = parseReference(reference, home.project);
    if (!target || !collections.includes(target.collection))
      throw invalidField(field, reference, "The URL is malformed.");
    if (target.project !== home.project && !mayCrossProjects(home, target)) {
      throw invalidField(
        field,
        reference,
        target.collection === "sslCertificates"
          ? "Cross project referencing is not allowed for this resource."
          : "Cross-project references for this resource are not allowed.",
      );
    }
    if (home.scope === "global" && target.scope !== "global" && !field.endsWith("group")) {
      throw invalidField(field, reference, "A global resource can only refer to a global one.");
    }
    if (!store.get(pathOf(target))) throw notFound(pathOf(target));
    checkReady(target);
    return linkOf(target);
  }) as Resource;
}

/** A URL map may use another project's backends, and anything may be on a Shared VPC. */
function mayCrossProjects(home: Address, target: Address): boolean {
  return home.collection === "urlMaps" || target.collection === "networks";
}

/** Every link that a stored resource holds to another. */
export function linksIn(resource: Resource): string[] {
  const found = (value: unknown): string[] => {
    if (typeof value === "string") return value.startsWith(LINK_PREFIX) ? [value] : [];
    return typeof value === "object" && value !== null ? Object.values(value).flatMap(found) : [];
  };
  return found({ ...resource, selfLink: undefined, description: undefined });
}

export function referrersOf(link: string, candidates: readonly Resource[]): string[] {
  return candidates.filter((each) => linksIn(each).includes(link)).map((each) => each.selfLink);
}
