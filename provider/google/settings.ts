/**
 * The part of a `gcp.Provider`'s configuration that decides who calls Google, and where. It is stored in state.
 * Whatever is absent comes from the environment at the time of the call, as it does for the Google provider.
 */
export interface GoogleSettings {
  readonly credentials?: string;
  readonly accessToken?: string;
  readonly externalCredentials?: { audience: string; serviceAccountEmail: string; identityToken: string };
  readonly impersonateServiceAccount?: string;
  readonly impersonateServiceAccountDelegates?: readonly string[];
  readonly scopes?: readonly string[];
  readonly billingProject?: string;
  readonly userProjectOverride?: boolean;
  readonly requestReason?: string;
  readonly universeDomain?: string;
  readonly computeCustomEndpoint?: string;
  readonly certificateManagerCustomEndpoint?: string;
  readonly dnsCustomEndpoint?: string;
}

/** How Pulumi spells each setting in stack config and on a provider: as it is, or as JSON. */
export const SETTING_FORMS: Record<keyof GoogleSettings, "text" | "json"> = {
  credentials: "text",
  accessToken: "text",
  externalCredentials: "json",
  impersonateServiceAccount: "text",
  impersonateServiceAccountDelegates: "json",
  scopes: "json",
  billingProject: "text",
  userProjectOverride: "json",
  requestReason: "text",
  universeDomain: "text",
  computeCustomEndpoint: "text",
  certificateManagerCustomEndpoint: "text",
  dnsCustomEndpoint: "text",
};

const PROJECT_VARIABLES = ["GOOGLE_PROJECT", "GOOGLE_CLOUD_PROJECT", "GCLOUD_PROJECT", "CLOUDSDK_CORE_PROJECT"];

/** The project that the Google provider takes when none is configured. */
export function projectFromEnvironment(env: NodeJS.ProcessEnv = process.env): string | undefined {
  return PROJECT_VARIABLES.map((name) => env[name]).find(Boolean);
}
