import pLimit, { type LimitFunction } from "p-limit";
import type { Certificate, Google } from "../../google/types";
import type { Envelope } from "../handler";
import type { CertificateState } from "./state";

/**
 * What the provider process has seen of the deployment that it serves. Pulumi tells a replacement's `create` nothing
 * of its predecessor, and tells `delete` nothing of whether something replaces the resource.
 */
export class Deployment {
  private readonly live = new Map<string, CertificateState & Envelope>();
  private readonly queues = new Map<string, LimitFunction>();
  private readonly lists = new Map<Google, Promise<Certificate[]>>();

  /** A project's certificates at the first asking. One list serves every resource that has not changed. */
  certificatesIn(google: Google): Promise<Certificate[]> {
    const list = this.lists.get(google) ?? google.compute.listCertificates();
    this.lists.set(google, list);
    return list;
  }

  /** Records the present state of a resource that the program still declares. */
  saw(resourceUrn: string, state: CertificateState & Envelope): void {
    this.live.set(resourceUrn, state);
  }

  predecessorOf({ resourceUrn, project }: Envelope): CertificateState | undefined {
    const state = this.live.get(resourceUrn);
    return state?.project === project ? state : undefined;
  }

  heirOf({ lineage }: CertificateState): (CertificateState & Envelope) | undefined {
    return [...this.live.values()].find((state) => state.lineage === lineage);
  }

  /** Whether a declared resource has this certificate, as one that adopted it from a removed resource does. */
  holds(certificateId: string): boolean {
    return [...this.live.values()].some((state) => state.certificateId === certificateId);
  }

  /** Pulumi deletes a resource and its replaced predecessors at the same time, and they share one family. */
  inTurn<Result>({ lineage }: CertificateState, work: () => Promise<Result>): Promise<Result> {
    const queue = this.queues.get(lineage) ?? pLimit(1);
    this.queues.set(lineage, queue);
    return queue(work);
  }
}
