import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import * as fc from "fast-check";
import { parse } from "yaml";
import { gkeDomains } from "../../../provider/gke/managedCertificate";
import { DEFINITIONS } from "../../../simulator/gke/schemas";

const RECORDING = join(__dirname, "../../../../shared/recordings/managedcertificates-crd.yaml");

const schemaOf = (definition) => structuredClone(definition.spec.versions[0].schema.openAPIV3Schema);
const domainsOf = (schema) => schema.properties.spec.properties.domains;
const candidates = fc
  .array(fc.string({ unit: fc.constantFrom(..."aaz09-A_"), maxLength: 4 }), { minLength: 1, maxLength: 3 })
  .map((labels) => labels.join("."));
const sampled = () => fc.sample(candidates, { seed: 6, numRuns: 5000 });

describe("our schema of GKE's ManagedCertificate, against the real one", () => {
  const ours = DEFINITIONS.managedCertificate;
  let real;

  before(function () {
    if (!existsSync(RECORDING)) {
      console.log("      skipped: ../shared/recordings/managedcertificates-crd.yaml is not there");
      this.skip();
    }
    real = parse(readFileSync(RECORDING, "utf8"));
  });

  it("has the same names, scope and version, and no status subresource", () => {
    const identity = ({ metadata, spec: { group, scope, names, versions } }) => ({
      name: metadata.name,
      group,
      scope,
      names: [names.kind, names.plural, names.singular],
      versions: versions.map(({ name, served, storage, subresources }) => ({ name, served, storage, subresources })),
    });
    assert.deepEqual(identity(ours), identity(real));
  });

  it("has the same fields, types and limits", () => {
    const [left, right] = [schemaOf(ours), schemaOf(real)];
    for (const schema of [left, right]) delete domainsOf(schema).items.pattern;
    assert.deepEqual(left, right);
  });

  it("takes the same domains, though its pattern is spelt differently", async () => {
    const [left, right] = [ours, real].map((definition) => new RegExp(domainsOf(schemaOf(definition)).items.pattern));
    const samples = await sampled();
    assert.deepEqual(
      samples.filter((domain) => left.test(domain) !== right.test(domain)),
      [],
    );
    assert.ok(samples.filter((domain) => right.test(domain)).length > 20);
  });

  it("takes whatever GkeManagedCertificate lets through", async () => {
    const { pattern, maxLength } = domainsOf(schemaOf(real)).items;
    const edges = [`${"a".repeat(59)}.com`, `${"a".repeat(60)}.com`, "bücher.example", "Shop.Example.COM.", "a.b"];
    const passed = [...edges, ...(await sampled())].flatMap((domain) => {
      try {
        return gkeDomains([domain], "domains");
      } catch {
        return [];
      }
    });
    assert.ok(passed.length > 20);
    assert.deepEqual(
      passed.filter((domain) => domain.length > maxLength || !new RegExp(pattern).test(domain)),
      [],
    );
  });
});
