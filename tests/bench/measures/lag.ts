import assert from "node:assert/strict";
import { A } from "../../support/sites";
import { type Measure, seconds } from "../bench";
import { site } from "../programs";

const TARGET = 15_000;
/** Once a wait is this old, its pauses have stopped growing. */
const FULLY_BACKED_OFF = 34_000;

/** The worst case: the certificate is issued and served just after a poll, with the longest pause to come. */
export const lag: Measure = async (bench) => {
  const sim = await bench.simulator();
  const stack = bench.stack(sim, { program: site({ name: "shop-cert", domains: [A] }) });
  sim.certificates.hold();
  const up = stack.start("up");
  await up.printed(/shop-wait.*PROVISIONING/);

  const pollAfter = (from: number) =>
    sim.until(() => sim.calls.find(({ at, path, status }) => at > from && status && path.endsWith("/shop-cert")));
  // Pauses end on multiples of their length, so the first of the longest kind can be cut short.
  const first = await pollAfter(Date.now() + FULLY_BACKED_OFF);
  await pollAfter(first.at + 1000);
  await sim.certificates.issue("shop-cert");
  await sim.until(() => sim.fetch(`https://${A}/`));
  const served = performance.now();
  assert.ok(up.running);
  await up.result;
  const time = performance.now() - served;
  return [
    {
      measure: "From served to the end of a first `up`, worst case, in real time",
      ours: seconds(time),
      target: seconds(TARGET),
      holds: time <= TARGET,
    },
  ];
};
