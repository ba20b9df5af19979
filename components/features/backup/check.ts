import { type Finding, refusal } from "../../base/findings";
import { runsPods } from "../../config/roles";
import type { Spec } from "../../config/schema";
import { softwareOf } from "../../software";
import { repositoryOf } from "./access";

/** The folder that an uninstall may empty, if the repository lies in one. */
function erasedFolder(spec: Spec, repository: string): string | undefined {
  const folders = spec.nodes
    .filter(runsPods)
    .flatMap((node) => Object.values(softwareOf(spec, node).folders(spec, node)));
  return [...folders, "/var/lib/bramble", "/etc", "/run"].find((folder) =>
    `${repository}/`.startsWith(`${folder}/`),
  );
}

export function check(spec: Spec): Finding[] {
  const { backup, restore } = spec;
  if (restore.backup && spec.adopt) {
    return [
      refusal({
        code: "restore-with-adopt",
        key: "restore.backup",
        cause: "it is for blank servers, and `adopt` is for servers that run the cluster.",
        remedy: "Take one of them out.",
      }),
    ];
  }
  if (!backup) {
    if (!restore.backup) return [];
    return [
      refusal({
        code: "restore-needs-backup",
        key: "restore.backup",
        cause: "the config does not say where the backups are.",
        remedy: "Set `backup`, with the repository and the password that they were made with.",
      }),
    ];
  }
  const { kind, url } = repositoryOf(backup);
  const logins = (["s3", "sftp"] as const).flatMap((login) => {
    if ((kind === login) === (backup[login] !== undefined)) return [];
    const keys = login === "s3" ? "accessKey and secretKey" : "privateKey and hostKey";
    return refusal({
      code: "backup-login",
      key: `backup.${login}`,
      cause:
        kind === login ? `an ${login}: repository needs a login.` : `the repository is no ${login}: one.`,
      remedy: kind === login ? `Set its ${keys}.` : "Take it out.",
    });
  });
  const erased = kind === "folder" && erasedFolder(spec, url);
  if (!erased) return logins;
  return [
    ...logins,
    refusal({
      code: "backup-in-own-folder",
      key: "backup.repository",
      cause: `it lies in ${erased}, where the backups would be lost with the node.`,
      remedy: "Name a folder on a share, or on a disk of its own.",
    }),
  ];
}
