// `pulumi up` runs the program twice: for its preview, and then for the update. If the update follows at once, it need
// not ask a host again to which the preview found nothing to do. The reports pass from one to the other in a file.
import { spawn } from "node:child_process";
import { createHash } from "node:crypto";
import { readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { HostReport } from "../model/report";
import type { Recent, SurveyRequest } from "./survey";
import { sshFolder } from "./target";

export const recentSeconds = 20;

const prefix = "bramble-survey-";

const digestOf = (value: unknown): string => createHash("sha256").update(JSON.stringify(value)).digest("hex");

/** Beside the sockets of the SSH connections, where only this user can read it. */
const fileOf = (run: string): string => join(sshFolder(), prefix + digestOf(run).slice(0, 16));

interface Kept {
  /** When the survey began, in milliseconds. */
  began: number;
  byRequest: Record<string, HostReport | undefined>;
}

const isRecent = (time: number): boolean => Math.abs(Date.now() - time) <= recentSeconds * 1000;

/** A shutdown may have ended the process that was to delete a file. */
function deleteOldFiles(): void {
  for (const name of readdirSync(sshFolder()).filter((each) => each.startsWith(prefix))) {
    const file = join(sshFolder(), name);
    if (!isRecent(statSync(file).mtimeMs)) rmSync(file, { force: true });
  }
}

export function keepReports(run: string, began: number, reports: [SurveyRequest, HostReport][]): void {
  const file = fileOf(run);
  const byRequest = Object.fromEntries(reports.map(([request, report]) => [digestOf(request), report]));
  // The user may decline the update.
  spawn("sh", ["-c", `sleep ${recentSeconds}; rm -f "$0"`, file], {
    detached: true,
    stdio: "ignore",
  }).unref();
  try {
    deleteOldFiles();
    writeFileSync(file, JSON.stringify({ began, byRequest } satisfies Kept), { mode: 0o600 });
  } catch {
    // The update then asks the hosts again.
  }
}

/** Undefined if there are none, or they are old or damaged. */
export function takeReports(run: string): Recent | undefined {
  try {
    const { began, byRequest }: Kept = JSON.parse(readFileSync(fileOf(run), "utf8"));
    rmSync(fileOf(run));
    return isRecent(began) ? (request) => byRequest[digestOf(request)] : undefined;
  } catch {
    return undefined;
  }
}
