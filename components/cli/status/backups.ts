// Whether a node's backups keep to their schedule.
import { type Finding, warning } from "../../base/findings";
import { describe } from "../../model/describe";
import { readFacts } from "../../model/facts";
import { vitalFacts } from "../../model/vitals";
import type { ReportingNode } from "./observation";

const hour = 3600;

export function checkBackups(node: ReportingNode): Finding[] {
  const { backupSucceeded, backupDue, backupRunning, backupFailure } = readFacts(
    vitalFacts,
    node.report.facts,
  );
  const last = backupSucceeded
    ? `Its last good one is from ${new Date(backupSucceeded * 1000).toISOString().slice(0, 16)} UTC.`
    : "It has had no good one yet.";
  // A backup records a failure when it begins, and takes that back when it succeeds.
  if (backupFailure.length > 0 && !backupRunning) {
    return [
      warning({
        code: "backup-failed",
        node: node.name,
        cause: [`The last backup of ${describe(node)} has failed. ${last}`, ...backupFailure].join("\n"),
        remedy: "Mend the cause, and run `bramble backup`.",
      }),
    ];
  }
  if (!backupDue || node.report.clock < backupDue + (backupRunning ? 24 : 1) * hour) return [];
  return [
    warning({
      code: "backup-old",
      node: node.name,
      cause: `${describe(node)} has missed a scheduled backup. ${last}`,
      remedy: "Run `bramble backup`. On the host, `journalctl -u bramble-backup` has the earlier ones.",
    }),
  ];
}
