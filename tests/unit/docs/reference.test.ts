import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { generateReference, readEntryPoints, REFERENCE } from "../../../scripts/reference/generate";
import { commentOf, listedIn, membersOf } from "../../../scripts/reference/render";

describe("docs/reference.md", function () {
  this.timeout(300_000);
  let entryPoints;
  before(async () => (entryPoints = await readEntryPoints()));

  it("is what the types give", async () => {
    const current = readFileSync(REFERENCE, "utf8") === (await generateReference(entryPoints));
    assert.ok(current, "docs/reference.md is out of date. Run `npm run reference`.");
  });

  it("names the fields that a type takes over from @pulumi/gcp", async () => {
    const page = await generateReference(entryPoints);
    const section = (name) => page.split("\n### ").find((text) => text.startsWith(`${name}\n`));
    assert.match(section("InstanceGroupsBackend"), /`gcp.compute.BackendServiceArgs`: .*`timeoutSec`/);
    assert.doesNotMatch(section("CloudRunBackend"), /`timeoutSec`/);
  });

  it("has a description of every field", () => {
    const bare = listedIn(entryPoints)
      .flatMap((one) => membersOf(one, `${one.name}.`))
      .filter(([, member]) => !commentOf(member));
    assert.deepEqual(
      bare.map(([name]) => name),
      [],
    );
  });
});
