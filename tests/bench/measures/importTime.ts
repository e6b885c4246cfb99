import { execFileSync } from "node:child_process";
import { ROOT } from "../../../simulator/plugins/toolchain";
import { type Measure, median } from "../bench";

const ROUNDS = 9;
const TARGET = 50;

const SCRIPT = `
  const timed = (id) => { const start = performance.now(); require(id); return performance.now() - start; };
  console.log(JSON.stringify([timed("@pulumi/pulumi"), timed("pulumi-gcp-https")]));`;

/** Each round is a new process with no compile cache. */
export const importTime: Measure = async () => {
  const sample = () => execFileSync(process.execPath, ["--eval", SCRIPT], { cwd: ROOT, env: {}, encoding: "utf8" });
  const samples: number[][] = Array.from({ length: ROUNDS }, () => JSON.parse(sample()));
  const [pulumi, ours] = [0, 1].map((column) => median(samples.map((each) => each[column])));
  return [
    {
      measure: "Importing the package",
      ours: `${ours.toFixed(0)} ms more`,
      beside: `\`@pulumi/pulumi\` alone: ${pulumi.toFixed(0)} ms`,
      target: `${TARGET} ms more`,
      holds: ours <= TARGET,
    },
  ];
};
