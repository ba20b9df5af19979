// Reading a file that the config names, and saying why that failed.
import { isUtf8 } from "node:buffer";
import { readFileSync, statSync } from "node:fs";
import { type Finding, refusal } from "../base/findings";
import { kibibytes, limits } from "./limits";

/** Whether SOPS wrote the text, as YAML, JSON, INI or dotenv. Each of those ends with an encrypted checksum. */
export const isSopsText = (text: string): boolean => /(?:\b|_)mac"?\s*[:=]\s*"?ENC\[AES256_GCM,/.test(text);

const otherCiphers: [string, RegExp][] = [
  ["Ansible Vault", /^\$ANSIBLE_VAULT;/],
  ["age", /^(-----BEGIN AGE ENCRYPTED FILE-----|age-encryption\.org\/v1\n)/],
  ["git-crypt", /^\0GITCRYPT\0/],
];

/** The tool other than SOPS that has encrypted a file, if one has. */
export const otherCipherOf = (bytes: Buffer): string | undefined =>
  otherCiphers.find(([, start]) => start.test(bytes.toString("latin1", 0, 64)))?.[0];

const encryptedWith = (tool: string) =>
  new Error(`it is encrypted with ${tool}. Decrypt it, and keep the plain file out of Git`);

/** A text file as the node needs it: without a byte order mark or carriage returns, and not encrypted. */
export function readText(path: string): string {
  const text = readSavedText(path, limits.fileBytes, "Have a step download it instead");
  if (isSopsText(text)) throw encryptedWith("SOPS, which is run only for manifests and valuesFiles");
  return text;
}

/** The same, for a caller that deals with SOPS itself. */
export function readSavedText(path: string, maxBytes: number, ifLarger: string): string {
  const stats = statSync(path);
  if (!stats.isFile()) throw new Error("it is not a file");
  if (stats.size > maxBytes) {
    throw new Error(`it is larger than ${kibibytes(maxBytes)}. ${ifLarger}`);
  }
  const bytes = readFileSync(path);
  const cipher = otherCipherOf(bytes);
  if (cipher) throw encryptedWith(cipher);
  if (!isUtf8(bytes) || bytes.includes(0)) throw new Error("it is not UTF-8 text. Save it as UTF-8");
  return new TextDecoder().decode(bytes).replaceAll("\r\n", "\n");
}

function causeOf(error: NodeJS.ErrnoException): string {
  if (error.code !== "ENOENT") return error.message;
  return "it does not exist. A relative path starts at the folder of Pulumi.yaml, and ~ is not expanded";
}

export const cannotUse = (key: string, path: string, error: unknown): Finding =>
  refusal({ code: "unusable-file", key, cause: `cannot use ${path}: ${causeOf(error as Error)}.` });
