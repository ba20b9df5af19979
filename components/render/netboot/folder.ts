// The NoCloud folders on the user's machine.
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Failure, type Finding, refusal, textOf, warning } from "../../base/findings";
import { type Seed, signature } from "./seed";
import { seedKinds } from "./templates";

const contentOf = (path: string) => (existsSync(path) ? readFileSync(path, "utf8") : undefined);

const unusable = (folder: string, error: unknown): Finding =>
  refusal({
    code: "unusable-folder",
    key: "netboot.folder",
    cause: `cannot use ${folder}: ${(error as Error).message}.`,
    remedy: "Name a folder that you may write to.",
  });

/** Refuses a folder that holds another stack's seed, because that stack's hosts may boot from it. */
export function checkFolder(folder: string, stack: string): Finding[] {
  if (folder.startsWith("~"))
    return [
      refusal({
        code: "unusable-folder",
        key: "netboot.folder",
        cause: "~ is not expanded.",
        remedy: "Write the path in full.",
      }),
    ];
  const isForeign = (path: string) =>
    existsSync(join(path, "user-data")) && !contentOf(join(path, "meta-data"))?.startsWith(signature(stack));
  try {
    return seedKinds
      .map((seedKind) => join(folder, seedKind))
      .filter(isForeign)
      .map((path) =>
        refusal({
          code: "foreign-seed",
          key: "netboot.folder",
          cause: `${path} has user-data that is not this stack's.`,
          remedy: "Delete it, or name another folder.",
        }),
      );
  } catch (error) {
    return [unusable(folder, error)];
  }
}

/** For the folder that a stack wrote before it had a boot server. */
export function checkLeftFolder(folder: string, stack: string): Finding[] {
  if (!contentOf(join(folder, "candidate", "meta-data"))?.startsWith(signature(stack))) return [];
  return [
    warning({
      code: "seeds-left",
      cause: `${folder} holds this stack's keys, and is no longer kept up to date, since the boot server has the seeds.`,
      remedy: "Delete it. If you still serve it, name it in netboot.folder instead.",
    }),
  ];
}

/** New files are their owner's alone. One that exists keeps its mode, which may let a web server read it. */
export function writeSeed(path: string, { "meta-data": metaData, ...rest }: Seed): void {
  try {
    mkdirSync(path, { recursive: true, mode: 0o700 });
    // The meta-data says which stack the folder belongs to, so it is written first.
    for (const [name, text] of Object.entries({ "meta-data": metaData, ".gitignore": "*\n", ...rest })) {
      if (contentOf(join(path, name)) !== text) writeFileSync(join(path, name), text, { mode: 0o600 });
    }
  } catch (error) {
    throw new Failure(textOf(unusable(path, error)));
  }
}
