import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { googleDelays, type Simulator } from "../../../simulator";
import { managedCertificate, setCertificates } from "../../support/arrange";
import { A, B, onlyCertificate, underTraffic } from "../../support/sites";
import { type Measure, seconds, timed, times } from "../bench";
import { site } from "../programs";

/** One of Google's minutes, in milliseconds. Starting Pulumi and the pauses between polls do not shrink with it. */
const MINUTE = 1500;
const SETTLE_TIME = 30 * MINUTE;
const DETACH_TIME = 10 * MINUTE;
const TARGET = 1.05;

/** Google's steps for replacing a certificate, with calls that take no time and a poll every few milliseconds. */
async function byHand(sim: Simulator, address: string): Promise<void> {
  sim.dns.set(B, "A", address);
  await managedCertificate(sim, "next", [A, B]);
  await setCertificates(sim, "web", ["web", "next"]);
  await sim.until(() => sim.cloud.get("sslCertificates", "next")!.managed.status === "ACTIVE", 90 * MINUTE);
  await sleep(SETTLE_TIME);
  await setCertificates(sim, "web", ["next"]);
  await sleep(DETACH_TIME);
  assert.match((await sim.fetch(`https://${A}/`)).certificate!.subjectAltName!, new RegExp(B));
  await sim.cloud.delete("sslCertificates", "web");
}

async function timeOf(sim: Simulator, change: () => Promise<unknown>): Promise<number> {
  // The Google provider sleeps for 10 real seconds on a running operation, which here would be most of ten minutes.
  Object.assign(sim.delays, googleDelays(MINUTE), { operation: 0 });
  const time = await underTraffic(sim, [A], () => timed(change), { every: 250 });
  assert.equal((await sim.fetch(`https://${B}/`)).status, 200);
  onlyCertificate(sim);
  return time;
}

export const changeTime: Measure = async (bench) => {
  const [first, second] = [await bench.simulator(), await bench.simulator()];
  const program = (domains) => site({ domains, settleTime: `${SETTLE_TIME / 1000}s` });
  const stack = bench.stack(first, { program: program([A]) });
  const { address } = await second.given.site("web", { domains: [A] });
  await stack.up();
  await second.until(() => second.fetch(`https://${A}/`));

  stack.program = program([A, B]);
  const [ours, manual] = await Promise.all([timeOf(first, stack.up), timeOf(second, () => byHand(second, address))]);
  return [
    {
      measure: `Time to add a domain, derived name, at ${seconds(MINUTE)} to Google's minute`,
      ours: `${seconds(ours)}, ${times(ours / manual)}`,
      beside: `Google's procedure, scripted: ${seconds(manual)}`,
      target: times(TARGET),
      holds: ours / manual <= TARGET,
    },
  ];
};
