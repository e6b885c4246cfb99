/** Which of a proxy's certificates answers a handshake. */
import { X509Certificate } from "node:crypto";
import type { Credential } from "../certificates/authority";
import type { Issuer } from "../certificates/issuer";
import { namesOf } from "../certificates/leafNames";
import { mapOf, newlyAttached } from "../compute/collections/proxies";
import type { SslCertificate, TargetProxy } from "../compute/resources";
import { plainName, wildcardOver } from "../names";
import type { World } from "../world";

export type Select = (proxy: TargetProxy, host: string | undefined) => Credential | undefined;

interface Candidate {
  readonly resource: SslCertificate;
  readonly names: readonly string[];
  readonly isEcdsa: boolean;
  /** Absent while it is not served. */
  readonly credential?: Credential;
}

export function createSelector(world: World, issuer: Issuer): Select {
  const { assumptions, compute, delays, random } = world;
  const attachedAt = new Map<string, number>();
  compute.watch((link, after, before) => {
    for (const certificate of newlyAttached(after, before)) attachedAt.set(`${link} ${certificate}`, Date.now());
  });

  function candidateOf(proxy: TargetProxy, resource: SslCertificate): Candidate {
    const { managed, certificate = "", privateKey = "", id, selfLink } = resource;
    const attached = attachedAt.get(`${proxy.selfLink} ${selfLink}`) ?? 0;
    const hasSpread = assumptions.attachedCertificateIsServedAtOnce || Date.now() >= attached + delays.serve;
    if (managed) {
      const issued = issuer.issued.get(id);
      const isServed = hasSpread && issued && issued.servedFrom <= Date.now();
      return {
        resource,
        names: managed.domains.map(plainName),
        isEcdsa: false,
        credential: isServed ? issued : undefined,
      };
    }
    const leaf = new X509Certificate(certificate);
    const { commonName = "", alternativeNames } = namesOf(leaf);
    return {
      resource,
      names: [commonName, ...alternativeNames].map(plainName),
      isEcdsa: leaf.publicKey.asymmetricKeyType === "ec",
      credential: hasSpread ? { certificate, privateKey } : undefined,
    };
  }

  function breakTie(tied: Candidate[]): Candidate | undefined {
    if (!assumptions.olderCertificateWinsTie) return tied[Math.floor(random.fraction("tie") * tied.length)];
    const created = ({ resource }: Candidate): number => Date.parse(resource.creationTimestamp);
    return tied.toSorted((a, b) => created(a) - created(b))[0];
  }

  return (proxy, host) => {
    const map = mapOf(proxy);
    if (map) return world.certificateMaps?.select(map, host);

    const listed = (proxy.sslCertificates ?? [])
      .flatMap((link) => compute.propagated().get<SslCertificate>(link) ?? [])
      .map((resource) => candidateOf(proxy, resource));
    const served = listed.filter(({ credential }) => credential);
    const rivals = assumptions.unissuedCertificatesAreSkipped ? served : listed;
    const best = Math.max(0, ...rivals.map((each) => scoreOf(each, host)));
    if (best === 0) return (assumptions.defaultIsFirstIssued ? served : listed)[0]?.credential;

    const tied = rivals.filter((each) => scoreOf(each, host) === best);
    return (tied.find(({ credential }) => !credential) ?? breakTie(tied))?.credential;
  };
}

/** An exact name beats a wildcard, and then ECDSA beats RSA. Expiry does not count. */
function scoreOf({ names, isEcdsa }: Candidate, host = ""): number {
  const match = names.includes(host) ? 4 : names.includes(wildcardOver(host)) ? 2 : 0;
  return host && match ? match + Number(isEcdsa) : 0;
}
