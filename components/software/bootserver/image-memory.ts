// How much memory an image leaves on each size of Pi, and where a node then needs a data disk. All sizes are in MiB.
import { aligned } from "../../base/columns";
import { type Finding, warning } from "../../base/findings";
import { listed } from "../../base/lists";
import type { NetbootSpec } from "../../config/keys/netboot";

export interface ImageSize {
  mebibytes: number;
  /** Otherwise it has yet to be built, and the size is an estimate. */
  measured: boolean;
}

const piSizes = [1, 2, 4, 8, 16];

/** systemd, the journal, and what a boot writes to the overlay. */
const system = 200;
/** k3s's unpacked programs and images, and etcd's data, and as much again for your own images. A data disk takes them out of memory. */
const data = 2048;

const kinds = [
  { kind: "candidate", diskKey: "candidateDisk", k3s: 1536 },
  { kind: "agent", diskKey: "agentDisk", k3s: 512 },
] as const;

type Kind = (typeof kinds)[number];

/** The firmware and the kernel keep 64 MiB and a twentieth. */
const memoryLeft = (gigabytes: number, image: ImageSize): number =>
  Math.max(0, gigabytes * 1024 * 0.95 - 64 - system - image.mebibytes);

function fit(gigabytes: number, image: ImageSize, { k3s }: Kind) {
  const left = memoryLeft(gigabytes, image);
  return left < k3s ? "too small" : left < k3s + data ? "needs a data disk" : "fits";
}

export function memoryTable({ image: { memoryGB } }: NetbootSpec, image: ImageSize): string {
  const sizes = [...new Set([...piSizes, memoryGB ?? 1])].sort((a, b) => a - b);
  const rows = sizes.map((size) => [
    `${size} GB`,
    `${(memoryLeft(size, image) / 1024).toFixed(1)} GB`,
    ...kinds.map((kind) => fit(size, image, kind)),
  ]);
  return [
    `The image ${image.measured ? "takes" : "will take about"} ${Math.round(image.mebibytes)} MB of each node's memory. By estimate, that leaves:`,
    ...aligned([["Memory", "For k3s and pods", "As a candidate", "As an agent"], ...rows]).map(
      (row) => `  ${row}`,
    ),
  ].join("\n");
}

/** As in "candidates with less than 8 GB and agents with less than 4 GB". `suffices` says which sizes are enough. */
function thoseBelow(some: Kind[], suffices: (size: number, kind: Kind) => boolean): string {
  const least = (kind: Kind) => piSizes.find((size) => suffices(size, kind));
  return listed(
    [...new Set(some.map(least))].map((size) => {
      const names = some.filter((kind) => least(kind) === size).map(({ kind }) => `${kind}s`);
      return `${listed(names)}${size ? ` with less than ${size} GB` : ""}`;
    }),
  );
}

/** Until the user says how small the machines are, it warns of every size that falls short. */
export function checkMemory(netboot: NetbootSpec, image: ImageSize): Finding[] {
  const { memoryGB } = netboot.image;
  const thatAre = (verdict: ReturnType<typeof fit>) =>
    kinds.filter((kind) => !memoryGB || fit(memoryGB, image, kind) === verdict);
  const needy = thatAre("needs a data disk").filter(({ diskKey }) => !netboot[diskKey]);
  const cramped = thatAre("too small");
  const findings: Finding[] = [];
  if (needy.length > 0) {
    findings.push(
      warning({
        code: "needs-data-disk",
        key: "netboot",
        cause: `${thoseBelow(needy, (size, kind) => fit(size, image, kind) === "fits")} need a data disk, or k3s's data and your container images leave too little memory.`,
        remedy: `Give them one, and set ${listed(needy.map(({ diskKey }) => `netboot.${diskKey}`))}.`,
      }),
    );
  }
  if (cramped.length > 0) {
    findings.push(
      warning({
        code: "too-small-to-netboot",
        key: "netboot.image.memoryGB",
        cause: `${thoseBelow(cramped, (size, kind) => fit(size, image, kind) !== "too small")} have too little memory beside the image, even with a data disk.`,
        remedy: memoryGB
          ? "Use machines with more memory for them."
          : "Set it to the memory of your smallest machine, to be warned only of what applies to that.",
      }),
    );
  }
  return findings;
}
