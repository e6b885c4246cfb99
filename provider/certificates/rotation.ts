import { cached } from "../cached";
import { UserError } from "../errors";
import { failedWith } from "../google/errors";
import type { Certificate, Proxy } from "../google/types";
import type { Services } from "../services";
import { quote } from "../text";
import { formatDuration, MINUTE, SECOND } from "../time";
import { nameTaken } from "./claim";
import { hostsOf, sharedHosts } from "./content";
import { type Family, familyAmong, holdersOf, isServing, type Member, type Ownership, withHolders } from "./family";
import { editsAreUndone, Holders } from "./holders";
import { awaitNewDomains } from "./newDomains";
import { nextStep, type Progress, type Step, type Wanted, withinReach } from "./plan";
import { hasFailedForGood } from "./status";
import { switchOver } from "./switchover";
import { Wait } from "./waiting";

/** A step that must be done this often on one certificate is being undone by someone else. */
const MOST_REPEATS = 3;
/** While it waits, a rotation looks at the proxies again after half the time waited so far, within these bounds. */
const SHORTEST_LOOK = SECOND / 2;
const LONGEST_LOOK = 5 * MINUTE;

export interface RotationOptions {
  readonly ownership: Ownership;
  readonly wanted: Wanted;
  readonly timeout: number;
  readonly settleTime: number;
  readonly kubeconfig?: string;
  /** Inserts a certificate with the wanted content, under a new derived name if none is given. Returns the name. */
  readonly insert: (name?: string) => Promise<string>;
  /** Sees each snapshot before a step is taken on it, and stops the rotation by rejecting. */
  readonly safeguard?: (family: Family) => Promise<void>;
  readonly progress?: Progress;
}

/** Observes, takes the step that the plan names, and repeats. All it needs is in the cloud, so it can be killed. */
export class Rotation {
  private progress: Progress;
  private readonly holders: Holders;
  private readonly repeats = new Map<string, number>();
  private readonly waits = new Map<string, Wait>();
  private settling?: { readonly certificateId: string; readonly since: number };
  /** The last certificate that this run made or waited for. */
  private chosen?: string;
  /** Time spent on DNS, which counts towards the timeout of the wait that follows. */
  private spent = 0;

  constructor(
    private readonly services: Services,
    private readonly options: RotationOptions,
  ) {
    this.progress = options.progress ?? {};
    this.holders = new Holders(services, options);
  }

  get hasSettled(): boolean {
    return this.progress.settled !== undefined;
  }

  /** Returns the certificate that is wanted. `known` saves the first list. */
  async run(known?: readonly Certificate[]): Promise<Certificate> {
    const { wanted, safeguard } = this.options;
    for (let family = await this.observe(known); ; family = await this.observe()) {
      // The wait reports the failure and rejects. Trying again at once would run into the CA's rate limit.
      const failed = family.members.find((member) => member.name === this.chosen && hasFailedForGood(member));
      if (failed) await this.awaitActive(failed);
      const stranger = family.strangers.find(({ name }) => name === wanted.name);
      if (stranger) throw nameTaken(stranger);
      await safeguard?.(family);

      const finished = await this.take(nextStep(wanted, family, this.progress), family);
      if (finished) return finished;
    }
  }

  private async observe(known?: readonly Certificate[]): Promise<Family> {
    const { compute } = this.services.google;
    const { ownership, wanted, kubeconfig } = this.options;
    const found = familyAmong(known ?? (await compute.listCertificates()), ownership);
    // With nothing to replace, proxies do not matter, and neither does the permission to list them.
    if (found.members.length === 1 && nextStep(wanted, found, this.progress).kind === "done") return found;
    const family = await withHolders(found, compute);
    return kubeconfig ? family : withinReach(wanted, family);
  }

  /** Returns the wanted certificate once no step is left. */
  private async take(step: Step, family: Family): Promise<Certificate | undefined> {
    switch (step.kind) {
      case "done":
        return step.successor;
      case "create":
        return this.create(step.name, family);
      case "retire":
        return void (await this.retire(step.member, family));
      case "attach":
        return void (await this.attach(step.successor, step.holders, family));
      case "awaitActive":
        return void (await this.awaitActive(step.successor));
      case "settle":
        return void (await this.settle(step.successor));
      case "switch":
        return void (await this.switchTo(step.successor, family));
    }
  }

  private async retire(member: Member, family: Family): Promise<void> {
    const holders = holdersOf(member, family);
    const undone = this.isRepeated(`retire ${member.certificateId}`);
    if (undone && holders[0]) throw editsAreUndone(holders[0], member.name);
    this.services.reporter.status(`deleting ${quote(member.name)}, which serves nothing`);
    for (const holder of holders) await this.holders.detach(holder, [member.name], namesBut(member, family));
    try {
      await this.services.google.compute.deleteCertificate(member.name);
    } catch (error) {
      // It was attached again since the snapshot. The next one shows where.
      if (undone || !failedWith(error, "inUse")) throw error;
    }
  }

