import assert from "node:assert/strict";
import { useSimulator } from "../support/stack";

describe("keys, tokens and kubeconfigs", function () {
  const world = useSimulator(this);
  const KUBECONFIG = "token: cluster-password";
  const program = (read) => `
    const [key, kubeconfig] = ["KEY", "CLUSTER"].map(${read});
    exports.domains = new https.SelfManagedCertificate("upload", { certificate: key, privateKey: key, kubeconfig }).domains;
    new https.ManagedCertificate("managed", { domains: ["b.example.com"], kubeconfig });`;
  let pem, secrets;

  beforeEach(async () => {
    const { certificate, privateKey } = await world.sim.authority.issue(["a.example.com"]);
    pem = `Bag Attributes\r\n${privateKey}${certificate}`;
    secrets = [world.sim.env.GOOGLE_OAUTH_ACCESS_TOKEN, "cluster-password", privateKey.split("\n")[2]];
  });

  function assertHidden(...texts) {
    const lines = texts.flatMap((text) => text.split("\n"));
    const leaks = lines.filter((line) => secrets.some((secret) => line.includes(secret)));
    assert.deepEqual(
      leaks.map((line) => line.slice(0, 200)),
      [],
    );
  }

  it("reach neither state nor debug output when the program passes them as plain text", async () => {
    const stack = world.stack({
      program: program("(name) => process.env[name]"),
      env: { KEY: pem, CLUSTER: KUBECONFIG },
    });
    const { output, outputs } = await stack.up("--debug", "--diff");
    assert.deepEqual(outputs.domains, ["a.example.com"]);
    assertHidden(output, stack.snapshot(), (await stack.refresh("--debug", "--diff")).output, stack.snapshot());
  });

  it("do not reach the engine's verbose log when they come from secret config", async () => {
    const stack = world.stack({ program: program("(name) => new pulumi.Config().requireSecret(name)") });
    const token = world.sim.identity.issueToken();
    secrets.push(token);
    for (const [key, value] of Object.entries({ KEY: pem, CLUSTER: KUBECONFIG, "gcp:accessToken": token })) {
      await stack.setSecret(key, value);
    }
    // At 9 and above, current engines print every secret of the stack as they pass it to any plugin.
    const verbose = ["--debug", "--diff", "--logtostderr", "--logflow", "-v=8"];
    const { output } = await stack.up(...verbose);
    assert.match(output, /Planner decided to create.*upload/);
    assertHidden(output, stack.snapshot(), (await stack.destroy(...verbose)).output);
  });
});
