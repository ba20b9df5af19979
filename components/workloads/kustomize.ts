// Folders that Kustomize builds. It is the one inside the user's kubectl, so the result is that of `kubectl apply -k`.
import { existsSync, realpathSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { type Finding, warning } from "../base/findings";
import { isMap } from "../config/shape";
import { readSavedText } from "../config/text-file";
import { isKustomization } from "./check-object";
import { maxFileBytes, parseDocuments } from "./documents";
import { runTool, withoutLogins } from "./tool";

const fileNames = ["kustomization.yaml", "kustomization.yml", "Kustomization"];

export interface Kustomization {
  folder: string;
  file: string;
  /** Empty if the file is broken, of which Kustomize will tell. */
  content: Record<string, unknown>;
}

/** The folder's own. Flux has an ordinary object of the kind Kustomization, which people save under the same name. */
export function kustomizationIn(folder: string): Kustomization | undefined {
  const file = fileNames.map((name) => join(folder, name)).find(existsSync);
  if (!file) return undefined;
  const [first] = parseDocuments(readSavedText(file, maxFileBytes, "Split it"));
  const content = first && "value" in first && isMap(first.value) ? first.value : {};
  return content.apiVersion && !isKustomization(content) ? undefined : { folder, file, content };
}

/** The kustomization that the file is, if it is one. */
export const kustomizationAt = (file: string): Kustomization | undefined =>
  fileNames.includes(basename(file)) ? kustomizationIn(dirname(file)) : undefined;

const entriesOf = ({ content }: Kustomization): string[] =>
  [content.resources, content.bases, content.components].flat().filter((entry) => typeof entry === "string");

/** The real paths of the files and folders that it takes in, also by way of other kustomizations. */
export function partsOf(kustomization: Kustomization, parts = new Set<string>()): Set<string> {
  const paths = entriesOf(kustomization).map((entry) => resolve(kustomization.folder, entry));
  for (const path of paths.filter(existsSync).map((each) => realpathSync(each))) {
    if (parts.has(path)) continue;
    parts.add(path);
    const inner = kustomizationIn(path);
    if (inner) partsOf(inner, parts);
  }
  return parts;
}

const isRemote = (entry: string) =>
  /^(git::|https?:\/\/|ssh:\/\/|[\w-]+@[\w.-]+[:/]|github\.com[:/])/i.test(entry);

/** Only a warning, since the URL of a release's file has no `ref` and does not change. */
export const checkPinned = (kustomization: Kustomization): Finding[] =>
  [kustomization, ...[...partsOf(kustomization)].flatMap((part) => kustomizationIn(part) ?? [])].flatMap(
    (each) =>
      entriesOf(each)
        .filter((entry) => isRemote(entry) && !/[?&](ref|version)=[^&]/.test(entry))
        .map((entry) =>
          warning({
            code: "unpinned-resource",
            key: each.file,
            cause: `${withoutLogins(entry).replace(/\?.*/, "")} has no \`ref\` and is fetched at every run, so a change there changes or deletes your objects.`,
            remedy:
              "Add ?ref= with a tag or a commit to a repository. Download a single file, and list the copy.",
          }),
        ),
  );

export const build = ({ folder }: Kustomization): string =>
  runTool("kubectl", ["kustomize", resolve(folder)], "Kustomize must build it");
