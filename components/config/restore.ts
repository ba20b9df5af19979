// What `restore` asks for.
import type { Spec } from "./schema";

/** The latest time of a backup that may be restored, in UTC. It may end after the day or the minute. */
export const backupTime = ({ backup }: Spec["restore"]): string | undefined =>
  backup === "latest" ? undefined : backup?.replace(" ", "T").replace(/Z$/, "");

/** The backup that a blank host restores from, in words. */
export function chosenBackup(restore: Spec["restore"]): string {
  const time = backupTime(restore);
  return time ? `the latest backup until ${time} UTC` : "the latest backup";
}

/** What a cluster whose servers are all blank is restored from, in words. Missing if it is not to be restored. */
export const restoreSource = (restore: Spec["restore"]): string | undefined =>
  restore.backup ? chosenBackup(restore) : restore.snapshot;
