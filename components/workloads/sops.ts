// Documents that SOPS has encrypted. The user's own `sops` decrypts them, into memory. Only netboot writes the plain text to a disk.
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { isMap } from "../config/shape";
import { isSopsText, otherCipherOf } from "../config/text-file";
import type { Flaw } from "./check-object";
import { loadValues } from "./kubectl-yaml";
import { isKind, type Keys, type KubeObject, valueAt, walk } from "./objects";
import { runTool } from "./tool";

const cipherStart = "ENC[AES256_GCM,";

export const isCiphertext = (value: unknown): boolean =>
  typeof value === "string" && value.startsWith(cipherStart);

/** An operator in the cluster decrypts a SopsSecret, which is meant to be applied as it is. */
const staysEncrypted = (value: unknown): boolean => valueAt(value, ["kind"]) === "SopsSecret";

export const isEncrypted = (value: unknown): boolean =>
  isMap(value) && isMap(value.sops) && "mac" in value.sops && !staysEncrypted(value);

const sops = (...args: string[]) => runTool("sops", ["--decrypt", ...args], "it is encrypted with SOPS");

/** sops knows a file's format by its ending, in lower case only. */
export const decryptFile = (path: string): string =>
  sops("--input-type", /\.json$/i.test(path) ? "json" : "yaml", "--output-type", "yaml", resolve(path));

/**
 * For a document that Kustomize has built. Its checksum, which also covers the names that Kustomize changes, no longer
 * holds. Each encrypted value has a checksum of its own.
 */
export function decryptBuilt(value: unknown): unknown {
  const folder = mkdtempSync(join(tmpdir(), "bramble-"));
  try {
    writeFileSync(join(folder, "built.json"), JSON.stringify(value));
    const text = sops("--ignore-mac", "--output-type", "yaml", join(folder, "built.json"));
    return loadValues(text)[0];
  } finally {
    rmSync(folder, { recursive: true });
  }
}

/** The keys of the values that are still encrypted. */
export const ciphertextIn = (value: unknown): Keys[] =>
  staysEncrypted(value) || !JSON.stringify(value).includes(cipherStart)
    ? []
    : walk(value).flatMap(([keys, inner]) => (isCiphertext(inner) ? [keys] : []));

export const stillEncrypted = (keys: Keys): string =>
  `${keys.join(".")} is encrypted with SOPS, but the \`sops:\` section that is needed to decrypt it is gone. Put that back, or write the value as plain text`;

export const checkCiphertext = (object: KubeObject): Flaw[] =>
  ciphertextIn(object).map((keys) => ({ keys, problem: stillEncrypted(keys) }));

/** Kustomize's generators copy a file as it is. */
export function checkGenerated(object: KubeObject): Flaw[] {
  if (!isKind(object, "Secret", "ConfigMap")) return [];
  for (const field of ["data", "binaryData"]) {
    const encoding = object.kind === "Secret" || field === "binaryData" ? "base64" : "utf8";
    const values = object[field];
    for (const [key, value] of Object.entries(isMap(values) ? values : {})) {
      const bytes = Buffer.from(String(value), encoding);
      const tool = isCiphertext(String(bytes)) || isSopsText(String(bytes)) ? "SOPS" : otherCipherOf(bytes);
      if (!tool) continue;
      const remedy =
        tool === "SOPS"
          ? `Write the ${object.kind} as a manifest, encrypt that, and list it under \`resources\``
          : "Decrypt or unlock the file first";
      const problem = `${field}.${key} comes from a file that is encrypted with ${tool}, and Kustomize does not decrypt. ${remedy}`;
      return [{ keys: [field, key], problem }];
    }
  }
  return [];
}

/** The provider shows a Secret's metadata even if told not to, and Bramble's own checks read every object's. */
export const checkHidden = (encrypted: unknown): Flaw[] =>
  ["annotation", "label"].flatMap((word) =>
    Object.entries(valueAt(encrypted, ["metadata", `${word}s`]) ?? {})
      .filter(([, value]) => isCiphertext(value))
      .map(([key]) => ({
        keys: ["metadata", `${word}s`, key],
        problem: `the ${word} ${key} is encrypted, but would show in diffs and in the state. Encrypt the file anew with --encrypted-regex '^(data|stringData)$'`,
      })),
  );
