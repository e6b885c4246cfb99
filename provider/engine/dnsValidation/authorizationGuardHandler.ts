import { type AuthorizationGuardInputs, checkAuthorizationGuard } from "../../dnsValidation/args";
import { UserError } from "../../errors";
import { certificateManager } from "../../google/certificateManager";
import type { Services } from "../../services";
import { quote } from "../../text";
import type { Handler } from "../handler";

/** Stored state. A field never changes its name or meaning. */
interface AuthorizationGuardState {
  /** Every domain that was ever cleared. One that is dropped keeps its authorization until an update succeeds. */
  readonly cleared: readonly string[];
}

/** A project has one validation record for a domain, so a second authorization could only clash with the first. */
export const authorizationGuardHandler: Handler<AuthorizationGuardInputs, AuthorizationGuardState> = {
  check: checkAuthorizationGuard,
  diff: ({ cleared }, { domains }) => ({ changed: domains.some((domain) => !cleared.includes(domain)) }),
  create: async ({ domains }, services) => ({ id: "guard", state: await clear([], domains, services) }),
  update: ({ state }, { domains }, services) => clear(state.cleared, domains, services),
};

async function clear(
  before: readonly string[],
  domains: readonly string[],
  { google }: Services,
): Promise<AuthorizationGuardState> {
  const added = domains.filter((domain) => !before.includes(domain));
  const existing = added.length > 0 ? await certificateManager(google).listAuthorizations() : [];
  const taken = existing.find(({ domain, type }) => type === "PER_PROJECT_RECORD" && added.includes(domain));
  if (!taken) return { cleared: [...before, ...added] };
  throw new UserError(
    `Project ${quote(google.project)} already has a DNS authorization for ${taken.domain}, and a domain has one. If its ` +
      `owner stays, share it: authorizations: { ${quote(taken.domain)}: ${quote(taken.name)} }. If this certificate ` +
      "takes the place of the DnsValidatedCertificate that made it, revert the program and run `pulumi up`, as " +
      "Pulumi ignores an alias on a resource that it knows. Then declare it again, with that one's URN in its aliases.",
  );
}
