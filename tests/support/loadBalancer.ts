import assert from "node:assert/strict";

/** Ends a story: nothing differs from what Google has, and a destroy leaves nothing. */
export async function assertSettledAndRemovable(sim, stack) {
  await stack.assertNoChanges("--refresh");
  await stack.destroy();
  assert.deepEqual(sim.cloud.leftovers(), []);
}

/** Runs `change` while requests go to `urls`, until it has reached the edge. None of them may fail. */
export async function withoutFailedRequest(sim, urls, change) {
  const traffic = sim.traffic(urls);
  const result = await change();
  await reachEdge(sim);
  const { made, failures } = await traffic.stop();
  assert.deepEqual(failures, []);
  assert.ok(made > 2 * urls.length, `Only ${made} requests were made.`);
  if (process.env.TEST_VERBOSE) console.error(`${made} requests, none failed`);
  return result;
}

export const reachEdge = (sim) => new Promise((resolve) => setTimeout(resolve, sim.delays.propagation + 50));

/** A command's steps as `op Class name`, sorted. */
export const stepsOf = ({ steps }) =>
  steps.map(({ op, type, name }) => `${op} ${type.split(":").at(-1)} ${name}`).sort();
