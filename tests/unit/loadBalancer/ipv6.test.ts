import assert from "node:assert/strict";
import { awaitIpv6 } from "../../../provider/loadBalancer/ipv6";
import { MINUTE } from "../../../provider/time";

/** Runs the wait on a clock that jumps. `ipv6` gives the handshake's result after so many minutes. */
async function waited(ipv4, ipv6) {
  let now = 0;
  const said = [];
  await awaitIpv6(
    { ipv4: "203.0.113.10", ipv6: "2001:db8::10", host: "example.com", settleTime: 30 * MINUTE },
    {
      clock: { now: () => now, sleep: async (time) => void (now += time) },
      handshake: async (address) => ({ kind: address.includes(":") ? ipv6(now / MINUTE) : ipv4, reason: "ECONNRESET" }),
      reporter: { status() {}, info: (message) => said.push(message) },
    },
  );
  return { minutes: Math.round(now / MINUTE), said };
}

describe("the wait before AAAA records", () => {
  it("is none for a site that does not serve yet", async () => {
    assert.deepEqual(await waited("failed", () => "failed"), { minutes: 0, said: [] });
  });

  it("lasts until the new address serves", async () => {
    const edge = (minutes) => (minutes < 2 ? "unreachable" : minutes < 8 ? "failed" : "served");
    assert.deepEqual(await waited("served", edge), { minutes: 8, said: [] });
  });

  it("is five minutes from a machine without IPv6, and says so", async () => {
    const { minutes, said } = await waited("served", () => "unreachable");
    assert.equal(minutes, 5);
    assert.match(said.join(), /Could not connect to 2001:db8::10/);
  });

  it("fails if the address answers and never serves", async () => {
    await assert.rejects(
      waited("served", () => "failed"),
      /did not serve example.com within settleTime \(30m\).*No AAAA record/,
    );
  });
});
