import { programPath } from "../toolchain";
import { matchKeyOfToken } from "./names";
import { NO_META, ResourceType } from "./resourceType";
import { type Category, type ObjectShape, Schemas, type TypeSchema } from "./schema";
import { Terraform } from "./terraform";
import { type Bag, decode, encode, toPulumi, toTerraform } from "./values";

/** The real Google provider, configured. */
export class GoogleProvider {
  private constructor(
    private readonly terraform: Terraform,
    private readonly schemas: Schemas,
  ) {}

  /** @param settings Stack config or an explicit provider's inputs. */
  static async start(settings: Bag): Promise<GoogleProvider> {
    // While it is configured the provider calls the metadata server and Google's own hosts.
    if (!process.env.GCE_METADATA_HOST || !process.env.HTTPS_PROXY) {
      throw new Error("This gcp plugin is for the simulator only. Run Pulumi with the simulator's environment.");
    }
    const program = programPath("terraform-provider-google");
    const provider = new GoogleProvider(...(await Promise.all([Terraform.start(program), Schemas.of(program)])));
    const { shape } = provider.schemaOf("provider", "google", "google");
    const config = encode(toTerraform(shape, parseSettings(shape, settings)));
    await provider.terraform.call("Configure", { version: "1.0.0+compatible", config });
    return provider;
  }

  resourceType(token: string): ResourceType {
    return new ResourceType(this.terraform, this.schemaOf("resource", token));
  }

  async invoke(token: string, args: Bag): Promise<Bag> {
    const { type, shape } = this.schemaOf("data", token);
    const request = { type, config: encode(toTerraform(shape, args)), meta: NO_META };
    const { state } = await this.terraform.call("ReadDataSource", request);
    return (toPulumi(shape, decode(state)) ?? {}) as Bag;
  }

  async cancel(): Promise<void> {
    await this.terraform.call("Stop", {});
  }

  private schemaOf(category: Category, token: string, key = matchKeyOfToken(token)): TypeSchema {
    const schema = this.schemas.find(category, key);
    if (schema) return schema;
    throw new Error(`The simulator's gcp plugin cannot match ${token}. Add it to simulator/plugins/gcp/names.ts.`);
  }
}

/** Pulumi sends settings that are not strings as JSON, among others that only its own plugin reads. */
function parseSettings({ fields }: ObjectShape, settings: Bag): Bag {
  const entries = fields.map(({ pulumiName, shape }) => {
    const value = settings[pulumiName];
    return [pulumiName, typeof value === "string" && shape.kind !== "string" ? (JSON.parse(value) as unknown) : value];
  });
  return Object.fromEntries(entries) as Bag;
}