  private async create(name: string | undefined, family: Family): Promise<Certificate | undefined> {
    const { wanted, timeout, insert } = this.options;
    const { google, clock, reporter } = this.services;
    if (this.isRepeated(`create ${name}`)) throw new UserError("Something else keeps deleting the new certificate.");

    const serving = family.members.filter((member) => isServing(member, family));
    const needsBridge = wanted.name !== undefined && name === undefined;
    await this.holders.assertCanAttach(family.holders);
    if (serving.length > 0 && "domains" in wanted.content) {
      const served = sharedHosts(wanted.content.domains, serving.flatMap(hostsOf));
      const start = clock.now();
      const added = wanted.content.domains.filter((domain) => !served.includes(domain));
      await awaitNewDomains(added, family.holders, timeout, this.services);
      this.spent = clock.now() - start;
    }

    if (serving.length > 0) reporter.status(`step 2 of 4: creating the ${needsBridge ? "bridge" : "new"} certificate`);
    this.chosen = await insert(name);
    // A first certificate has nothing to take over from, and one read is cheaper than another snapshot.
    return family.members.length === 0 ? google.compute.getCertificate(this.chosen) : undefined;
  }

  private async attach(successor: Member, holders: readonly Proxy[], family: Family): Promise<void> {
    this.startOver();
    await this.holders.assertCanAttach(holders);
    for (const holder of holders) {
      if (this.isRepeated(`attach ${successor.certificateId} ${holder.collection} ${holder.name}`)) {
        throw editsAreUndone(holder, successor.name);
      }
      this.services.reporter.status(`step 2 of 4: attaching ${this.describe(successor)} to ${holder.name}`);
      await this.holders.attach(holder, [successor.name], namesBut(successor, family));
    }
  }

  private async awaitActive(successor: Member): Promise<void> {
    this.startOver();
    this.chosen = successor.name;
    const label = `step 3 of 4: ${this.describe(successor)} is `;
    const options = { timeout: this.options.timeout, spent: this.spent, label };
    const wait = cached(this.waits, successor.certificateId, () => new Wait(this.services, options));
    this.spent = 0;
    await wait.poll(successor, nextLook(wait.elapsed));
  }

  /** With both attached Google picks which one answers, so a handshake cannot shorten this. */
  private async settle(successor: Member): Promise<void> {
    const { clock, reporter } = this.services;
    const { settleTime } = this.options;
    const { certificateId } = successor;
    if (this.settling?.certificateId !== certificateId) this.settling = { certificateId, since: clock.now() };
    const waited = clock.now() - this.settling.since;
    reporter.status(
      `step 3 of 4: ${this.describe(successor)} is ACTIVE; allowing ${formatDuration(settleTime)} to be served`,
    );
    await clock.sleep(Math.max(0, Math.min(settleTime - waited, LONGEST_LOOK)));
    if (clock.now() - this.settling.since >= settleTime) this.progress = { settled: certificateId };
  }

  private async switchTo(successor: Member, family: Family): Promise<void> {
    const [holder] = family.holders;
    if (holder && this.isRepeated(`switch ${successor.certificateId}`)) throw editsAreUndone(holder, successor.name);

    const fault = await switchOver(successor, family, this.holders, this.services);
    if (fault === undefined) {
      this.progress = { ...this.progress, confirmed: successor.certificateId };
      return;
    }
    if (this.settling) throw new UserError(`${fault} Google may need a longer settleTime.`);
    // This run did not watch it settle, and a proxy that is new to it may only need that time.
    this.services.reporter.warn(fault);
    this.startOver();
  }

  /** The successor is not ACTIVE on every holder, so whatever time it had there does not count. */
  private startOver(): void {
    this.settling = undefined;
    this.progress = {};
  }

  private isRepeated(action: string): boolean {
    const count = this.repeats.get(action) ?? 0;
    this.repeats.set(action, count + 1);
    return count >= MOST_REPEATS;
  }

  private describe({ name }: Member): string {
    return (this.options.wanted.name ?? name) === name ? quote(name) : `the bridge ${quote(name)}`;
  }
}

function namesBut(member: Member, { members }: Family): string[] {
  return members.filter((other) => other !== member).map(({ name }) => name);
}

function nextLook(waited: number): number {
  return Math.min(Math.max(waited / 2, SHORTEST_LOOK), LONGEST_LOOK);
}
