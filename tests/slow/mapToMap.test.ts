import assert from "node:assert/strict";
import {
  givenManagerCertificate,
  givenMap,
  givenZoneAndService,
  siteWith,
  withoutFailures,
} from "../support/dnsValidation";
import { useSimulator } from "../support/stack";

describe("a move from one certificate map to another, with wait: false", function () {
  const world = useSimulator(this);

  it("fails no request, from the component's map to an existing one and back", async () => {
    const { sim } = world;
    const site = (more) => siteWith(`domains: ["example.com"], wait: false, ${more}`);
    const attached = () => sim.cloud.list("targetHttpsProxies")[0].certificateMap.split("/").at(-1);
    const maps = () => sim.certificateManager.list("certificateMaps").map(({ name }) => name.split("/").at(-1));
    await givenZoneAndService(sim);
    const stack = world.stack({ program: site(`validation: "dns"`) });
    await stack.up();
    await sim.until(() => sim.fetch("https://example.com/").catch(() => undefined));

    // Each newcomer is still being issued when the update reaches the proxy.
    sim.delays.issue = 15_000;
    await givenMap(sim, "shared", { PRIMARY: await givenManagerCertificate(sim, "theirs", ["example.com"]) });
    await withoutFailures(sim, ["example.com"], async () => {
      stack.program = site(`certificateMap: "shared"`);
      await stack.up();
      assert.deepEqual([attached(), maps()], ["shared", ["shared"]]);

      stack.program = site(`validation: "dns"`);
      await stack.up();
      assert.match(attached(), /^site-map-/);
      assert.ok(maps().includes("shared"));
    });
  });
});
