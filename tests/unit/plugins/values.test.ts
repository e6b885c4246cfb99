import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { matchKeyOfToken } from "../../../simulator/plugins/gcp/names";
import { propose } from "../../../simulator/plugins/gcp/proposal";
import { Schemas } from "../../../simulator/plugins/gcp/schema";
import { type Bag, decode, encode, toPulumi, toTerraform } from "../../../simulator/plugins/gcp/values";
import { programPath } from "../../../simulator/plugins/toolchain";

const UNKNOWN = "04da6b54-80e4-46f7-96ec-b56ff0331ba9";
const MODULES = {
  compute: `backendBucket backendService globalAddress globalForwardingRule healthCheck managedSslCertificate
    regionNetworkEndpointGroup sslcertificate sslpolicy targetHttpProxy targetHttpsProxy targetSSLProxy urlmap`,
  certificatemanager: "certificate certificateMap certificateMapEntry dnsAuthorization",
  cloudrunv2: "service serviceIamMember",
  dns: "managedZone recordSet",
  storage: "bucket bucketIAMMember bucketObject",
};

describe("the gcp plugin's values", function () {
  this.timeout(120_000);
  let schemas: Schemas;
  const shapeOf = (token: string) => schemas.find("resource", matchKeyOfToken(token))!.shape;
  const service = () => shapeOf("gcp:compute/backendService:BackendService");
  before(async () => (schemas = await Schemas.of(programPath("terraform-provider-google"))));

  it("have the names that @pulumi/gcp gives them", () => {
    for (const [module, files] of Object.entries(MODULES)) {
      for (const file of files.split(/\s+/)) {
        const source = readFileSync(require.resolve(`@pulumi/gcp/${module}/${file}.js`), "utf8");
        const [, token] = /__pulumiType = '(.+)'/.exec(source)!;
        const names = shapeOf(token).fields.map(({ pulumiName }) => pulumiName);
        const unmatched = names.filter((name) => !source.includes(`resourceInputs["${name}"]`));
        assert.deepEqual(
          unmatched.filter((name) => name !== "id" && name !== "timeouts"),
          [],
          token,
        );
      }
    }
  });

  it("keep lists, one-item blocks and unknowns on the way to the provider and back", () => {
    const inputs = {
      name: UNKNOWN,
      healthChecks: "check",
      backends: [{ group: UNKNOWN }],
      logConfig: { enable: true },
    };
    const sent = decode(encode(toTerraform(service(), inputs)))!;
    assert.deepEqual([sent.health_checks, sent.description, sent.iap], [["check"], null, []]);
    const { name, healthChecks, backends, logConfig } = toPulumi(service(), sent) as typeof inputs;
    assert.deepEqual([name, healthChecks, backends[0].group, logConfig], [UNKNOWN, "check", UNKNOWN, { enable: true }]);
  });

  it("are refused, with their place, when the schema has no such key or type", () => {
    assert.throws(
      () => toTerraform(service(), { backends: [{ grop: "x" }] }),
      /backends\[0\]\.grop: Invalid or unknown/,
    );
    assert.throws(() => toTerraform(service(), { timeoutSec: "soon" }), /timeoutSec: expected a value of type number/);
  });

  it("are secret where the provider calls them sensitive", () => {
    const state = toTerraform(service(), { iap: { oauth2ClientId: "id", oauth2ClientSecret: "hush" } });
    const { iap } = toPulumi(service(), state, { secrets: true }) as { iap: Record<string, { value: string }> };
    assert.deepEqual([iap.oauth2ClientId, iap.oauth2ClientSecret.value], ["id", "hush"]);
  });

  it("keep what Google computed, and drop what the program no longer sets", () => {
    const convert = (bag: Bag) => toTerraform(service(), bag) as Bag;
    const prior = convert({ selfLink: "link", description: "old", backends: [{ group: "a", maxRate: 5 }] });
    const proposed = propose(service(), prior, convert({ backends: [{ group: "b" }, { group: "a" }] }))!;
    assert.deepEqual([proposed.self_link, proposed.description], ["link", null]);
    assert.deepEqual(
      (proposed.backend as Bag[]).map((backend) => backend.max_rate),
      [null, 5],
    );
  });
});
