import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { createStack, preparePulumi, pulumiPath } from "../../simulator/plugins/environment";
import { ROOT } from "../../simulator/plugins/toolchain";
import { showCommand } from "./terminal";

const STACK = "demo";

/** The root Pulumi project, with its state and settings in a temporary folder and its output on the terminal. */
export class RootProject {
  private readonly folder = mkdtempSync(path.join(tmpdir(), "gcp-https-demo-"));
  private readonly settings = path.join(this.folder, `Pulumi.${STACK}.yaml`);
  private readonly env: NodeJS.ProcessEnv;

  constructor(simulatorEnv: Readonly<Record<string, string>>) {
    this.env = { ...preparePulumi(this.folder), ...simulatorEnv };
    createStack(this.folder, "cloud-run", STACK);
    writeFileSync(this.settings, "");
  }

  async pulumi(...args: string[]): Promise<void> {
    showCommand(`pulumi ${args.map((arg) => (arg.includes("[") ? `'${arg}'` : arg)).join(" ")}`);
    const all = [...args, "--stack", STACK, "--config-file", this.settings];
    const [code] = await once(spawn(pulumiPath(), all, { cwd: ROOT, env: this.env, stdio: "inherit" }), "exit");
    if (code !== 0) throw new Error(`pulumi ${args[0]} did not finish.`);
  }

  remove(): void {
    rmSync(this.folder, { recursive: true, force: true });
  }
}
