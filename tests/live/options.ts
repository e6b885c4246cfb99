import { parseArgs } from "node:util";

export interface Options {
  readonly project: string;
  readonly zone: string;
  readonly domain: string;
  readonly settleTime?: string;
}

const REQUIRED = ["project", "zone", "domain"] as const;

export const USAGE = `Usage: npm run test:live -- --project ID --zone NAME --domain DOMAIN [--settle-time 30m]

It makes a load balancer, certificates and a Cloud Run service in that project, and records for two new hosts
under DOMAIN in that Cloud DNS zone. Google bills them until the run has deleted them again.`;

/** Nothing has a default, so that no run reaches a project that was not named for it. */
export function parseOptions(args: string[]): Options {
  const text = { type: "string" } as const;
  const { values } = parseArgs({ args, options: { project: text, zone: text, domain: text, "settle-time": text } });
  const missing = REQUIRED.filter((key) => !values[key]?.trim());
  if (missing.length > 0) throw new Error(`Missing: ${missing.map((key) => `--${key}`).join(", ")}.`);
  const [project, zone, domain] = REQUIRED.map((key) => values[key]!.trim());
  return { project, zone, domain: domain.toLowerCase().replace(/\.$/, ""), settleTime: values["settle-time"] };
}
