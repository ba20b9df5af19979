import assert from "node:assert/strict";
import fs from "node:fs";
import * as lab from "../../lab/client";
import { member } from "./family";

/** Puts a release's files in a folder, as the operator would download them. */
export async function downloadRelease(version, folder, { name, files } = member) {
  const url = `http://10.77.0.1/${name}/${version}/{${files}}`;
  const { status, stderr } = await lab.run([
    "curl",
    "-fsS",
    "--create-dirs",
    "--output-dir",
    folder,
    "--remote-name-all",
    url,
  ]);
  assert.equal(status, 0, stderr);
  return folder;
}

/** What the hosts have asked the lab's server for. */
export const requestsOf = (hosts) =>
  fs
    .readFileSync(lab.requestLog, "utf8")
    .split("\n")
    .filter((line) => hosts.some((host) => line.startsWith(`${lab.address(host)} `)));
