import { type Finding, refusal } from "../../findings";
import type { NodeSpec, Spec } from "../../spec/schema";
import type { DataDisk } from "./keys";
import { foldersOf, optionsOf, subvolumeOf } from "./mounts";

const unfitOptions: [pattern: RegExp, why: string][] = [
  [
    /^(ro|noexec|users?|noload|norecovery|rescue=.*)$/,
    "the node must write to the disk and run programs from it",
  ],
  [/^subvolid=/, "a subvolume is named with subvol="],
  [/^(r?bind|move|remount|loop(=.*)?|x-systemd\.automount|X-mount\..*)$/, "the disk must be mounted plainly"],
];

/** A mount there would hide the system's own files, or Bramble's. */
const systemFolder =
  /^\/((home|mnt|media|opt|srv|var|var\/lib)?|(boot|dev|etc|proc|run|sys|tmp|usr|var\/lib\/bramble)(\/.*)?)$/;

function checkDisk(disk: DataDisk, key: string): Finding[] {
  const findings: Finding[] = [];
  const subvolume = subvolumeOf(disk);
  if ([disk.uuid, disk.label, disk.path].filter(Boolean).length !== 1) {
    findings.push(refusal(`${key}: it must name one disk.`, "Give exactly one of uuid, label and path."));
  } else if (disk.format && !disk.path) {
    findings.push(
      refusal(`${key}.format: a blank disk has no UUID or label.`, "Name it by path, or take `format` out."),
    );
  }
  if (subvolume !== undefined && disk.filesystem !== "btrfs") {
    findings.push(refusal(`${key}.options: only btrfs has subvolumes.`, `Set ${key}.filesystem: btrfs.`));
  }
  if (subvolume?.split("/").some((part) => /^\.{0,2}$/.test(part))) {
    findings.push(refusal(`${key}.options: subvol= names no subvolume.`, "Give a name such as subvol=@k3s."));
  }
  for (const option of optionsOf(disk)) {
    const why = unfitOptions.find(([pattern]) => pattern.test(option))?.[1];
    if (why) findings.push(refusal(`${key}.options: ${option} cannot be used, as ${why}.`, "Take it out."));
  }
  return findings;
}

function checkFolders(spec: Spec, node: NodeSpec, key: string): Finding[] {
  const { data, kubelet } = foldersOf(spec, node);
  const findings = [data, kubelet ?? []]
    .flat()
    .filter((folder) => !/^[\w@./+-]+$/.test(folder) || systemFolder.test(folder))
    .map((folder) =>
      refusal(
        `${key}: the disk cannot be mounted at ${JSON.stringify(folder)}.`,
        "Give the node a folder of its own, named with letters, digits and _ @ . + - alone.",
      ),
    );
  if (kubelet && (`${kubelet}/`.startsWith(`${data}/`) || data.startsWith(`${kubelet}/`))) {
    findings.push(
      refusal(`${key}.kubelet: one of ${kubelet} and ${data} lies in the other.`, "Take `kubelet` out."),
    );
  }
  return findings;
}

export const check = (spec: Spec): Finding[] =>
  spec.nodes.flatMap((node) => {
    const key = `nodes.${node.name}.dataDisk`;
    return node.dataDisk ? [...checkDisk(node.dataDisk, key), ...checkFolders(spec, node, key)] : [];
  });
