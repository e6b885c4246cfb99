import assert from "node:assert/strict";
import dgram from "node:dgram";
import { once } from "node:events";
import { existsSync, readFileSync } from "node:fs";
import http from "node:http";
import path from "node:path";
import packet from "dns-packet";
import { doctorJson } from "../../support/doctor";

const RECORDINGS = path.join(__dirname, "../../../../shared/recordings");
const found = existsSync(RECORDINGS);

(found ? describe : describe.skip)(`doctor on recorded lists${found ? "" : " (no ../shared/recordings)"}`, () => {
  const recording = (file) => JSON.parse(readFileSync(path.join(RECORDINGS, file), "utf8"));
  let api, dns, env, lists, addresses;

  before(async () => {
    api = http.createServer((request, response) => {
      response.setHeader("content-type", "application/json");
      response.end(JSON.stringify(lists[new URL(request.url, "http://api").pathname.split("/").at(-1)] ?? {}));
    });
    dns = dgram.createSocket("udp4").on("message", (message, { port, address }) => {
      const { id, questions } = packet.decode(message);
      const [{ name, type }] = questions;
      const data = addresses[`${type} ${name}`];
      dns.send(
        packet.encode({ id, type: "response", questions, answers: data ? [{ name, type, data }] : [] }),
        port,
        address,
      );
    });
    await Promise.all([once(api.listen(0, "127.0.0.1"), "listening"), once(dns.bind(0, "127.0.0.1"), "listening")]);
    const endpoint = `http://127.0.0.1:${api.address().port}/`;
    env = {
      GOOGLE_PROJECT: "gcpdiag-lb3-aaaa",
      GOOGLE_OAUTH_ACCESS_TOKEN: "token",
      GOOGLE_COMPUTE_CUSTOM_ENDPOINT: endpoint,
      GOOGLE_DNS_CUSTOM_ENDPOINT: endpoint,
      GOOGLE_CERTIFICATE_MANAGER_CUSTOM_ENDPOINT: endpoint,
      GCP_HTTPS_DNS_SERVERS: `127.0.0.1:${dns.address().port}`,
    };
  });
  after(() => {
    api.close().closeAllConnections();
    dns.close();
  });
  beforeEach(() => {
    lists = {
      sslCertificates: recording("managed-ssl-certificates.list.json"),
      targetHttpsProxies: recording("target-https-proxies.list.json"),
      targetSslProxies: recording("target-ssl-proxies.list.json"),
      forwardingRules: { items: recording("forwarding-rules.aggregated.json").items.global.forwardingRules },
    };
    addresses = {
      "A natka123.com": "1.2.3.4",
      "A second.natka123.com": "1.2.3.4",
      "AAAA test.natka123.com": "2600:1901:0:d0d7:0:0:0:0",
      "A test.org": "192.168.3.5",
    };
  });

  it("names the one fault of each certificate", async () => {
    const { status, faults, findingsOf } = await doctorJson([], env);
    assert.deepEqual(faults, {
      cert1: ["OVERRIDDEN_BY_MAP"],
      cert2: ["NO_PORT_443"],
      cert3: ["DNS_MISSING"],
      cert5: ["HELD_UP"],
      "unused-cert4": ["NOT_ATTACHED"],
    });
    assert.equal(status, 1);
    assert.match(findingsOf("cert2")[0].message, /port 80 of 2600:1901:0:d0d7::/);
    assert.equal(findingsOf("cert3")[0].domain, "second.test.org");
    assert.match(findingsOf("cert5")[0].message, /cert3, unused-cert4/);
    assert.match(
      findingsOf("unused-cert4")[0].fix,
      /target-ssl-proxies update ssl-proxy --ssl-certificates=cert3,cert5,unused-cert4/,
    );
  });

  it("reads the expiry of an upload from before Google reported one", async () => {
    lists.sslCertificates = recording("self-managed-ssl-certificates.list.json").body;
    const { faults, findingsOf } = await doctorJson([], env);
    assert.deepEqual(faults, { testcert: ["EXPIRED", "UNUSED"] });
    assert.equal(findingsOf("testcert")[0].message, "testcert expired on 2020-03-05.");
  });
});
