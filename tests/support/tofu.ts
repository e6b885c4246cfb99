import fs from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import type { Simulator } from "../../simulator";
import { programPath } from "../../simulator/plugins/toolchain";
import { Command, type Environment } from "./command";

const PROVIDER = "registry.terraform.io/hashicorp/google";

/** OpenTofu with conda-forge's Google provider, in a temporary folder and pointed at a simulator. */
export class Tofu {
  private readonly folder = fs.mkdtempSync(path.join(tmpdir(), "tofu-"));
  private readonly program = programPath("tofu");
  private readonly env: Environment;

  /** @param config HCL. The next command uses it as it is then. */
  constructor(
    sim: Pick<Simulator, "env">,
    public config: string,
  ) {
    // An override needs no `init`, and without a `direct` block no registry is ever asked.
    const plugin = JSON.stringify(path.dirname(programPath("terraform-provider-google")));
    const settings = this.write(
      "tofurc",
      `provider_installation {\n  dev_overrides { "${PROVIDER}" = ${plugin} }\n}\n`,
    );
    this.write("provider.tf", `terraform {\n  required_providers {\n    google = { source = "${PROVIDER}" }\n  }\n}\n`);
    this.env = {
      PATH: process.env.PATH,
      HOME: this.folder,
      TF_CLI_CONFIG_FILE: settings,
      TF_CLI_ARGS: "-no-color",
      TF_INPUT: "0",
      CHECKPOINT_DISABLE: "1",
      ...sim.env,
    };
  }

  apply = () => this.run("apply", "-auto-approve");

  /** Resolves with the output, and rejects with it if the exit code is not 0. */
  async run(...args: string[]): Promise<string> {
    this.write("main.tf", this.config);
    const command = new Command(this.program, args, this.folder, this.env);
    const code = await command.exited;
    if (code !== 0) throw new Error(`tofu ${args.join(" ")} ended with ${code}:\n${command.output}`);
    return command.output;
  }

  dispose(): void {
    fs.rmSync(this.folder, { recursive: true, force: true });
  }

  private write(name: string, content: string): string {
    fs.writeFileSync(path.join(this.folder, name), content);
    return path.join(this.folder, name);
  }
}

const CERTIFICATE = "google_compute_managed_ssl_certificate";

/** HCL for a managed certificate. `name` is an expression. It is replaced create-first, as a proxy holds it. */
export const tofuCertificate = (name: string, domains: string[]) => `
resource "${CERTIFICATE}" "shop" {
  name = ${name}
  managed { domains = ${JSON.stringify(domains)} }
  lifecycle { create_before_destroy = true }
}`;

/**
 * HCL for a load balancer on the Cloud Run service "api", with a redirect, and records in the zone "example-com".
 * `certificate` is an expression.
 */
export const tofuBalancer = (domains: string[], certificate = `${CERTIFICATE}.shop.id`) => `
resource "google_compute_global_address" "shop" { name = "shop" }
resource "google_compute_region_network_endpoint_group" "shop" {
  name   = "shop"
  region = "us-central1"
  cloud_run { service = "api" }
}
resource "google_compute_backend_service" "shop" {
  name                  = "shop"
  load_balancing_scheme = "EXTERNAL_MANAGED"
  backend { group = google_compute_region_network_endpoint_group.shop.id }
}
resource "google_compute_url_map" "shop" {
  name            = "shop"
  default_service = google_compute_backend_service.shop.id
}
resource "google_compute_target_https_proxy" "shop" {
  name             = "shop"
  url_map          = google_compute_url_map.shop.id
  ssl_certificates = [${certificate}]
}
resource "google_compute_url_map" "redirect" {
  name = "redirect"
  default_url_redirect {
    https_redirect = true
    strip_query    = false
  }
}
resource "google_compute_target_http_proxy" "shop" {
  name    = "shop"
  url_map = google_compute_url_map.redirect.id
}
resource "google_compute_global_forwarding_rule" "shop" {
  for_each              = { 443 = google_compute_target_https_proxy.shop.id, 80 = google_compute_target_http_proxy.shop.id }
  name                  = "shop-\${each.key}"
  port_range            = each.key
  target                = each.value
  ip_address            = google_compute_global_address.shop.address
  load_balancing_scheme = "EXTERNAL_MANAGED"
}
resource "google_dns_record_set" "shop" {
  for_each     = toset(${JSON.stringify(domains)})
  managed_zone = "example-com"
  name         = "\${each.key}."
  type         = "A"
  rrdatas      = [google_compute_global_address.shop.address]
}`;
