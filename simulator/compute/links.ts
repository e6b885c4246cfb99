/** A resource's path is `projects/P/SCOPE/COLLECTION/NAME`, and its link is that path on Google's host. */

export const LINK_PREFIX = "https://www.googleapis.com/compute/v1/";

export interface Place {
  readonly project: string;
  /** `global`, `regions/R` or `zones/Z`. */
  readonly scope: string;
  readonly collection: string;
}

export interface Address extends Place {
  readonly name: string;
}

const REFERENCE =
  /^(?:https?:\/\/[^?]*?\/compute\/\w+\/|\/\/compute\.googleapis\.com\/|\/)?(?:projects\/([^/]+)\/)?(global|(?:regions|zones)\/[^/]+)\/(\w+)\/([^/?]+)(?:\?uniqueId=\d+)?$/;

export const folderOf = ({ project, scope, collection }: Place): string => `projects/${project}/${scope}/${collection}`;
export const pathOf = (address: Address): string => `${folderOf(address)}/${address.name}`;
export const linkOf = (address: Address): string => LINK_PREFIX + pathOf(address);
export const pathIn = (link: string): string => link.replace(LINK_PREFIX, "");
export const nameIn = (link: string): string => link.slice(link.lastIndexOf("/") + 1);

/** Reads a full or partial URL. One that names no project is in `home`. */
export function parseReference(reference: string, home = ""): Address | undefined {
  const [, project = home, scope, collection, name] = REFERENCE.exec(reference) ?? [];
  return scope && collection && name ? { project, scope, collection, name } : undefined;
}

/** For a link that the simulator made itself. */
export function addressOf(link: string): Address {
  const address = parseReference(link);
  if (!address) throw new Error(`${link} is not a link to a Compute resource.`);
  return address;
}

/** Compute writes times with a Pacific offset. */
export function timestamp(time: number = Date.now()): string {
  return new Date(time - 7 * 3_600_000).toISOString().replace("Z", "-07:00");
}
