import assert from "node:assert/strict";
import { A, B, balancer, listOn, onlyCertificate, underTraffic } from "../support/sites";
import { useSimulator } from "../support/stack";

const SEEDS = Array.from({ length: 20 }, (_, index) => index + 1);
const FAILURE_RATE = 0.2;

const program = (name, domains) => `
  const certificate = new https.ManagedCertificate("shop", ${JSON.stringify({ name, domains, settleTime: "1s" })});
  ${balancer(`certificates: [certificate], dns: { zone: "example-com" }`)}`;

/** The faults that were drawn since the last look. A 404 is an answer, and a 403 here is a rate limit. */
const takeFaults = (sim) => sim.calls.splice(0).filter(({ status, lost }) => lost || status === 403 || status >= 429);

describe("with a fifth of all API calls failing", () => {
  for (const seed of SEEDS) {
    const name = seed % 2 === 1 ? "shop-cert" : undefined;

    describe(`seed ${seed}, ${name ? "fixed" : "derived"} name`, function () {
      const world = useSimulator(this, { seed });

      it("deploys and then adds a domain, each in one run and with no failed request", async () => {
        const { sim } = world;
        await sim.given.zone("example-com", "example.com");
        await sim.given.cloudRun("api");
        sim.faults.rate = FAILURE_RATE;

        const stack = world.stack({ program: program(name, [A]) });
        const { outputs } = await stack.up();
        assert.equal((await sim.fetch(outputs.url)).status, 200);
        assert.notDeepEqual(takeFaults(sim), []);

        stack.program = program(name, [A, B]);
        await underTraffic(sim, [A], () => stack.up(), { every: 100 });
        assert.notDeepEqual(takeFaults(sim), []);
        assert.equal((await sim.fetch(`https://${B}/`)).status, 200);

        const certificate = onlyCertificate(sim);
        const [{ outputs: stored }, ...stale] = await stack.resources("ManagedCertificate");
        const [proxy] = sim.cloud.list("targetHttpsProxies");
        assert.deepEqual([stored.certificateId, stored.name, stale], [certificate.id, name ?? certificate.name, []]);
        assert.deepEqual(listOn(sim, proxy.name), [certificate.name]);
      });
    });
  }
});
