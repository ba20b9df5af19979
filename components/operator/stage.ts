import { createHash } from "node:crypto";
import { createReadStream, readdirSync } from "node:fs";
import { join } from "node:path";
import { pipeline } from "node:stream/promises";
import { matching } from "../base/lists";
import { progress } from "../base/progress";
import { shippedFiles } from "../base/scripts";
import { maxSkewSeconds } from "../config/limits";
import { describe } from "../model/describe";
import { parseSettings } from "../model/settings";
import type { Target } from "../remote/target";
import { type FactsOf, visit } from "../remote/visit";
import { scriptFoldersOf } from "../software/script-folders";
import { filePrefix, type Jobs, type Shown } from "./jobs";
import { reboot } from "./reboot";

const escapes: Record<string, string> = { "\\": "\\\\", "\n": "\\n", "\0": "\\x00" };

/** For scripts/remote/receive.sh, which thus starts no process for a file. */
export const encodeFiles = (files: Record<string, string>): string =>
  Object.entries(files)
    .map(([path, text]) => `${path}\n${text.replace(/[\\\n\0]/g, (each) => escapes[each] as string)}\n`)
    .join("") + "end\n";

/** Its result is new each time, and is an input of the node's activation. */
export async function stage(job: Jobs["stage"], shown: Shown["stage"]): Promise<string> {
  await stageBundle(job, shown);
  return new Date().toISOString();
}

/** Marks the host, leaves its bundle there, and prepares it. Nothing that runs is changed. */
async function stageBundle(
  { target, secretFiles, artifacts, claim, enrolled = "" }: Jobs["stage"],
  shown: Shown["stage"],
): Promise<void> {
  const { orders: runtimeSettings, digest } = shown;
  if (!runtimeSettings) return progress(`${describe(target)} is offline, and was left as it is`);

  const plainFiles = Object.entries(shown)
    .filter(([key]) => key.startsWith(filePrefix))
    .map(([key, text]) => [key.slice(filePrefix.length), text]);
  const files: Record<string, string> = {
    ...shippedFiles(scriptFoldersOf(target.distribution)),
    ...Object.fromEntries(plainFiles),
    ...secretFiles,
    orders: runtimeSettings,
    digest,
  };
  const { REPLACES = "" } = parseSettings(runtimeSettings);

  await settle(target);
  const facts = await visit(
    target,
    "receive",
    { ...claim, REPLACES, ENROLLED: enrolled },
    { input: encodeFiles(files) },
  );
  if (artifacts) await uploadArtifacts(target, artifacts, facts);
  if (!(await visit(target, "prepare", {})).rebootWanted) return;

  progress(`${target.name}: rebooting, to turn the memory cgroup on`);
  await reboot(target);
  await settle(target);
  await visit(target, "prepare", {});
}

/** Waits for what a host that has just booted is still busy with: cloud-init, packages and its clock. */
export async function settle(target: Target): Promise<void> {
  const settings = { NOW: Math.round(Date.now() / 1000), MAX_SKEW: maxSkewSeconds };
  await visit(target, "settle", settings);
}

async function uploadArtifacts(target: Target, folder: string, facts: FactsOf<"receive">): Promise<void> {
  const present = readdirSync(folder);
  const images = facts.releaseImages.find((pattern) => matching(present, pattern).length > 0);
  const wanted = [...facts.releaseFiles, ...(images ? [images] : [])];
  for (const name of wanted.flatMap((pattern) => matching(present, pattern))) {
    const hash = createHash("sha256");
    await pipeline(createReadStream(join(folder, name)), hash);
    if (facts.held.includes(`${name}=${hash.digest("hex")}`)) continue;
    progress(`${target.name}: uploading ${name}`);
    await visit(target, "upload", { FILE: name }, { input: createReadStream(join(folder, name)) });
  }
}
