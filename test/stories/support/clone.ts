// A user's clone of the project, which stays in one folder while its code changes.
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import * as lab from "../../lab/client";
import { copySources } from "./package";

/** `folder` holds the code of `commit`, until `pull` puts the working tree's there. */
export function cloneAt(commit) {
  const scratch = fs.mkdtempSync(path.join(os.tmpdir(), "clone-"));
  const [folder, archive] = [path.join(scratch, "source"), path.join(scratch, "release.tar")];
  const shareModules = () =>
    fs.symlinkSync(path.join(lab.checkout, "node_modules"), path.join(folder, "node_modules"));
  execFileSync("git", ["archive", "--prefix=source/", "--output", archive, commit], { cwd: lab.checkout });
  execFileSync("tar", ["-xf", archive, "-C", scratch]);
  shareModules();
  return {
    folder,
    pull() {
      fs.rmSync(folder, { recursive: true });
      copySources(scratch);
      shareModules();
    },
    remove: () => fs.rmSync(scratch, { recursive: true }),
  };
}

/** Such a clone, for the suite that calls this. */
export function useClone(commit) {
  const clone = {};
  before(() => void Object.assign(clone, cloneAt(commit)));
  after(() => clone.remove());
  return clone;
}
