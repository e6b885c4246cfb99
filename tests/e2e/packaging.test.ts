import assert from "node:assert/strict";
import fs from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { NODE_MODULES } from "../../simulator/plugins/environment";
import { assertMainJob, pack, run, writeProject } from "../support/packaging";
import { useSimulator } from "../support/stack";

/**
 * Unpacks the tarball beside links to the packages that it requires, and to no others. That needs no registry;
 * tests/slow/packaging.test.ts has the real installs.
 */
async function install(tarball: string, project: string): Promise<string> {
  const installed = path.join(project, "node_modules", "pulumi-gcp-https");
  fs.mkdirSync(installed, { recursive: true });
  await run(installed, "tar", "-xzf", tarball, "--strip-components=1");
  const manifest = JSON.parse(fs.readFileSync(path.join(installed, "package.json"), "utf8"));
  const peers = Object.keys(manifest.peerDependencies).filter((name) => !manifest.peerDependenciesMeta[name]?.optional);
  for (const name of [...Object.keys(manifest.dependencies), ...peers]) {
    const link = path.join(project, "node_modules", name);
    fs.mkdirSync(path.dirname(link), { recursive: true });
    fs.symlinkSync(path.join(NODE_MODULES, name), link);
  }
  return path.join(installed, manifest.bin["gcp-https"]);
}

describe("the packed package", function () {
  const world = useSimulator(this);
  let folder: string;
  before(() => (folder = fs.mkdtempSync(path.join(tmpdir(), "packaging-"))));
  after(() => fs.rmSync(folder, { recursive: true }));

  it("does the main job from ESM, outside the checkout and without @pulumi/kubernetes", async () => {
    const tarball = await pack(folder);
    const files = (await run(folder, "tar", "-tzf", tarball)).trim().split("\n");
    const shipped = /^package\/(dist\/(src|provider)\/.*|package\.json|README\.md|LICENSE)$/;
    assert.deepEqual(
      files.filter((file) => !shipped.test(file)),
      [],
    );

    const project = path.join(folder, "shop");
    writeProject(project, "module");
    const bin = await install(tarball, project);
    assert.match(await run(project, process.execPath, bin, "--help"), /doctor/);
    await assertMainJob(world, project);
  });
});
