import assert from "node:assert/strict";
import { useCluster } from "../support/cluster";
import { useSimulator } from "../support/stack";

const programFor = (address) => `
  const service = new k8s.core.v1.Service("web", { metadata: { name: "web" }, spec: { type: "NodePort", ports: [{ port: 80 }] } });
  const site = new gke.GkeIngress("shop", {
    domains: ["shop.example.com"],
    backend: { service, port: 80 },
    address: ${JSON.stringify(address)},
    wait: false,
    transform: { address: (_args, opts) => void (opts.retainOnDelete = true) },
  });
  exports.ipAddress = site.ipAddress;
`;

describe("a GkeIngress on an existing address", function () {
  const world = useSimulator(this, { shared: true });
  const gke = useCluster(this, world);

  it("stops at another load balancer's address, and goes on at the one that it holds itself", async () => {
    await world.sim.given.site("theirs", { domains: ["theirs.example.com"] });
    const stack = world.stack({ program: programFor(undefined), env: { KUBECONFIG: gke.file } });
    const { ipAddress } = (await stack.up()).outputs;

    stack.program = programFor("theirs");
    assert.match(await stack.fails("up"), /is busy: the forwarding rule "theirs" has port 443/);

    stack.program = programFor(ipAddress);
    const { output, outputs } = await stack.up();
    assert.match(output, /Unless that is this component's own/);
    assert.equal(outputs.ipAddress, ipAddress);
    await stack.assertNoChanges();
  });
});
