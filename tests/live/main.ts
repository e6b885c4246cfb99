// Runs the core scenarios in a Google Cloud project that the user names. docs/development.md describes it.
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { randomBytes } from "node:crypto";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import { ROOT } from "../../simulator/plugins/toolchain";
import { problemAt, requestsDuring } from "./client";
import { LiveStack } from "./liveStack";
import { type Options, parseOptions, USAGE } from "./options";
import { Project, REGION } from "./project";

const UP = ["up", "--yes", "--skip-preview"];
/** This machine's resolver may remember that a new host did not exist. */
const DNS_TIME = 10 * 60_000;

/** Starts the name of everything that this run makes, so it meets nothing of the user's. */
const name = `live-${randomBytes(4).toString("hex")}`;
const interruption = new AbortController();
const stop = interruption.signal;

const passed = (scenario: string) => console.log(`\nPASSED ${scenario}\n`);

async function assertServed(host: string): Promise<void> {
  const deadline = Date.now() + DNS_TIME;
  let problem;
  while ((problem = await problemAt(host)) === "ENOTFOUND" && Date.now() < deadline) {
    await sleep(5000, undefined, { signal: stop });
  }
  assert.equal(problem, undefined, `https://${host}/ is not served: ${problem}`);
}

async function runScenarios(stack: LiveStack, project: Project, options: Options): Promise<void> {
  const [first, second] = ["a", "b"].map((host) => `${name}-${host}.${options.domain}`);
  const certificates = async () => (await project.find(name)).filter((found) => found.startsWith("sslCertificates/"));

  stack.configure({ ...options, name, region: REGION, domains: [first] });
  await stack.pulumi(UP, stop);
  await assertServed(first);
  passed(`deploy: https://${first}/ is served`);

  await stack.pulumi(["preview", "--expect-no-changes"], stop);
  passed("preview: no changes");

  stack.configure({ ...options, name, region: REGION, domains: [first, second] });
  const { made, failures } = await requestsDuring(first, stack.pulumi(UP, stop));
  assert.equal(failures.length, 0, `${failures.length} of ${made} requests failed:\n${failures.join("\n")}`);
  await assertServed(second);
  assert.deepEqual(await certificates(), [`sslCertificates/${name}`]);
  passed(`add a domain: 0 of ${made} requests failed`);

  const doctor = [path.join(ROOT, "dist/src/cli/main.js"), "doctor", name, "--project", options.project];
  const { stdout } = await promisify(execFile)(process.execPath, doctor, { signal: stop }).catch((error) => {
    throw new Error(`doctor ended with ${error.code}:\n${error.stdout}${error.stderr}`);
  });
  console.log(stdout);
  passed("doctor: healthy");
}

async function cleanUp(stack: LiveStack, project: Project): Promise<void> {
  // Pulumi may leave the stack locked when it is stopped at once.
  if (stop.aborted) await stack.pulumi(["cancel", "--yes"]);
  await stack.pulumi(["destroy", "--yes", "--skip-preview"]);
  const left = [...stack.resources, ...(await project.find(name))];
  if (left.length > 0) throw new Error(`These are left:\n${left.join("\n")}`);
  stack.remove();
  passed("destroy: nothing is left");
}

function failed(error: Error, advice = ""): false {
  console.error(`\nFAILED ${error.message}\n${advice}`);
  return false;
}

async function main(): Promise<number> {
  let options: Options, project: Project;
  try {
    options = parseOptions(process.argv.slice(2));
    project = new Project(options);
    await project.assertZoneHoldsDomain();
  } catch (error) {
    console.error(`${error.message}\n\n${USAGE}`);
    return 2;
  }

  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) {
    process.on(signal, () => {
      interruption.abort(new Error("The run was interrupted."));
      console.error("\nCleaning up first. This can take some minutes.");
    });
  }
  const stack = new LiveStack(options.project);
  const variables = Object.entries(stack.variables).map(([key, value]) => `${key}='${value}'`);
  const byHand = `${variables.join(" ")} GOOGLE_PROJECT=${options.project} pulumi destroy -C '${stack.folder}' -s live`;
  console.log(`Every name starts with ${name}. If this process is killed, clean up with:\n  ${byHand}\n`);

  const ran = await runScenarios(stack, project, options).catch(failed);
  const cleaned = await cleanUp(stack, project).catch((error) => failed(error, `The state is kept:\n  ${byHand}`));
  return ran === false || cleaned === false ? 1 : 0;
}

void main().then((code) => (process.exitCode = code));
