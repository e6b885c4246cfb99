import { HttpsProxyAgent } from "https-proxy-agent";
import http from "node:http";
import https from "node:https";
import { getProxyForUrl } from "proxy-from-env";

const agents = new Map<string, http.Agent>();

/** The agent that takes a call to `url`: through HTTPS_PROXY or HTTP_PROXY, unless NO_PROXY excludes it. */
export function agentFor(url: URL): http.Agent {
  // The Google provider never sends a call for this machine to a proxy.
  const local = /^(localhost|127(\.\d+){3}|\[::1\])$/.test(url.hostname);
  const proxy = local ? "" : getProxyForUrl(url.href);
  if (!proxy) return (url.protocol === "http:" ? http : https).globalAgent;
  const agent = agents.get(proxy) ?? new HttpsProxyAgent(proxy);
  agents.set(proxy, agent);
  return agent;
}
