import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import path from "node:path";
import { promisify } from "node:util";
import { programPath } from "../../simulator/plugins/toolchain";
import { attachMap, cloudDnsRecord, frontEnd, managedCertificate, setCertificates } from "../support/arrange";
import { doctorJson } from "../support/doctor";
import { useSimulator } from "../support/stack";

const WWW = "www.example.com";

describe("doctor's fixes, pasted into a shell with the real gcloud", function () {
  const world = useSimulator(this);

  const inZone = async (sim, ...records) => {
    sim.dns.remove(WWW);
    await sim.given.zone("main", "example.com");
    for (const [type, value] of records) await cloudDnsRecord(sim, "main", WWW, type, value);
  };
  const faults = {
    NOT_ATTACHED: async (sim) => {
      await managedCertificate(sim, "other", ["other.example.org"]);
      await setCertificates(sim, "web", ["other"]);
    },
    NO_PORT_443: async (sim) => {
      await sim.cloud.delete("forwardingRules", "web");
      sim.dns.set(WWW, "A", await frontEnd(sim, "odd", { port: 8443 }));
    },
    OVERRIDDEN_BY_MAP: (sim) => attachMap(sim, "sites"),
    DNS_MISSING: (sim) => inZone(sim),
    DNS_POINTS_ELSEWHERE: (sim) => inZone(sim, ["A", "198.51.100.7"], ["AAAA", "2001:db8::99"]),
    HELD_UP: async (sim) => {
      await managedCertificate(sim, "stuck", [WWW]);
      sim.certificates.setStatus("stuck", "PROVISIONING", "FAILED_NOT_VISIBLE");
    },
  };

  for (const [code, spoil] of Object.entries(faults)) {
    it(`mend ${code}`, async () => {
      const { sim } = world;
      const env = { ...sim.env, PATH: `${path.dirname(programPath("gcloud"))}:${process.env.PATH}` };
      sim.certificates.hold();
      await sim.given.site("web", { domains: [WWW] });
      await spoil(sim);

      const [found] = (await doctorJson(["web"], sim.env)).findingsOf("web");
      assert.equal(found.code, code);
      const commands = found.fix.split("If it is left over")[0].match(/^ {2}gcloud .*/gm);
      await promisify(execFile)("sh", ["-ec", commands.join("\n")], { env });

      assert.deepEqual((await doctorJson(["web"], sim.env)).faults, { web: [] });
      sim.certificates.release();
      await sim.until(() => sim.cloud.get("sslCertificates", "web").managed.status === "ACTIVE");
    });
  }
});
