import { gzipSync } from "fflate";
import { Schema, stringify } from "yaml";
import { sortedEntries } from "../base/lists";
import { shippedFiles } from "../base/scripts";
import type { Bundle } from "./bundle";

const staged = "/var/lib/bramble/staged";

const implicitTypes = new Schema({ schema: "yaml-1.1" }).tags.flatMap((tag) => tag.test ?? []);

/** Whether cloud-init would read the text as a number or the like, once Multipass has dropped its quotes. */
export const isAmbiguous = (text: string): boolean =>
  text !== "" && (text === "=" || implicitTypes.some((pattern) => pattern.test(text)));

/** Characters that cloud-init's YAML parser refuses, or takes for line ends. */
const unsafe = /[^\P{Cc}\n\t]|[\u2028\u2029\ufeff\ufffe\uffff]/u;

/** An entry of `write_files`, in base64 if its content might not arrive as it is. */
export function keepContent<File extends { content?: unknown; encoding?: string } | null>(file: File): File {
  const content = file?.content;
  if (typeof content !== "string" || file?.encoding) return file;
  if (content === "") return { ...file, content: undefined };
  if (!isAmbiguous(content) && !unsafe.test(content) && !/^\s+$/.test(content)) return file;
  return { ...file, encoding: "b64", content: Buffer.from(content).toString("base64") };
}

/** cloud-init's instructions to write the files into a folder, and to run one of them. */
export function installing(folder: string, files: Record<string, string>, entry: string) {
  return {
    // Multipass drops the quotes from "0600", which then is a number. 0o600 is text to cloud-init either way.
    write_files: sortedEntries(files).map(([path, content]) =>
      keepContent({
        path: `${folder}/${path}`,
        permissions: "0o600",
        content,
      }),
    ),
    runcmd: [["bash", `${folder}/${entry}`]],
  };
}

/** The bundle as cloud-init's instructions. */
export const cloudConfig = (bundle: Bundle) =>
  installing(
    staged,
    { ...shippedFiles(bundle.scriptFolders), ...bundle.plain, ...bundle.secret },
    "first-boot.sh",
  );

const compressed = new Map<string, string>();

/** Node's own gzip gives other bytes on other processors, and an output must be the same on every machine. */
function compress(text: string): string {
  const packed =
    compressed.get(text) ?? Buffer.from(gzipSync(Buffer.from(text), { mtime: 0 })).toString("base64");
  compressed.set(text, packed);
  return packed;
}

/** The same, with Bramble's own scripts compressed. It is for the stack's state, which Pulumi writes after each step. */
export function compactCloudConfig(bundle: Bundle) {
  const config = cloudConfig(bundle);
  const shipped = new Set(Object.values(shippedFiles(bundle.scriptFolders)));
  return {
    ...config,
    write_files: config.write_files.map((file) =>
      shipped.has(file.content) ? { ...file, encoding: "gz+b64", content: compress(file.content) } : file,
    ),
  };
}

/** cloud-init reads YAML 1.1. */
export const formatYaml = (value: object): string =>
  stringify(value, { version: "1.1", lineWidth: 0, aliasDuplicateObjects: false });

export const formatUserData = (config: object): string => `#cloud-config\n${formatYaml(config)}`;
