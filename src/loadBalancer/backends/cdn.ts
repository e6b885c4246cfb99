/** Google's own defaults. They are spelt out because the provider keeps the last value of whatever is left out. */
const DEFAULT_MODE = { cacheMode: "CACHE_ALL_STATIC" };
const DEFAULT_POLICY = { ...DEFAULT_MODE, defaultTtl: 3600, clientTtl: 3600, maxTtl: 86_400 };

/** The policy that the `cdn` option stands for. */
export function cdnPolicyOf<Policy extends object>(cdn?: boolean | Policy): Policy | typeof DEFAULT_POLICY | undefined {
  if (!cdn) return undefined;
  return cdn === true ? DEFAULT_POLICY : { ...DEFAULT_MODE, ...cdn };
}
