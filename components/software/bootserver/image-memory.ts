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
/** k3s's unpacked programs and images, and etcd's data, before any workload. A data disk takes them out of memory. */
const data = 1024;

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

/** Until the user says how small the machines are, the warning is of every size that needs a disk. */
export function checkMemory(netboot: NetbootSpec, image: ImageSize): Finding[] {
  const { memoryGB } = netboot.image;
  const sizesThat = (verdict: ReturnType<typeof fit>, kind: Kind) =>
    (memoryGB ? [memoryGB] : piSizes).filter((size) => fit(size, image, kind) === verdict);
  const diskless = kinds.filter(({ diskKey }) => !netboot[diskKey]);
  const needy = diskless.flatMap((kind) => {
    const least = piSizes.find((size) => fit(size, image, kind) === "fits");
    const isShort = !memoryGB || sizesThat("needs a data disk", kind).length > 0;
    return isShort ? { ...kind, least } : [];
  });
  const cramped = memoryGB ? kinds.filter((kind) => sizesThat("too small", kind).length > 0) : [];
  const who = [...new Set(needy.map(({ least }) => least))].map((size) => {
    const names = needy.filter(({ least }) => least === size).map(({ kind }) => `${kind}s`);
    return `${listed(names)}${size ? ` with less than ${size} GB` : ""}`;
  });
  const findings: Finding[] = [];
  if (needy.length > 0) {
    findings.push(
      warning({
        code: "needs-data-disk",
        key: "netboot",
        cause: `${listed(who)} need a data disk, or k3s's data leaves too little memory.`,
        remedy: `Give them one, and set ${listed(needy.map(({ diskKey }) => `netboot.${diskKey}`))}.${memoryGB ? "" : " If your machines have more, set netboot.image.memoryGB to that of the smallest."}`,
      }),
    );
  }
  if (cramped.length > 0) {
    findings.push(
      warning({
        code: "too-small-to-netboot",
        key: "netboot.image.memoryGB",
        cause: `beside the image, ${memoryGB} GB is too little for ${listed(cramped.map(({ kind }) => `${kind}s`))}, even with a data disk.`,
        remedy: "Use machines with more memory for them.",
      }),
    );
  }
  return findings;
}
