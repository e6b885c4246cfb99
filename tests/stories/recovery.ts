import assert from "node:assert/strict";
import { setTimeout } from "node:timers/promises";
import { A, B, C, certificatesIn, listOn, managed, onlyCertificate, plainSite, underTraffic } from "../support/sites";
import { useSimulator } from "../support/stack";

const TYPO = "b.exmaple.com";

/** Changes that go wrong or are made in unusual ways, as the tests of one `describe`. `name` fixes the certificate's. */
export function recovery(suite, name?: string) {
  const world = useSimulator(suite, { shared: true });
  let stack, site;
  const declare = (domains, args = {}, how?) => (stack.program = site(managed({ name, domains, ...args }, how)));
  const urn = async () => (await stack.resources("ManagedCertificate"))[0].urn;
  const story = (title, play) => it(title, () => underTraffic(world.sim, [A], () => play(world.sim)));

  async function assertOnly(domains) {
    const certificate = onlyCertificate(world.sim);
    assert.deepEqual([certificate.name, certificate.managed.domains], [name ?? certificate.name, domains]);
    assert.deepEqual(listOn(world.sim, "own"), [certificate.name]);
    assert.deepEqual(
      (await stack.resources("ManagedCertificate")).map(({ outputs }) => outputs.certificateId),
      [certificate.id],
    );
  }

  /** Starts a change, and returns once it waits for a successor that Google is slow with. */
  async function stall() {
    world.sim.certificates.hold();
    const up = stack.start("up");
    await up.printed(/step 3 of 4/);
    return up;
  }

  before(async () => {
    site = await plainSite(world.sim);
    stack = world.stack({});
    declare([A]);
    await stack.up();
  });

  story("through a mistyped domain with --continue-on-error, and a revert", async (sim) => {
    const { id } = onlyCertificate(sim);
    declare([A, TYPO], { timeout: "4s" });
    assert.match(
      await stack.fails("up", "--continue-on-error"),
      /b\.exmaple\.com: FAILED_NOT_VISIBLE[^]*still served by/,
    );
    declare([A], { timeout: "4s" });
    await stack.up();
    await assertOnly([A]);
    assert.equal(onlyCertificate(sim).id, id);
  });

  story("through a permanent failure, and an up with --refresh", async (sim) => {
    sim.certificates.fail(B);
    declare([A, B]);
    assert.match(await stack.fails("up"), /Google gave up/);
    sim.certificates.release();
    await stack.up("--refresh");
    await assertOnly([A, B]);
  });

  story("through Ctrl-C, and a revert", async (sim) => {
    declare([A, C]);
    const up = await stall();
    up.interrupt();
    await setTimeout(1000);
    up.interrupt();
    await up.exited;
    await stack.cancel();
    sim.certificates.release();
    declare([A, B]);
    await stack.up();
    await assertOnly([A, B]);
  });

  story("through a change back with --target", async () => {
    declare([A]);
    await stack.up("--target", await urn(), "--target-dependents");
    await assertOnly([A]);
  });

  story("through a change with an alias", async () => {
    declare([A, C], {}, { as: "store", options: '{ aliases: [{ name: "shop" }] }' });
    await stack.up();
    await assertOnly([A, C]);
  });

  story("through a change with --replace", async () => {
    declare([A, B], {}, { as: "store" });
    await stack.up("--replace", await urn());
    await assertOnly([A, B]);
  });

  it("and destroy after kill -9 leaves nothing", async () => {
    const { sim } = world;
    declare([A, C], {}, { as: "store" });
    await (await stall()).kill();
    assert.equal(certificatesIn(sim).length, 2);
    await stack.cancel();
    await stack.destroy(...(name ? ["--refresh"] : []));
    assert.deepEqual(sim.cloud.leftovers(), []);
  });
}
