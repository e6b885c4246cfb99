import type { X509Certificate } from "node:crypto";

export function namesOf({ subject, subjectAltName }: X509Certificate): {
  commonName?: string;
  alternativeNames: string[];
} {
  return {
    commonName: /^CN=(.*)$/m.exec(subject ?? "")?.[1],
    alternativeNames: [...(subjectAltName ?? "").matchAll(/DNS:([^,]+)/g)].map(([, name = ""]) => name),
  };
}
