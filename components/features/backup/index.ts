import { script, scriptsIn } from "../../base/scripts";
import type { BackupSpec } from "../../config/keys/backup";
import { backupTime, chosenBackup } from "../../config/restore";
import { runsPods } from "../../config/roles";
import { calendarOf } from "../../config/schedule";
import type { NodeSpec, Spec } from "../../config/schema";
import { type Action, when } from "../../model/actions";
import type { HostFile, LocalFiles, Settings } from "../../model/bundle";
import type { Feature } from "../../model/feature";
import { unitFile } from "../../model/host-files";
import { hasJoined } from "../../model/situation";
import { accessOf, accessPath, nodePassword } from "./access";
import { check } from "./check";

const usualKeep = { last: 3, daily: 7, weekly: 4, monthly: 6 };

/** An etcd host or a load balancer has no volumes, and gets no password. */
const backupOf = (spec: Spec, node: NodeSpec): BackupSpec | undefined =>
  runsPods(node) ? spec.backup : undefined;

function files(spec: Spec, node: NodeSpec, { local }: { local: LocalFiles }): HostFile[] {
  const backup = backupOf(spec, node);
  if (!backup) return [];
  const units = ["bramble-backup.service", "bramble-backup-cleanup.service", "bramble-backup.timer"];
  const text = (name: string) =>
    script(`backup/units/${name}`).replace("@CALENDAR@", calendarOf(backup.schedule) ?? "");
  return [
    {
      path: accessPath,
      text: accessOf(backup, node, local),
      secret: true,
      title: "the backups' address or login",
    },
    ...units.map((name) => unitFile(name, text(name))),
  ];
}

function scripts(spec: Spec, node: NodeSpec): Record<string, string> {
  if (!backupOf(spec, node)) return {};
  const library = scriptsIn("backup/lib", "").map(([, text]) => text);
  return Object.fromEntries([
    ["backup/lib.sh", library.join("\n")],
    ...scriptsIn("backup", "backup", /\.(jq|yaml)$/),
    ...scriptsIn("backup/steps", "steps"),
    ...scriptsIn("backup/bin", "bin"),
  ]);
}

function settings(spec: Spec, node: NodeSpec): Settings {
  const backup = backupOf(spec, node);
  const rules = Object.entries(backup?.keep ?? usualKeep).filter(([, count]) => count);
  return {
    BACKUP_CALENDAR: backup && calendarOf(backup.schedule),
    BACKUP_KEEP: backup && rules.map(([rule, count]) => `${rule}=${count}`).join(" "),
    BACKUP_UNTIL: backup && backupTime(spec.restore),
  };
}

function masks(spec: Spec, node: NodeSpec): string[] {
  const backup = backupOf(spec, node);
  if (!backup) return [];
  const { password, s3 } = backup;
  // An agent's bundle must not have the user's password, not even as something to hide.
  return [
    nodePassword(password, node.name),
    ...(node.role === "server" ? [password] : []),
    ...(s3 ? [s3.secretKey] : []),
  ];
}

const restoresVolumes = (spec: Spec, node: NodeSpec, isNewHost: boolean): Action[] =>
  when(
    isNewHost && backupOf(spec, node),
    "restore-volumes",
    `any volumes that it lacks are restored from ${chosenBackup(spec.restore)}`,
  );

export const backup: Feature = {
  check,
  localPaths: ({ backup }): Record<string, string> =>
    backup?.s3?.caFile ? { "backup.s3.caFile": backup.s3.caFile } : {},
  files,
  scripts,
  settings,
  titles: {
    BACKUP_CALENDAR: "backup schedule",
    BACKUP_KEEP: "backups kept",
    BACKUP_UNTIL: "backup to restore",
  },
  masks,
  actions({ spec, reachable }, node) {
    // A new cluster has no backups: it is not founded over another's.
    const hasCluster = reachable.some(hasJoined) || spec.restore.backup || spec.restore.snapshot;
    const hasNewCard = !node.report.settings.ROLE && !node.adopted;
    return restoresVolumes(spec, node, Boolean(hasCluster) && (!hasJoined(node) || hasNewCard));
  },
  actionsWithoutSurvey: (spec, node, before) => restoresVolumes(spec, node, !before),
};
