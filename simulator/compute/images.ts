/** Google's public images, which the Google provider looks up before it makes an instance template. */
import { type Json, route, routes } from "../api/api";
import { notFound } from "../api/errors";
import { LINK_PREFIX } from "./links";

const FAMILIES: Record<string, string[]> = {
  "debian-cloud": ["debian-12", "debian-13"],
  "cos-cloud": ["cos-stable"],
  "ubuntu-os-cloud": ["ubuntu-2204-lts", "ubuntu-2404-lts-amd64"],
};

export const publicImages = routes(
  route("GET projects/{owner}/global/images/family/{family}", "compute.images.get", ({ owner, family }) =>
    imageOf(owner, family, `family/${family}`),
  ),
  route("GET projects/{owner}/global/images/{name}", "compute.images.get", ({ owner, name }) =>
    imageOf(owner, /^(.*)-v\d+$/.exec(name)?.[1] ?? "", name),
  ),
);

function imageOf(owner: string, family: string, asked: string): Json {
  const folder = `projects/${owner}/global/images`;
  if (!FAMILIES[owner]?.includes(family)) throw notFound(`${folder}/${asked}`);
  const name = `${family}-v20260101`;
  return { kind: "compute#image", name, family, status: "READY", selfLink: `${LINK_PREFIX}${folder}/${name}` };
}
