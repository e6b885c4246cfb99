import assert from "node:assert/strict";
import type { Stack } from "../../support/stack";
import { type Measure, median, type Row, seconds, timed, times } from "../bench";
import { EMPTY_DYNAMIC_RESOURCE, PLAIN, SERVICE, WITH_PACKAGE } from "../programs";

const ROUNDS = 7;
const TARGET = 1.25;
const PROGRAMS = [WITH_PACKAGE, PLAIN, PLAIN + EMPTY_DYNAMIC_RESOURCE];

/** The stacks take turns, so that whatever else the machine does falls on all. */
async function compare(measure: string, stacks: Stack[], plansSteps: boolean): Promise<Row> {
  const samples = stacks.map((): number[] => []);
  for (let round = 0; round < ROUNDS; round++) {
    for (const [index, stack] of stacks.entries()) {
      samples[index].push(await timed(async () => assert.equal((await stack.preview()).steps.length > 0, plansSteps)));
    }
  }
  const [ours, plain, floor] = samples.map(median);
  return {
    measure,
    ours: `${seconds(ours)}, ${times(ours / plain)}`,
    beside: `Plain \`@pulumi/gcp\`: ${seconds(plain)}; with one empty dynamic resource: ${seconds(floor)}, ${times(floor / plain)}`,
    target: times(TARGET),
    holds: ours / plain <= TARGET,
  };
}

export const preview: Measure = async (bench) => {
  const sims = await Promise.all(PROGRAMS.map(() => bench.simulator()));
  const stacks = PROGRAMS.map((code, index) => bench.stack(sims[index], { program: SERVICE + code }));
  const first = await compare("`pulumi preview` of a new stack", stacks, true);

  await Promise.all(stacks.map((stack) => stack.up()));
  const [ours, plain] = sims.map(({ cloud }) => cloud.leftovers().map((path) => path.split("/").at(-2)));
  assert.deepEqual(ours.sort(), plain.sort(), "The two programs no longer make the same resources.");
  return [first, await compare("`pulumi preview` of a deployed stack", stacks, false)];
};
