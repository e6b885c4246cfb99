import { format } from "prettier";
import { A } from "../../support/sites";
import { tofuBalancer, tofuCertificate } from "../../support/tofu";
import type { Measure } from "../bench";
import { PLAIN, WITH_PACKAGE } from "../programs";

const TARGET = 6;

const count = (source: string) => source.split("\n").filter((line) => line.trim()).length;
const formatted = (source: string) => format(source, { parser: "babel", printWidth: 120 });

/** These are the programs that the other measures deploy. */
export const lines: Measure = async () => {
  const [ours, plain] = [count(await formatted(WITH_PACKAGE)), count(await formatted(PLAIN))];
  const tofu = count(tofuCertificate(`"shop"`, [A]) + tofuBalancer([A]));
  return [
    {
      measure: "Lines for Cloud Run, certificate, redirect and DNS",
      ours: `${ours}`,
      beside: `Plain \`@pulumi/gcp\`: ${plain}; OpenTofu: ${tofu}`,
      target: `${TARGET}`,
      holds: ours <= TARGET,
    },
  ];
};
