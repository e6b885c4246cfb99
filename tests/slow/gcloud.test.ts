import assert from "node:assert/strict";
import { tmpdir } from "node:os";
import { programPath } from "../../simulator/plugins/toolchain";
import { Command } from "../support/command";
import { useSimulator } from "../support/stack";

describe("the real gcloud", function () {
  const world = useSimulator(this, { shared: true });
  const SHOP = "https://shop.example.com/";

  async function attempt(line: string) {
    const env = { ...process.env, ...world.sim.env };
    const command = new Command(programPath("gcloud"), [...line.split(" "), "--format=json"], tmpdir(), env);
    return { code: await command.exited, output: command.output, stdout: command.stdout };
  }
  async function gcloud(line: string) {
    const { code, output, stdout } = await attempt(line);
    assert.equal(code, 0, `gcloud ${line}\n${output}`);
    return JSON.parse(stdout || "null");
  }

  it("builds a load balancer whose certificate is issued and served", async () => {
    await world.sim.given.cloudRun("shop");
    await gcloud("compute ssl-certificates create shop-cert --domains=shop.example.com --global");
    await gcloud("compute addresses create shop --global");
    await gcloud(
      "compute network-endpoint-groups create shop --region=us-central1 --network-endpoint-type=serverless --cloud-run-service=shop",
    );
    await gcloud("compute backend-services create shop --global --load-balancing-scheme=EXTERNAL_MANAGED");
    await gcloud(
      "compute backend-services add-backend shop --global --network-endpoint-group=shop --network-endpoint-group-region=us-central1",
    );
    await gcloud("compute url-maps create shop --default-service=shop");
    await gcloud("compute target-https-proxies create shop --url-map=shop --ssl-certificates=shop-cert");
    await gcloud(
      "compute forwarding-rules create shop --global --address=shop --ports=443 --target-https-proxy=shop --load-balancing-scheme=EXTERNAL_MANAGED",
    );
    const { address, status } = await gcloud("compute addresses describe shop --global");
    assert.equal(status, "IN_USE");
    const pending = await gcloud("compute ssl-certificates describe shop-cert --global");
    assert.deepEqual(pending.managed.domainStatus, { "shop.example.com": "FAILED_NOT_VISIBLE" });

    await gcloud("dns managed-zones create example --dns-name=example.com. --description=shop");
    await gcloud(`dns record-sets create shop.example.com. --zone=example --type=A --ttl=300 --rrdatas=${address}`);
    assert.equal((await world.sim.until(() => world.sim.fetch(SHOP))).backend, "shop");
  });

  it("attaches, lists, detaches and deletes a second certificate, and shows Google's refusals", async () => {
    await gcloud("compute ssl-certificates create spare --domains=spare.example.com --global");
    await gcloud("compute target-https-proxies update shop --ssl-certificates=shop-cert,spare");
    const listed = await gcloud("compute ssl-certificates list");
    assert.deepEqual(
      listed.map(({ name, managed }) => `${name} ${managed.status}`),
      ["shop-cert ACTIVE", "spare PROVISIONING"],
    );
    assert.equal((await gcloud("compute ssl-certificates list --global --filter=name=spare")).length, 1);

    const inUse = await attempt("compute ssl-certificates delete spare --global");
    assert.match(inUse.output, /sslCertificates\/spare' is already being used by '.*targetHttpsProxies\/shop'/);
    const wildcard = await attempt("compute ssl-certificates create wild --domains=*.example.com --global");
    assert.match(wildcard.output, /Wildcard domains not supported/);

    await gcloud("compute target-https-proxies update shop --ssl-certificates=shop-cert");
    await gcloud("compute ssl-certificates delete spare --global");
    assert.equal(world.sim.cloud.get("sslCertificates", "spare"), undefined);
  });

  it("has its certificate adopted, with no write and no failed request", async () => {
    const { sim } = world;
    const made = await gcloud("compute ssl-certificates describe shop-cert --global");
    const stack = world.stack({
      program: `
        const certificate = new https.ManagedCertificate("shop", { name: "shop-cert", domains: ["shop.example.com"], adopt: true });
        exports.certificateId = certificate.certificateId;
        exports.status = certificate.status;
      `,
    });
    const before = sim.calls.length;
    const traffic = sim.traffic([SHOP]);
    const { outputs } = await stack.up();
    await stack.assertNoChanges();
    const { made: requests, failures } = await traffic.stop();

    assert.deepEqual(outputs, { certificateId: made.id, status: "ACTIVE" });
    assert.deepEqual(
      sim.calls.slice(before).filter(({ write }) => write),
      [],
    );
    assert.deepEqual(failures, []);
    assert.ok(requests > 0);
  });
});
