// `pulumi up` runs the program twice: for its preview, and then for the update. If the update follows at once, it need
// not ask a host again to which the preview found nothing to do. The reports pass from one to the other in a file.
import { execFile, spawn } from "node:child_process";
import { createHash } from "node:crypto";
import { readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { HostReport } from "../model/report";
import type { Recent, SurveyRequest } from "./survey";
import { sshFolder } from "./target";

export const recentSeconds = 15;

const digestOf = (value: unknown): string => createHash("sha256").update(JSON.stringify(value)).digest("hex");

/** Beside the sockets of the SSH connections, where only this user can read it. */
const fileOf = (run: string): string => join(sshFolder(), `bramble-survey-${digestOf(run).slice(0, 16)}`);

/** Pulumi starts its language host, and that starts the program. */
const describeGrandparent = 'ps -ww -o pid= -o lstart= -o args= -p $(ps -o ppid= -p "$0")';

/** A text that only the two runs of the program within one `pulumi up` share. Undefined under any other command. */
export const currentUp = (): Promise<string | undefined> =>
  new Promise((resolve) => {
    execFile("sh", ["-c", describeGrandparent, `${process.ppid}`], { timeout: 5000 }, (error, line) =>
      resolve(!error && /[ /]pulumi( .*)? (up|update)\s/.test(line) ? line : undefined),
    );
  });

export function keepReports(run: string, reports: [SurveyRequest, HostReport][]): void {
  const file = fileOf(run);
  const byRequest = Object.fromEntries(reports.map(([request, report]) => [digestOf(request), report]));
  writeFileSync(file, JSON.stringify(byRequest), { mode: 0o600 });
  // The user may decline the update.
  spawn("sh", ["-c", `sleep ${recentSeconds}; rm -f "$0"`, file], {
    detached: true,
    stdio: "ignore",
  }).unref();
}

export function takeReports(run: string): Recent | undefined {
  const file = fileOf(run);
  try {
    // A laptop's sleep holds up the process that deletes the file.
    if (Math.abs(Date.now() - statSync(file).mtimeMs) > recentSeconds * 1000) return undefined;
    const byRequest: Record<string, HostReport | undefined> = JSON.parse(readFileSync(file, "utf8"));
    return (request) => byRequest[digestOf(request)];
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "ENOENT") throw error;
    return undefined;
  } finally {
    rmSync(file, { force: true });
  }
}
