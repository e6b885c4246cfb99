import { join } from "node:path";

export interface Addresses {
  readonly project: string;
  readonly token: string;
  /** Of the APIs, the metadata server and the proxy, as `http://127.0.0.1:PORT`. */
  readonly origin: string;
  readonly dnsServer: string;
  /** A folder of the simulator's own, which holds `ROOT_FILE`. */
  readonly folder: string;
}

export const ROOT_FILE = "root.pem";

/** Variables that would make a client act as someone else, if the machine has them set. */
const BLANKED = [
  "GOOGLE_APPLICATION_CREDENTIALS",
  "GOOGLE_CREDENTIALS",
  "GOOGLE_CLOUD_KEYFILE_JSON",
  "GCLOUD_KEYFILE_JSON",
  "GOOGLE_IMPERSONATE_SERVICE_ACCOUNT",
  "GOOGLE_BILLING_PROJECT",
  "GOOGLE_CLOUD_QUOTA_PROJECT",
];

/** Points Google's clients at the simulator. An API with no custom endpoint is reached under its own name, through the proxy. */
export function environmentFor({ project, token, origin, dnsServer, folder }: Addresses): Record<string, string> {
  const root = join(folder, ROOT_FILE);
  const { host } = new URL(origin);
  const proxying = { HTTPS_PROXY: origin, HTTP_PROXY: origin, NO_PROXY: "127.0.0.1,localhost" };
  return {
    ...Object.fromEntries(BLANKED.map((name) => [name, ""])),
    ...proxying,
    ...Object.fromEntries(Object.entries(proxying).map(([name, value]) => [name.toLowerCase(), value])),
    NODE_EXTRA_CA_CERTS: root,
    SSL_CERT_FILE: root,
    REQUESTS_CA_BUNDLE: root,
    GCP_HTTPS_DNS_SERVERS: dnsServer,

    GOOGLE_PROJECT: project,
    GOOGLE_OAUTH_ACCESS_TOKEN: token,
    GOOGLE_COMPUTE_CUSTOM_ENDPOINT: `${origin}/compute/v1/`,
    // The Google provider cuts "/dns/" out of this one, so its first segment is the whole host name.
    GOOGLE_DNS_CUSTOM_ENDPOINT: `${origin}/dns.googleapis.com/v1/`,
    GOOGLE_CERTIFICATE_MANAGER_CUSTOM_ENDPOINT: `${origin}/certificatemanager/v1/`,
    GOOGLE_CLOUD_RUN_V2_CUSTOM_ENDPOINT: `${origin}/run/v2/`,
    GOOGLE_STORAGE_CUSTOM_ENDPOINT: `${origin}/storage/v1/`,
    GCE_METADATA_HOST: host,
    GCE_METADATA_ROOT: host,
    GCE_METADATA_IP: host,
    METADATA_SERVER_DETECTION: "none",

    CLOUDSDK_CONFIG: join(folder, "gcloud"),
    CLOUDSDK_CORE_PROJECT: project,
    CLOUDSDK_AUTH_ACCESS_TOKEN: token,
    CLOUDSDK_CORE_CUSTOM_CA_CERTS_FILE: root,
    CLOUDSDK_CORE_CHECK_GCE_METADATA: "false",
    CLOUDSDK_CORE_DISABLE_PROMPTS: "true",
    CLOUDSDK_CORE_DISABLE_USAGE_REPORTING: "true",
    CLOUDSDK_COMPONENT_MANAGER_DISABLE_UPDATE_CHECK: "true",
  };
}
