import assert from "node:assert/strict";
import { batched } from "../../../provider/google/batch";

describe("a shared read", () => {
  it("serves all who ask before it begins, and nobody who asks later", async () => {
    const [begun, release] = [Promise.withResolvers(), Promise.withResolvers()];
    const read = batched(async (keys) => {
      begun.resolve();
      await release.promise;
      return [...keys].join();
    });
    const early = [read("a"), read("b")];
    await begun.promise;
    const late = read("c");
    release.resolve();
    assert.deepEqual(await Promise.all([...early, late]), ["a,b", "a,b", "c"]);
  });

  it("keeps a failure from the next read", async () => {
    const read = batched(async (keys) => (keys.has("bad") ? Promise.reject(new Error("no")) : "fine"));
    await assert.rejects(read("bad"), /no/);
    assert.equal(await read("good"), "fine");
  });
});
