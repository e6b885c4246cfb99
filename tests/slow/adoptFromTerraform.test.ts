import assert from "node:assert/strict";
import { A, B, listOn, managed, onlyCertificate, underTraffic, writesOf } from "../support/sites";
import { useSimulator } from "../support/stack";
import { Tofu, tofuBalancer, tofuCertificate } from "../support/tofu";

describe("adopting from OpenTofu, as docs/adoption.md says", function () {
  const world = useSimulator(this, { shared: true });
  const byPath = () => `"projects/${world.sim.project}/global/sslCertificates/shop-cert"`;
  let tofu, stack, original;
  const assertEmptyPlan = async () => assert.match(await tofu.run("plan", "-detailed-exitcode"), /No changes/);

  before("OpenTofu makes the certificate and the load balancer", async () => {
    const { sim } = world;
    await sim.given.zone("example-com", "example.com");
    await sim.given.cloudRun("api");
    tofu = new Tofu(sim, tofuCertificate(`"shop-cert"`, [A]) + tofuBalancer([A, B]));
    await tofu.apply();
    await sim.until(() => sim.fetch(`https://${A}/`));
    original = onlyCertificate(sim);
    sim.calls.length = 0;
  });
  after(() => tofu?.dispose());

  it("takes the certificate over with no write", async () => {
    stack = world.stack({ program: managed({ name: "shop-cert", domains: [A], adopt: true }) });
    await stack.up();
    const [{ outputs }] = await stack.resources("ManagedCertificate");
    assert.deepEqual([outputs.certificateId, outputs.status], [original.id, "ACTIVE"]);
    assert.deepEqual(writesOf(world.sim), []);
  });

  it("leaves OpenTofu nothing to do once it has let go", async () => {
    await tofu.run("state", "rm", "google_compute_managed_ssl_certificate.shop");
    tofu.config = tofuBalancer([A, B], byPath());
    await assertEmptyPlan();
    assert.deepEqual(onlyCertificate(world.sim), original);
  });

  it("adds a domain under OpenTofu's proxy with no failed request, and the plan stays empty", async () => {
    const { sim } = world;
    stack.program = managed({ name: "shop-cert", domains: [A, B] });
    await underTraffic(sim, [A], () => stack.up());
    assert.equal((await sim.fetch(`https://${B}/`)).status, 200);
    assert.deepEqual([onlyCertificate(sim).name, listOn(sim, "shop")], ["shop-cert", ["shop-cert"]]);
    await assertEmptyPlan();
  });

  it("leaves nothing after both have destroyed their part", async () => {
    await tofu.run("destroy", "-auto-approve");
    assert.equal(onlyCertificate(world.sim).name, "shop-cert");
    await stack.destroy();
    assert.deepEqual(world.sim.cloud.leftovers(), []);
  });
});
