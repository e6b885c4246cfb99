/** What a backend service sends traffic to. No machine exists: a group is only a name that answers. */
import type { Json } from "../../api/api";
import { invalidField, missingField } from "../../api/errors";
import { pruned } from "../../api/json";
import { type Collection, setter } from "../collection";
import { type Address, linkOf } from "../links";
import { scopeField } from "../operations";
import { referrersOf } from "../references";
import type { Group, Resource } from "../resources";

const SERVERLESS = ["cloudRun", "cloudFunction", "appEngine"] as const;

export const networkEndpointGroups: Collection<Group> = {
  kind: "networkEndpointGroup",
  scopes: {
    global: "globalNetworkEndpointGroups",
    regions: "regionNetworkEndpointGroups",
    zones: "networkEndpointGroups",
  },
  defaults: { networkEndpointType: "GCE_VM_IP_PORT", size: 0 },
  references: { network: ["networks"] },
  queries: { listNetworkEndpoints: { answer: () => ({ kind: "compute#networkEndpointGroupsListNetworkEndpoints" }) } },
  admit(group, { address }) {
    const type = group.networkEndpointType;
    const platforms = SERVERLESS.filter((field) => group[field]);
    if (platforms.length !== (type === "SERVERLESS" ? 1 : 0)) {
      throw invalidField(
        "networkEndpointType",
        type,
        `A serverless group needs exactly one of ${SERVERLESS.join(", ")}.`,
      );
    }
    if (type === "SERVERLESS" && !address.scope.startsWith("regions")) {
      throw invalidField("networkEndpointType", type, "A serverless group must be regional.");
    }
    if (group.cloudRun && !group.cloudRun.service && !group.cloudRun.urlMask) throw missingField("cloudRun.service");
    return group;
  },
};

export const instanceGroups: Collection<Group> = {
  kind: "instanceGroup",
  scopes: { regions: "instanceGroups", zones: "instanceGroups" },
  fingerprinted: true,
  defaults: { size: 0 },
  references: { network: ["networks"] },
  verbs: { setNamedPorts: { ...setter("namedPorts"), permission: "update" } },
  queries: { listInstances: { answer: () => ({ kind: "compute#instanceGroupsListInstances" }) } },
  users: ({ selfLink }, { compute }) => referrersOf(selfLink, compute.all("instanceGroupManagers")),
};

export const instanceTemplates: Collection = {
  kind: "instanceTemplate",
  scopes: { global: "instanceTemplates", regions: "instanceTemplates" },
  defaults: { description: "" },
  references: { network: ["networks"] },
  admit(template) {
    if (!template.properties) throw missingField("properties");
    return template;
  },
};

interface Manager extends Resource {
  readonly instanceTemplate?: string;
  readonly versions?: { instanceTemplate?: string }[];
  readonly targetSize?: number;
}

const groupLinkOf = (address: Address): string => linkOf({ ...address, collection: "instanceGroups" });

/** A manager owns an instance group of its own name. */
export const instanceGroupManagers: Collection<Manager> = {
  kind: "instanceGroupManager",
  scopes: { regions: "instanceGroupManagers", zones: "instanceGroupManagers" },
  editable: true,
  defaults: {
    targetSize: 0,
    listManagedInstancesResults: "PAGELESS",
    updatePolicy: {
      type: "OPPORTUNISTIC",
      minimalAction: "REPLACE",
      maxSurge: { fixed: 1 },
      maxUnavailable: { fixed: 1 },
    },
    instanceLifecyclePolicy: { forceUpdateOnRepair: "NO", defaultActionOnFailure: "REPAIR" },
    standbyPolicy: { mode: "MANUAL", initialDelaySec: 0 },
    status: {
      allInstancesConfig: { effective: true },
      isStable: true,
      versionTarget: { isReached: true },
      stateful: { hasStatefulConfig: false, perInstanceConfigs: { allEffective: true } },
    },
  },
  references: { instanceTemplate: ["instanceTemplates"], healthCheck: ["healthChecks"] },
  verbs: {
    resize: { permission: "update", changes: (_body, _current, query) => ({ targetSize: Number(query.get("size")) }) },
  },
  admit(manager, { address }) {
    const instanceTemplate = manager.versions?.[0]?.instanceTemplate ?? manager.instanceTemplate;
    if (!instanceTemplate) throw missingField("instanceTemplate");
    // The Google provider always sends these, and would take an empty echo for a change.
    const resourcePolicies = Object.values(manager.resourcePolicies ?? {}).some(Boolean)
      ? manager.resourcePolicies
      : undefined;
    const spread = address.scope.startsWith("regions") && { distributionPolicy: { targetShape: "EVEN" } };
    return {
      ...spread,
      versions: [{ instanceTemplate }],
      ...manager,
      resourcePolicies,
      instanceTemplate,
      instanceGroup: groupLinkOf(address),
    };
  },
  show: (manager, { compute }) => ({ ...manager, namedPorts: compute.get(String(manager.instanceGroup))?.namedPorts }),
  users: (manager, { compute }) => referrersOf(String(manager.instanceGroup), compute.all("backendServices")),
  stored(manager, { world, address }) {
    const selfLink = groupLinkOf(address);
    if (!manager) return world.compute.write(selfLink);
    const { name, creationTimestamp, namedPorts, targetSize: size } = manager;
    const { networkInterfaces } = world.compute.get(manager.instanceTemplate)?.properties as {
      networkInterfaces?: Json[];
    };
    const network =
      networkInterfaces?.[0]?.network ??
      linkOf({ ...address, scope: "global", collection: "networks", name: "default" });
    const born = {
      kind: "compute#instanceGroup",
      id: world.random.id(),
      name,
      creationTimestamp,
      selfLink,
      namedPorts,
    };
    world.compute.write(
      selfLink,
      pruned({ ...born, ...scopeField(address), network, ...world.compute.get(selfLink), size }),
    );
  },
};
