import { once } from "node:events";
import https from "node:https";
import { setTimeout as sleep } from "node:timers/promises";
import { HttpsProxyAgent } from "https-proxy-agent";
import { proxyFor } from "../../provider/network/proxy";

const TIMEOUT = 60_000;
const PAUSE = 500;

/** Asks for a host's front page with a full, verified handshake. Resolves with what went wrong, if anything did. */
export async function problemAt(host: string): Promise<string | undefined> {
  const url = new URL(`https://${host}/`);
  const proxy = proxyFor(url);
  // A shared agent would keep connections and sessions, and so never see a bad certificate.
  const request = https.get(url, { agent: proxy ? new HttpsProxyAgent(proxy) : false });
  request.on("error", () => undefined);
  try {
    const [{ statusCode }] = await once(request, "response", { signal: AbortSignal.timeout(TIMEOUT) });
    return statusCode === 200 ? undefined : `status ${statusCode}`;
  } catch (error) {
    return error.code ?? error.message;
  } finally {
    request.destroy();
  }
}

/** Asks for `host` over and over until `work` ends. */
export async function requestsDuring(host: string, work: Promise<unknown>) {
  let working = true;
  const ended = work.catch(() => undefined).finally(() => (working = false));
  const report = { made: 0, failures: [] as string[] };
  for (; working; await Promise.race([sleep(PAUSE), ended])) {
    const problem = await problemAt(host);
    report.made++;
    if (problem) report.failures.push(`${new Date().toISOString()} ${problem}`);
  }
  await work;
  return report;
}
