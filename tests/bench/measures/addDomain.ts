import type { Simulator } from "../../../simulator";
import { A, B, onlyCertificate } from "../../support/sites";
import { tofuBalancer, tofuCertificate } from "../../support/tofu";
import type { Bench, Measure } from "../bench";
import { site } from "../programs";

interface Cost {
  readonly made: number;
  readonly failed: number;
  readonly commands: number;
  readonly refused: number;
}

/** Runs commands, and resolves with whether each succeeded. */
type Change = () => Promise<boolean[]>;

/** A client asks for the old domain from before the first command until the new domain is served. */
async function costOf(sim: Simulator, change: Change, name?: string): Promise<Cost> {
  await sim.until(() => sim.fetch(`https://${A}/`));
  const client = sim.traffic([`https://${A}/`]);
  const outcomes = await change();
  await sim.until(() => sim.fetch(`https://${B}/`));
  const { made, failed } = await client.stop();
  const left = onlyCertificate(sim).name;
  if (name && left !== name) throw new Error(`The certificate ended up as ${left}, not ${name}.`);
  return { made, failed, commands: outcomes.length, refused: outcomes.filter((ok) => !ok).length };
}

async function withPackage(bench: Bench, name?: string): Promise<Cost> {
  const sim = await bench.simulator();
  const stack = bench.stack(sim, { program: site({ name, domains: [A], settleTime: "1s" }) });
  await stack.up();
  stack.program = site({ name, domains: [A, B], settleTime: "1s" });
  return costOf(sim, async () => [Boolean(await stack.up())], name);
}

async function withTofu(bench: Bench, name?: string): Promise<Cost> {
  const sim = await bench.simulator();
  const config = (domains: string[], fixed = name) => {
    const hashed = `shop-\${substr(sha256("${domains}"), 0, 8)}`;
    return tofuCertificate(`"${fixed ?? hashed}"`, domains) + tofuBalancer(domains);
  };
  const tofu = bench.tofu(sim, config([A]));
  await tofu.apply();
  const apply = (next: string) => {
    tofu.config = next;
    return tofu.apply().then(
      () => true,
      (error) => (/already exists/.test(error.message) ? false : Promise.reject(error)),
    );
  };
  const change: Change = async () => {
    if (await apply(config([A, B]))) return [true];
    // The name is taken by the certificate that serves, so the way round is through another name and back.
    return [false, await apply(config([A, B], "shop-temporary")), await apply(config([A, B]))];
  };
  return costOf(sim, change, name);
}

function shown({ made, failed, commands, refused }: Cost): string {
  return `${failed} of ${made} failed; ${commands} command${commands > 1 ? "s" : ""}${refused ? `, ${refused} refused` : ""}`;
}

export const addDomain: Measure = async (bench) => {
  const rows = [];
  for (const name of ["shop-cert", undefined]) {
    const [ours, tofu] = await Promise.all([withPackage(bench, name), withTofu(bench, name)]);
    rows.push({
      measure: `Requests and commands to add a domain, ${name ? "fixed" : "derived"} name`,
      ours: shown(ours),
      beside: `OpenTofu, ${name ? "fixed" : "hashed"} name: ${shown(tofu)}`,
      target: "0 failed; 1 command",
      holds: ours.made > 0 && ours.failed === 0 && ours.commands === 1,
    });
  }
  return rows;
};
