import { type Finding, refusal, warning } from "../../base/findings";
import { isDeclaredMember, runsDistribution, runsPods } from "../../config/roles";
import type { NodeSpec, Spec } from "../../config/schema";
import { describe } from "../../model/describe";
import type { Room } from "../../model/distribution";
import { readFacts } from "../../model/facts";
import { holdsEtcdData, type SurveyedNode } from "../../model/situation";
import { distributions } from "../../software";
import { type Folder, type Purpose, storageFacts } from "./facts";

type Host = SurveyedNode & Pick<NodeSpec, "dataDisk">;

/** All that these checks need of the spec. */
interface Declared {
  distribution?: Spec["distribution"];
  version: string;
  nodes: Pick<NodeSpec, "role">[];
}

const factsOf = (node: Host) => readFacts(storageFacts, node.report.facts);

const usualRoom: Room = { download: 60, programs: 60, images: 150, comfortable: 512 };

const roomOf = ({ distribution }: Declared): Room =>
  (distribution && distributions[distribution].room) ?? usualRoom;

/** Whether this run installs a release on the node. If not, it has at most a few small files to write there. */
const getsRelease = ({ standing, report }: Host, spec: Declared): boolean =>
  standing !== "ours" || report.settings.VERSION !== spec.version;

/** In MiB, by purpose. */
function leastRoom(node: Host, spec: Declared): Partial<Record<Purpose, number>> {
  if (!runsDistribution(node) || !getsRelease(node, spec)) return {};
  const { download, programs, images } = {
    ...roomOf(spec),
    ...(!runsPods(node) && { download: 15, programs: 15 }),
  };
  return {
    release: Math.max(0, download - factsOf(node).releaseHeld / 1024),
    programs,
    images,
    // etcd begins with two files of 64 MB.
    data: isDeclaredMember(node, spec) && !holdsEtcdData(node) ? 120 : 0,
  };
}

/** Leaves out the folders that a data disk will cover. Until it is mounted, they seem to lie on the root disk. */
function foldersInUse(node: Host): Folder[] {
  const folders = factsOf(node).storage;
  if (!node.dataDisk) return folders;
  const card = folders.find(({ purpose }) => purpose === "state")?.device;
  const onDisk: Purpose[] = ["data", "images", ...(node.dataDisk.kubelet ? (["kubelet"] as const) : [])];
  return folders.filter(
    ({ purpose, device }) => !onDisk.includes(purpose) || (node.report.settings.DATA_DISK && device !== card),
  );
}

const removal = (node: Host): string =>
  node.standing === "ours" ? ` To take the node out of the cluster instead, delete nodes.${node.name}.` : "";

/**
 * A refusal if the node needs a release installed. Otherwise a warning: the node goes on running, and must not block
 * changes to the others.
 */
function fault(node: Host, spec: Declared, code: string, cause: string, remedy: string): Finding {
  const about = { code, node: node.name, cause: `${describe(node)} ${cause}` };
  const mend = `${remedy}${removal(node)}`;
  if (getsRelease(node, spec)) return refusal({ ...about, remedy: mend });
  return warning({ ...about, remedy: [mend, "Until then, a run that changes this node may fail."] });
}

/** `folders` lie on one file system. */
function checkFileSystem(node: Host, spec: Declared, folders: Folder[]): Finding[] {
  const { path, device, freeMiB, availableMiB, freeInodes } = folders[0] as Folder;
  const locked = folders.find((folder) => folder.readOnly);
  if (locked) {
    const remedy =
      "A worn card turns read-only: `sudo dmesg` shows its errors. Replace it, or mount the file system read-write.";
    return [fault(node, spec, "storage-read-only", `has ${locked.path} on a read-only file system.`, remedy)];
  }

  const least = leastRoom(node, spec);
  const needed = Math.ceil(folders.reduce((sum, { purpose }) => sum + (least[purpose] ?? 0), 1));
  const free = (size: number) => `${Math.floor(size)} MB free for ${path}`;
  const makeRoom = "Delete files there, or use a larger card or disk.";
  // Erasing an earlier cluster may make the room.
  const mayGainRoom = node.standing === "leftover" || node.standing === "foreign";
  const full = (cause: string): Finding =>
    mayGainRoom
      ? warning({
          code: "storage-full",
          node: node.name,
          cause: `${describe(node)} ${cause}`,
          remedy: makeRoom,
        })
      : fault(node, spec, "storage-full", cause, makeRoom);

  const findings: Finding[] = [];
  if (freeMiB < needed) {
    findings.push(full(`has ${free(freeMiB)}, and needs at least ${needed} MB.`));
  } else if (freeInodes < 100) {
    findings.push(full(`has run out of inodes for ${path}: only ${freeInodes} more files fit.`));
  } else if (
    availableMiB < needed + roomOf(spec).comfortable &&
    folders.some(({ purpose }) => purpose === "images")
  ) {
    findings.push(
      warning({
        code: "storage-low",
        node: node.name,
        cause: `${describe(node)} has only ${free(availableMiB)}, which pods' images will soon fill.`,
        remedy: makeRoom,
      }),
    );
  }

  const errors = factsOf(node).storageErrors.filter((error) => error.device === device);
  if (errors.length > 0) {
    findings.push(
      warning({
        code: "storage-errors",
        node: node.name,
        cause: `${describe(node)} may have a failing card or disk under ${path}: ${errors.map(({ text }) => text).join(", and ")}.`,
        remedy:
          "Copy what you need from it. Check its cable and the power supply, and replace it if the errors go on.",
      }),
    );
  }
  return findings;
}

/** Whether each folder that the node writes to can take its files. */
export function checkStorage(node: Host, { spec }: { spec: Declared }): Finding[] {
  const folders = foldersInUse(node);
  const devices = new Set(folders.map(({ device }) => device));
  const [unreadable] = factsOf(node).storageUnreadable;
  const remedy = "`sudo dmesg` shows the errors of a failing card or disk. Replace it, or mount it again.";
  return [
    ...(unreadable
      ? [
          fault(
            node,
            spec,
            "storage-unreadable",
            `cannot read one of its file systems: ${unreadable}`,
            remedy,
          ),
        ]
      : []),
    ...[...devices].flatMap((device) =>
      checkFileSystem(
        node,
        spec,
        folders.filter((folder) => folder.device === device),
      ),
    ),
  ];
}
