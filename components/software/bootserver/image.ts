// The images that a boot server builds. scripts/bootserver/image has the build itself.
import { type Finding, refusal, warning } from "../../base/findings";
import { listed } from "../../base/lists";
import type { Architecture } from "../../config/keys/boot-image";
import { releaseUrlOf } from "../../config/mirror-url";
import type { Spec } from "../../config/schema";
import { when } from "../../model/actions";
import { describe } from "../../model/describe";
import { flag, number, pairs, readFacts } from "../../model/facts";
import type { Feature } from "../../model/feature";
import type { ReachableNode } from "../../model/situation";
import { architecturesOf, imageName, imagePackages, recipe } from "./image-inputs";
import { checkMemory, type ImageSize, memoryTable } from "./image-memory";
import { netbootOf } from "./netboot";

const facts = {
  /** The bytes of the root of each sound image, by its name. */
  images: pairs,
  /** Free where the images go. */
  imageRoomMebibytes: number,
  hasApt: flag,
};

/** Debian with a kernel's modules, and k3s with its airgap images. */
const usualMebibytes = 500;
/** What a build takes while it runs, and what it leaves. */
const [workMebibytes, keptMebibytes] = [2500, 600];

const imagesOn = (node: ReachableNode) => readFacts(facts, node.report.facts).images;

/** While the boot server has gone back to an earlier generation, it publishes no image, and so builds none. */
const wanted = (spec: Spec): Architecture[] => (netbootOf(spec).generation ? [] : architecturesOf(spec));

const toBuild = (spec: Spec, node: ReachableNode): Architecture[] =>
  wanted(spec).filter((architecture) => !imagesOn(node)[imageName(spec, architecture)]);

/** That of the largest. `node` is missing if there was no survey. */
function sizeOf(spec: Spec, node?: ReachableNode): ImageSize {
  const bytes = architecturesOf(spec).map((each) => node && imagesOn(node)[imageName(spec, each)]);
  return {
    mebibytes: Math.max(...bytes.map((each) => (each ? Number(each) / 2 ** 20 : usualMebibytes))),
    measured: bytes.every(Boolean),
  };
}

export const memoryText = (spec: Spec, node?: ReachableNode): string =>
  memoryTable(netbootOf(spec), sizeOf(spec, node));

export const memoryFindings = (spec: Spec, node?: ReachableNode): Finding[] =>
  checkMemory(netbootOf(spec), sizeOf(spec, node));

function checkBuilder(spec: Spec, node: ReachableNode): Finding[] {
  const count = toBuild(spec, node).length;
  const { imageRoomMebibytes: free, hasApt } = readFacts(facts, node.report.facts);
  if (count > 0 && !hasApt) {
    return [
      refusal({
        code: "no-apt",
        node: node.name,
        cause: `${describe(node)} has no apt, and the image is built with Debian's tools.`,
        remedy: "Use Raspberry Pi OS, Debian or Ubuntu on the boot server.",
      }),
    ];
  }
  const needed = workMebibytes + (count - 1) * keptMebibytes;
  if (count === 0 || free >= needed) return [];
  return [
    refusal({
      code: "no-room-for-image",
      node: node.name,
      cause: `${describe(node)} has ${free} MB free for /srv/bramble, and building the image takes ${needed} MB.`,
      remedy: "Make room there, or mount a larger disk at /srv.",
    }),
  ];
}

function checkDownloads({ bootstrapHttp }: Spec): Finding[] {
  if (!bootstrapHttp || !bootstrapHttp.serveToken) return [];
  return [
    warning({
      code: "token-needs-registry",
      key: "bootstrapHttp.serveToken",
      cause:
        "no agent can join until a server has pulled bootstrap-http's container image, which the boot image lacks.",
      remedy: "Take it out, if the cluster must come back without the internet.",
    }),
  ];
}

export const image: Feature = {
  check: checkDownloads,
  settings(spec) {
    const { kernel, mirror, securityMirror, raspberryPiMirror } = netbootOf(spec).image;
    return {
      IMAGE_ARCHITECTURES: architecturesOf(spec).join(" "),
      IMAGE_NAMES: wanted(spec)
        .map((architecture) => imageName(spec, architecture))
        .join(" "),
      IMAGE_K3S_VERSION: spec.version,
      IMAGE_RELEASE_URL: releaseUrlOf(spec),
      IMAGE_PACKAGES: imagePackages(spec).join(" "),
      IMAGE_KERNEL: kernel,
      IMAGE_MIRROR: mirror,
      IMAGE_SECURITY_MIRROR: securityMirror || "",
      IMAGE_RASPBERRY_PI_MIRROR: raspberryPiMirror,
      IMAGE_WORK_MEBIBYTES: workMebibytes,
    };
  },
  titles: {
    IMAGE_ARCHITECTURES: "architectures",
    IMAGE_PACKAGES: "the image's packages",
    IMAGE_KERNEL: "the image's kernel",
  },
  files: () => recipe().map(([path, text]) => ({ path, text, title: "the image's recipe" })),
  facts,
  actions({ spec }, node) {
    const missing = toBuild(spec, node);
    const what = `the ${listed(missing)} ${missing.length > 1 ? "images" : "image"}`;
    return when(missing.length > 0, "change", `builds ${what}, which takes a while`);
  },
  checkHosts: ({ spec, reachable }) => reachable.flatMap((node) => checkBuilder(spec, node)),
};
