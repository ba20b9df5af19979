// Calls functions of the nodes' shell library that touch nothing but the folders that they are given.
import { execFileSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { library } from "../../../components/base/scripts";
import { scriptFoldersOf } from "../../../components/software/script-folders";

/** Bash reads a pipe a byte at a time, which for the library takes longer than most tests. So it gets a file. */
export function runBash(program, options) {
  const file = path.join(os.tmpdir(), `program-${randomUUID()}.sh`);
  fs.writeFileSync(file, program);
  const input = fs.openSync(file);
  fs.unlinkSync(file);
  try {
    return execFileSync("bash", { encoding: "utf8", stdio: [input, "pipe", "pipe"], ...options });
  } finally {
    fs.closeSync(input);
  }
}

/** The trimmed output of a script, run with `folder` as k3s's data folder. systemd is a mock that has no unit. */
export const inLibrary = (folder, script, software = "k3s") =>
  runBash(
    `${library(scriptFoldersOf(software))}
      DATA_DIR=$PWD DEFAULT_DATA_DIR=$PWD STATE=$PWD/state ACTIVE=$PWD/active BUNDLE=$PWD DISK_PIN=$PWD/pin ROLE=server
      systemctl() { [[ $1 == show ]] && echo not-found; }
      sync() { :; }
      ${script}`,
    { cwd: folder },
  ).trim();
