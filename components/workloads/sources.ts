// From an entry of `manifests` to its files and kustomizations.
import { readdirSync, realpathSync, statSync } from "node:fs";
import { join } from "node:path";
import { type Finding, warning } from "../base/findings";
import { type Kustomization, kustomizationAt, kustomizationIn, partsOf } from "./kustomize";

/** A file's path, or a folder to build. */
export type Source = string | Kustomization;

type Look = (folder: string) => Kustomization | undefined;

/** In a folder, hidden entries are an editor's, Git's or macOS's. */
function inFolder(folder: string, findings: Finding[], look: Look): Source[] {
  const kustomization = look(folder);
  if (kustomization) return [kustomization];
  return readdirSync(folder)
    .filter((name) => !name.startsWith("."))
    .sort()
    .map((name) => join(folder, name))
    .flatMap((inner) => {
      const stats = statSync(inner, { throwIfNoEntry: false });
      if (stats?.isDirectory()) return inFolder(inner, findings, look);
      if (/\.(ya?ml|json)$/i.test(inner)) return [inner];
      if (!stats) {
        findings.push(
          warning({
            code: "dangling-link",
            cause: `${inner} is a link to nothing, so any object that it held is removed.`,
            remedy: "Mend the link, or delete it.",
          }),
        );
      }
      return [];
    });
}

export const realPathOf = (source: Source): string =>
  realpathSync(typeof source === "string" ? source : source.folder);

/** A base that an overlay takes in is not built again by itself, and a Component is never whole. */
export function sourcesAt(path: string, findings: Finding[]): Source[] {
  if (!statSync(path).isDirectory()) return [kustomizationAt(path) ?? path];
  const found = inFolder(path, findings, kustomizationIn);
  const whole = found.filter((source) => typeof source === "string" || source.content.kind !== "Component");
  const parts = new Set<string>();
  for (const source of whole) if (typeof source !== "string") partsOf(source, parts);
  const outermost = whole.filter((source) => !parts.has(realPathOf(source)));
  // Kustomizations that take each other in would leave nothing, and so have their objects deleted. Kustomize refuses them.
  const circular = whole.filter(
    (source) => typeof source !== "string" && partsOf(source).has(realPathOf(source)),
  );
  return [...outermost, ...circular];
}

/** Every file below the folder, whatever a kustomization makes of it. */
export const plainFilesIn = (folder: string): string[] => inFolder(folder, [], () => undefined) as string[];
