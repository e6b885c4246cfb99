import assert from "node:assert/strict";
import { handlers } from "../../provider/engine/handlers";
import { prepareProject, restoreCloud } from "../fixtures/cloudCopy";
import { loadInto, readFixtures } from "../fixtures/fixture";
import { useCluster } from "../support/cluster";
import { useSimulator } from "../support/stack";

const COMPONENTS = [
  "HttpsLoadBalancer",
  "DnsValidatedCertificate",
  "GkeIngress",
  "GkeGateway",
  "GkeManagedCertificate",
];

describe("stacks that an earlier release deployed", () => {
  const fixtures = readFixtures();

  it("have every kind of resource between them", () => {
    const types = fixtures.flatMap(([, { stack }]) => stack.deployment.resources.map(({ type }) => type));
    const stored = new Set(types.filter((type) => type.includes("gcp-https:")).map((type) => type.split(":").at(-1)));
    const missing = [...Object.keys(handlers), ...COMPONENTS].filter((kind) => !stored.has(kind));
    assert.deepEqual(missing, [], `Use ${missing} in tests/fixtures/stories.ts, and run npm run record:fixtures.`);
  });

  for (const [name, fixture] of fixtures) {
    describe(name, function () {
      const world = useSimulator(this, { shared: true });
      const gke = fixture.cloud.kubernetes && useCluster(this, world);
      let stack;

      before("put the stack and its cloud back", async () => {
        await prepareProject(world.sim);
        await restoreCloud(fixture.cloud, world.sim, gke?.cluster);
        stack = world.stack({ env: { KUBECONFIG: gke?.file } });
        await loadInto(stack, fixture);
      });

      it("previews with nothing replaced or deleted", async () => {
        const { steps, output } = await stack.preview("--diff");
        // A change that failed leaves its predecessor's entry marked for deletion.
        const marked = fixture.stack.deployment.resources.filter((each) => each.delete).map(({ urn }) => urn);
        const losses = steps
          .filter(({ op }) => op !== "create" && op !== "update")
          .filter(({ op, urn }) => op !== "delete-replaced" || !marked.includes(urn));
        assert.deepEqual(losses, [], output);
      });

      it("refreshes and destroys with nothing left", async () => {
        const { compute, certificateManager, records } = fixture.cloud;
        assert.equal(world.sim.cloud.leftovers().length, compute.length + certificateManager.length + records.length);
        await stack.destroy("--refresh");
        await gke?.assertNothingLeft();
        assert.deepEqual(world.sim.cloud.leftovers(), []);
      });
    });
  }
});
