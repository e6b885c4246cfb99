import assert from "node:assert/strict";
import { setTimeout } from "node:timers/promises";
import { A, B, balancer, managed, onlyCertificate, underTraffic, writesOf } from "../support/sites";
import { useSimulator } from "../support/stack";

for (const [name, writes] of [
  ["web", 8],
  [undefined, 4],
]) {
  describe(`kill -9 of the CLI during a change under a ${name ? "fixed" : "derived"} name`, function () {
    const world = useSimulator(this, { shared: true });
    const program = (domains) => balancer(`certificates: [${managed({ name, domains })}]`);
    const current = () => onlyCertificate(world.sim).managed.domains;
    const other = () => (current().length === 1 ? [A, B] : [A]);
    let stack;

    before(async () => {
      const { sim } = world;
      await sim.given.cloudRun("api");
      stack = world.stack({ program: program([A]) });
      const up = stack.up();
      await sim.until(() => sim.cloud.list("addresses")[0], 300_000);
      for (const host of [A, B]) sim.dns.set(host, "A", sim.cloud.list("addresses")[0].address);
      await up;
    });

    it(`has ${writes} writes to fall after`, async () => {
      world.sim.calls.length = 0;
      stack.program = program(other());
      await stack.up();
      assert.equal(writesOf(world.sim).length, writes);
    });

    async function killAfter(write) {
      const { sim } = world;
      const up = stack.start("up");
      const unhook = sim.faults.afterWrite((_call, count) => count === write && up.kill());
      await assert.rejects(up.result);
      unhook();
      // The provider process lives on, and would reach its next write within this time.
      const made = writesOf(sim).length;
      await setTimeout(3000);
      assert.equal(writesOf(sim).length, made);
      await stack.cancel();
    }

    for (let write = 1; write <= writes; write++) {
      for (const way of ["finished", "undone"]) {
        it(`after write ${write} is ${way} by one up`, () =>
          underTraffic(world.sim, [A], async () => {
            const [before, after] = [current(), other()];
            stack.program = program(after);
            await killAfter(write);
            if (way === "undone") stack.program = program(before);
            await stack.up();
            const {
              id,
              name: found,
              managed: { domains },
            } = onlyCertificate(world.sim);
            assert.deepEqual([found, domains], [name ?? found, way === "undone" ? before : after]);
            assert.deepEqual(
              (await stack.resources("ManagedCertificate")).map(({ outputs }) => outputs.certificateId),
              [id],
            );
          }));
      }
    }

    it("and destroy leaves nothing", async () => {
      await stack.destroy();
      assert.deepEqual(world.sim.cloud.leftovers(), []);
    });
  });
}
