import { type ChildProcess, spawn } from "node:child_process";
import { generateKeyPairSync, randomUUID } from "node:crypto";
import { once } from "node:events";
import { mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { type AddressInfo, createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { programPath } from "../plugins/toolchain";
import { KubeClient } from "./kubeClient";

const LOOPBACK = "127.0.0.1";
const LONGEST_START = 180_000;
const KEPT_LOG = 4000;

/** A real `etcd` and a real `kube-apiserver` on loopback. There are no nodes, so no pod ever runs. */
export interface ControlPlane {
  /** For an administrator. */
  readonly kubeconfig: string;
  /** For a user who has no role. */
  readonly guestKubeconfig: string;
  stop(): Promise<void>;
}

export async function startControlPlane(): Promise<ControlPlane> {
  const [etcd, apiServer] = [programPath("etcd"), programPath("kube-apiserver")];
  const folder = await mkdtemp(join(tmpdir(), "gke-"));
  const [admin, guest] = [randomUUID(), randomUUID()];
  const { privateKey } = generateKeyPairSync("ec", { namedCurve: "P-256" });
  await writeFile(join(folder, "accounts.key"), privateKey.export({ type: "sec1", format: "pem" }));
  await writeFile(join(folder, "tokens.csv"), `${admin},admin,1,system:masters\n${guest},guest,2\n`);

  const [store, peer, api] = await Promise.all([freeUrl("http"), freeUrl("http"), freeUrl("https")]);
  let log = "";
  const run = (program: string, flags: Record<string, string>): ChildProcess => {
    const args = Object.entries(flags).map(([flag, value]) => `--${flag}=${value}`);
    const child = spawn(program, args, { cwd: folder, env: {}, stdio: ["ignore", "ignore", "pipe"] });
    child.stderr.on("data", (chunk) => (log = (log + String(chunk)).slice(-KEPT_LOG)));
    return child.on("error", (error) => (log += `\n${error.message}`));
  };
  const children = [run(etcd, etcdFlags(store, peer)), run(apiServer, apiServerFlags(store, api))];
  const kill = (): void => children.forEach((child) => child.kill("SIGKILL"));
  process.once("exit", kill);
  const stop = async (): Promise<void> => {
    const ended = children.filter(isRunning).map((child) => once(child, "exit"));
    process.off("exit", kill);
    kill();
    await Promise.all(ended);
    await rm(folder, { recursive: true, force: true });
  };

  for (const deadline = Date.now() + LONGEST_START; children.every(isRunning) && Date.now() < deadline;) {
    await setTimeout(200);
    const authority = await readFile(join(folder, "apiserver.crt"), "base64").catch(() => "");
    const kubeconfig = kubeconfigFor(api, authority, admin);
    if (await isReady(kubeconfig)) return { kubeconfig, guestKubeconfig: kubeconfigFor(api, authority, guest), stop };
  }
  await stop();
  throw new Error(`etcd and kube-apiserver did not start:\n${log}`);
}

function etcdFlags(store: URL, peer: URL): Record<string, string> {
  return {
    "data-dir": "etcd",
    "listen-client-urls": store.origin,
    "advertise-client-urls": store.origin,
    "listen-peer-urls": peer.origin,
    "initial-advertise-peer-urls": peer.origin,
    "initial-cluster": `default=${peer.origin}`,
    "unsafe-no-fsync": "true",
    "log-level": "error",
  };
}

function apiServerFlags(store: URL, api: URL): Record<string, string> {
  return {
    "etcd-servers": store.origin,
    "bind-address": LOOPBACK,
    "advertise-address": LOOPBACK,
    "secure-port": api.port,
    "cert-dir": ".",
    "token-auth-file": "tokens.csv",
    "authorization-mode": "RBAC",
    "service-account-issuer": api.origin,
    "service-account-key-file": "accounts.key",
    "service-account-signing-key-file": "accounts.key",
    "service-cluster-ip-range": "10.0.0.0/24",
    // The server would refuse to list a loopback address as its own endpoint.
    "endpoint-reconciler-type": "none",
    "enable-priority-and-fairness": "false",
  };
}

function kubeconfigFor(api: URL, authority: string, token: string): string {
  return JSON.stringify({
    apiVersion: "v1",
    kind: "Config",
    clusters: [{ name: "gke", cluster: { server: api.origin, "certificate-authority-data": authority } }],
    users: [{ name: "gke", user: { token } }],
    contexts: [{ name: "gke", context: { cluster: "gke", user: "gke" } }],
    "current-context": "gke",
  });
}

async function isReady(kubeconfig: string): Promise<boolean> {
  const client = new KubeClient(kubeconfig);
  try {
    (await client.send("GET", "/readyz")).resume();
    await client.call("GET", "/api/v1/namespaces/default");
    return true;
  } catch {
    return false;
  } finally {
    client.close();
  }
}

function isRunning(child: ChildProcess): boolean {
  return child.exitCode === null && child.signalCode === null;
}

async function freeUrl(scheme: string): Promise<URL> {
  const server = createServer().listen(0, LOOPBACK);
  await once(server, "listening");
  const { port } = server.address() as AddressInfo;
  await once(server.close(), "close");
  return new URL(`${scheme}://${LOOPBACK}:${port}`);
}
