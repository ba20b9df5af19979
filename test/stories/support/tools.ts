import { execFile } from "node:child_process";
import path from "node:path";
import { promisify } from "node:util";
import * as lab from "../../lab/client";

/** The path of a program that test/lab/tools/install offers under its own name. */
export async function installed(name) {
  const { stdout } = await promisify(execFile)(path.join(lab.checkout, "test/lab/tools/install"), [name]);
  return path.join(stdout.trim(), "bin", name);
}

/** Puts that program first on the PATH, for the suite that calls this. */
export function useTool(name) {
  let entry;
  before(async function () {
    this.timeout("15m");
    entry = `${path.dirname(await installed(name))}:`;
    process.env.PATH = entry + process.env.PATH;
  });
  after(() => void (process.env.PATH = process.env.PATH.replace(entry, "")));
}
