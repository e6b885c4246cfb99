import { spawn } from "node:child_process";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import fs from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { createStack, NODE_MODULES, pulumiPath } from "../../simulator/plugins/environment";

/** A step that makes something in Google Cloud of which Pulumi would lose track if it were stopped. */
const MUST_FINISH = /^\S+ gcp:|^create .*:ManagedCertificate$/;

/** `program.js` on the user's own Pulumi, plugins and credentials, with its state in a temporary folder. */
export class LiveStack {
  readonly folder = fs.mkdtempSync(path.join(tmpdir(), "gcp-https-live-"));
  /** What a command in `folder` needs to find the stack. The state holds no secret. */
  readonly variables = {
    PULUMI_BACKEND_URL: `file://${path.join(this.folder, "backend")}`,
    PULUMI_CONFIG_PASSPHRASE: randomBytes(8).toString("hex"),
  };
  private readonly stateFile = createStack(this.folder, "live", "live");
  private readonly events = path.join(this.folder, "events.json");

  constructor(private readonly project: string) {
    this.write("Pulumi.yaml", { name: "live", runtime: { name: "nodejs", options: { typescript: false } } });
    this.write("package.json", { main: "program.js" });
    fs.copyFileSync(path.join(__dirname, "program.js"), path.join(this.folder, "program.js"));
    fs.symlinkSync(NODE_MODULES, path.join(this.folder, "node_modules"));
  }

  /** The resources in state, without the stack itself and its providers. */
  get resources(): string[] {
    const { latest } = JSON.parse(fs.readFileSync(this.stateFile, "utf8")).checkpoint;
    return (latest?.resources ?? []).filter(({ type }) => !type.startsWith("pulumi:")).map(({ urn }) => urn);
  }

  configure(site: object): void {
    this.write("site.json", site);
  }

  /** Runs a command to its end, or until `stop` is aborted and it is safe to end it. */
  async pulumi(args: string[], stop?: AbortSignal): Promise<void> {
    stop?.throwIfAborted();
    this.write(this.events, {});
    const all = [...args, "--stack", "live", "--non-interactive", ...(stop ? ["--event-log", this.events] : [])];
    const env = { ...process.env, ...this.variables, GOOGLE_PROJECT: this.project, PULUMI_DEBUG_COMMANDS: "true" };
    // In a process group of its own it does not get the terminal's Ctrl-C, which must never cut a destroy short.
    const child = spawn(pulumiPath(), all, { cwd: this.folder, env, stdio: ["ignore", 1, 2], detached: true });
    const exited = once(child, "exit");
    // After one interrupt Pulumi lets its steps finish, and a wait may take an hour. After two it stops at once.
    let interrupts = 0;
    while (!(await Promise.race([exited, sleep(500)]))) {
      if (!stop?.aborted || interrupts === 2 || (interrupts === 1 && this.hasStepToFinish())) continue;
      child.kill("SIGINT");
      interrupts++;
    }
    stop?.throwIfAborted();
    if (child.exitCode !== 0) throw new Error(`pulumi ${args[0]} failed.`);
  }

  remove(): void {
    fs.rmSync(this.folder, { recursive: true, force: true });
  }

  private hasStepToFinish(): boolean {
    const running = new Map<string, string>();
    // The last line may be half written.
    for (const line of fs.readFileSync(this.events, "utf8").split("\n").slice(0, -1)) {
      const { resourcePreEvent: begun, resOutputsEvent, resOpFailedEvent } = JSON.parse(line);
      if (begun) running.set(begun.metadata.urn, `${begun.metadata.op} ${begun.metadata.type}`);
      else running.delete((resOutputsEvent ?? resOpFailedEvent)?.metadata.urn);
    }
    return [...running.values()].some((step) => MUST_FINISH.test(step));
  }

  private write(file: string, content: object): void {
    fs.writeFileSync(path.resolve(this.folder, file), JSON.stringify(content));
  }
}
