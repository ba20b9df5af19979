// What an image is made from. Its name is a digest of all that, so it is built again only when something here changes.
import { createHash } from "node:crypto";
import { scriptsIn } from "../../base/scripts";
import type { Architecture } from "../../config/keys/boot-image";
import type { Spec } from "../../config/schema";
import { netbootOf } from "./netboot";

/** The build's scripts, and the files that they put in the image, by their path on the boot server. */
export const recipe = (): [path: string, text: string][] =>
  scriptsIn("bootserver/image", "/var/lib/bramble/image-recipe", /^[\w-]+\.\w+$/);

const diskPrograms: Record<string, string[]> = { xfs: ["xfsprogs"], btrfs: ["btrfs-progs"] };

/** Beside those of every image: the user's own, and what a step would otherwise download at each boot. */
export function imagePackages(spec: Spec): string[] {
  const { candidateDisk, agentDisk } = netbootOf(spec);
  const forDisks = [candidateDisk, agentDisk].flatMap((disk) => diskPrograms[disk?.filesystem ?? ""] ?? []);
  return [...new Set([...spec.packages, ...(spec.api.vip ? ["keepalived"] : []), ...forDisks])].sort();
}

export const architecturesOf = (spec: Spec): Architecture[] =>
  [...new Set(netbootOf(spec).image.architectures)].sort();

/** The name of its folder on the boot server. */
export function imageName(spec: Spec, architecture: Architecture): string {
  const { kernel, mirror, securityMirror, raspberryPiMirror, revision = "" } = netbootOf(spec).image;
  const inputs = [
    recipe(),
    spec.version,
    imagePackages(spec),
    architecture === "arm64" && kernel === "raspberrypi" && raspberryPiMirror,
    mirror,
    securityMirror,
    String(revision),
  ];
  return `${architecture}-${createHash("sha256").update(JSON.stringify(inputs)).digest("hex").slice(0, 16)}`;
}
