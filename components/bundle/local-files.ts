import { createHash } from "node:crypto";
import { readdirSync, readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { featuresOf } from "../features";
import { type Finding, refusal } from "../findings";
import { groupsSharing } from "../lists";
import type { Spec } from "../spec/schema";

/** What the spec names on the operator's disk. Reading it here keeps the rendering pure. */
export interface LocalFiles {
  steps: { name: string; text: string }[];
  /** What features asked for, by the path as the config has it. */
  texts: Record<string, string>;
  /** The names in the `artifacts` folder. */
  artifacts: string[];
  /** Of its checksum lists, which stand for the large files. */
  artifactsDigest?: string;
}

/** A file travels in one environment variable, which Linux limits to 128 KiB. */
export const maxFileBytes = 100 * 1024;

/** A text file as the node needs it: without a byte order mark or carriage returns. */
function readText(path: string): string {
  const bytes = readFileSync(path);
  if (bytes.length > maxFileBytes) throw new Error(`it is larger than ${maxFileBytes / 1024} KiB`);
  const text = new TextDecoder("utf-8", { fatal: true }).decode(bytes);
  if (text.includes("\0")) throw new Error("it is not UTF-8 text");
  return text.replaceAll("\r\n", "\n");
}

export function readLocalFiles(spec: Spec): { local: LocalFiles; findings: Finding[] } {
  const findings: Finding[] = [];
  const local: LocalFiles = { steps: [], texts: {}, artifacts: [] };
  const attempt = (key: string, path: string, read: () => void) => {
    try {
      read();
    } catch (error) {
      findings.push(refusal(`${key}: cannot use ${path}: ${(error as Error).message}.`));
    }
  };

  spec.steps.forEach((path, index) =>
    attempt(`steps.${index}`, path, () => {
      const name = basename(path);
      if (!/^k3s-\d\d-[\w.-]+\.sh$/.test(name))
        throw new Error("name it like k3s-40-mine.sh, where 40 is its turn");
      local.steps.push({ name, text: readText(path) });
    }),
  );
  for (const [step] of groupsSharing(local.steps, (step) => step.name)) {
    findings.push(refusal(`steps: two files are named ${step.name}.`, "Rename one."));
  }

  for (const feature of featuresOf(spec)) {
    for (const [key, path] of Object.entries(feature.localPaths?.(spec) ?? {})) {
      attempt(key, path, () => (local.texts[path] = readText(path)));
    }
  }

  const folder = spec.artifacts;
  if (folder) {
    attempt("artifacts", folder, () => {
      local.artifacts = readdirSync(folder).sort();
      const hash = createHash("sha256").update(
        local.artifacts.filter((name) => !name.startsWith(".")).join("/"),
      );
      for (const name of local.artifacts)
        if (/sha256/.test(name)) hash.update(readFileSync(join(folder, name)));
      local.artifactsDigest = hash.digest("hex");
    });
  }
  return { local, findings };
}
