import { type Finding, refusal } from "../../base/findings";
import { isWithin } from "../../config/paths";
import type { Spec } from "../../config/schema";
import { settings } from "./files";
import type { Member } from "./member";

const kept = {
  DATA_DIR: "data-dir",
  VOLUME_DIR: "default-local-storage-path",
  SNAPSHOT_DIR: "etcd-snapshot-dir",
};

export const checkFolders = (member: Member, spec: Spec): Finding[] =>
  spec.nodes.flatMap((node) => {
    const folders = settings(member, spec, node);
    const kubelet = String(folders.KUBELET_DIR);
    return Object.entries(kept)
      .filter(([name]) => folders[name] && isWithin(String(folders[name]), kubelet))
      .map(([name, key]) =>
        refusal({
          code: "folder-in-kubelet-root",
          node: node.name,
          key: `nodes.${node.name}`,
          cause: `${key} ${folders[name]} lies in the kubelet's root-dir ${kubelet}, which an uninstall empties.`,
          remedy: "Give each a folder of its own.",
        }),
      );
  });
