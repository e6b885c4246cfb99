import { spawn } from "node:child_process";
import { createInterface } from "node:readline";
import * as grpc from "@grpc/grpc-js";
import { type Diagnostic, MESSAGES, type Replies } from "./protocol";

const HANDSHAKE = {
  TF_PLUGIN_MAGIC_COOKIE: "d602bf8f470bc67ca7faa0386276bbdd4330efaf76d1a219cb4d6991ca9872b2",
  PLUGIN_PROTOCOL_VERSIONS: "5",
};
/** Start-up builds the schemas of a thousand resources. Collecting garbage and logging meanwhile is most of its cost. */
const QUICK = { GOGC: "off", GOMEMLIMIT: "600MiB", TF_LOG_SDK: "off", TF_LOG_PROVIDER: "off" };
const ERROR = 1;

export type Reply<Method extends keyof Replies> = Replies[Method] & { readonly errors: readonly Diagnostic[] };

/** A running Terraform provider. */
export class Terraform {
  private constructor(
    private readonly client: grpc.Client,
    readonly stop: () => void,
  ) {}

  static async start(program: string): Promise<Terraform> {
    const child = spawn(program, { env: { ...process.env, ...HANDSHAKE, ...QUICK } });
    const stop = (): void => void child.kill("SIGKILL");
    process.once("exit", stop);
    let log = "";
    child.stderr.on("data", (chunk: Buffer) => (log = (log + chunk.toString()).slice(-8000)));
    child.once("exit", (code) => code && console.error(`The Google provider exited with code ${code}:\n${log}`));

    for await (const line of createInterface(child.stdout)) {
      const [, , , socket] = line.split("|");
      const options = { "grpc.max_receive_message_length": -1, "grpc.enable_http_proxy": 0 };
      return new Terraform(new grpc.Client(`unix:${socket}`, grpc.credentials.createInsecure(), options), stop);
    }
    throw new Error(`The Google provider did not start:\n${log}`);
  }

  /** Resolves with the provider's reply, even one that holds errors. */
  attempt<Method extends keyof Replies>(method: Method, request: object): Promise<Reply<Method>> {
    return new Promise((resolve, reject) => {
      this.client.makeUnaryRequest(
        `/tfplugin5.Provider/${method}`,
        (message: object) => Buffer.from(MESSAGES.lookupType(method).encode(message).finish()),
        (bytes) => MESSAGES.lookupType(`${method}Reply`).decode(bytes),
        request,
        (error, message) => {
          if (error) return reject(error);
          const reply = message as unknown as Replies[Method] & { diagnostics?: Diagnostic[] };
          resolve(Object.assign(reply, { errors: reply.diagnostics?.filter((d) => d.severity === ERROR) ?? [] }));
        },
      );
    });
  }

  async call<Method extends keyof Replies>(method: Method, request: object): Promise<Reply<Method>> {
    const reply = await this.attempt(method, request);
    if (reply.errors.length > 0) throw new Error(reply.errors.map(describe).join("\n"));
    return reply;
  }
}

export function describe({ summary, detail }: Diagnostic): string {
  return detail ? `${summary}: ${detail}` : summary;
}
