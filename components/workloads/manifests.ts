// From `manifests` to checked objects.
import { readdirSync, realpathSync, statSync } from "node:fs";
import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { type Finding, refusal, warning } from "../base/findings";
import type { Spec } from "../config/schema";
import { isMap } from "../config/shape";
import { cannotUse, readText } from "../config/text-file";
import { checkHeader, checkObject, isKustomization } from "./check-object";
import { type Parsed, parseDocuments } from "./documents";
import { refuseIfMissing } from "./hand-over";
import { identityOf, isKind, type Keys, type KubeObject, nameOf, strayNamespaces } from "./objects";
import { checkPlaceholders, withSecrets } from "./secrets";

/** Operators' CRDs come in files of several megabytes. */
export const maxFileBytes = 32 * 1024 * 1024;

/** In a folder, hidden entries are an editor's, Git's or macOS's. */
function filesAt(path: string, findings: Finding[]): string[] {
  if (!statSync(path).isDirectory()) return [path];
  return readdirSync(path)
    .filter((name) => !name.startsWith("."))
    .sort()
    .map((name) => join(path, name))
    .flatMap((inner) => {
      const stats = statSync(inner, { throwIfNoEntry: false });
      if (stats?.isDirectory()) return filesAt(inner, findings);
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

/** A document, or the items of the List that it is. */
function itemsOf({ value, lineOf }: Parsed): Parsed[] {
  if (!isMap(value) || !/List$/.test(String(value.kind)) || !Array.isArray(value.items))
    return [{ value, lineOf }];
  return value.items.flatMap((item, index) =>
    itemsOf({ value: item, lineOf: (keys) => lineOf(["items", index, ...keys]) }),
  );
}

/** Takes out what `kubectl get -o yaml` adds. The API would refuse some of it, and a Secret's annotation repeats its data. */
function dropServerFields(object: KubeObject): void {
  delete object.status;
  for (const key of [
    "uid",
    "resourceVersion",
    "generation",
    "creationTimestamp",
    "managedFields",
    "selfLink",
  ])
    delete object.metadata[key];
  for (const key of ["kubectl.kubernetes.io/last-applied-configuration", "deployment.kubernetes.io/revision"])
    delete object.metadata.annotations?.[key];
}

/** The API drops them, and the provider would then want to add them at every run. */
function dropEmptyMaps(object: KubeObject): void {
  if (isDeepStrictEqual(object.metadata.labels, {})) delete object.metadata.labels;
  if (!isKind(object, "ConfigMap", "Secret")) return;
  for (const key of ["data", "stringData", "binaryData"])
    if (isDeepStrictEqual(object[key], {})) delete object[key];
}

export interface Manifests {
  /** Its Secrets hold the stack's secrets as plain text. No other object holds one. */
  objects: KubeObject[];
  /** The file and the line. */
  placeOf(object: KubeObject): string | undefined;
  isHandedOver(object: KubeObject): boolean;
  findings: Finding[];
}

/** The files' objects, with lists expanded and no object twice, and all that is wrong with them. */
export function readManifests(
  spec: Pick<Spec, "manifests" | "secrets"> & Partial<Pick<Spec, "handOver">>,
): Manifests {
  const findings: Finding[] = [];
  const seen = new Map<string, { object: KubeObject; place: string; handsOver: boolean }>();

  function accept(path: string, { value, lineOf }: Parsed, handsOver: boolean): KubeObject[] {
    // Another tool may have added to such files by now. Bramble needs only the names of the objects in them.
    if (handsOver && isKustomization(value)) return [];
    const placeOf = (keys: Keys) => `${path}, line ${lineOf(keys)}`;
    const object = value as KubeObject;
    const flaws = checkHeader(value);
    if (flaws.length === 0) {
      dropServerFields(object);
      dropEmptyMaps(object);
      if (!handsOver) flaws.push(...checkObject(object), ...checkPlaceholders(object, spec.secrets));
    }
    findings.push(
      ...flaws.map(({ keys, problem }) =>
        refusal({ code: "invalid-object", key: placeOf(keys), cause: `${problem}.` }),
      ),
    );
    if (flaws.length > 0) return [];

    const first = seen.get(identityOf(object));
    if (!first) {
      seen.set(identityOf(object), { object, place: placeOf([]), handsOver });
      return [withSecrets(object, spec.secrets)];
    }
    if (!first.handsOver && !isDeepStrictEqual(first.object, object)) {
      findings.push(
        refusal({
          code: "duplicate-object",
          key: placeOf([]),
          cause: `${object.kind} ${nameOf(object)} is also in ${first.place}, and differs.`,
          remedy: "Keep one of them.",
        }),
      );
    }
    return [];
  }

  function attempt<T>(key: string, path: string, read: () => T[]): T[] {
    try {
      return read();
    } catch (error) {
      findings.push(cannotUse(key, path, error));
      return [];
    }
  }

  function list(key: string, entry: string): string[] {
    const paths = filesAt(entry, findings);
    if (paths.length === 0) {
      findings.push(
        warning({
          code: "empty-folder",
          key,
          cause: `${entry} has no .yaml, .yml or .json file, so any object that it held is removed.`,
          remedy: "Check the files' endings, and that a Git submodule is checked out.",
        }),
      );
    }
    return paths;
  }

  const done = new Set<string>();
  function readFile(path: string, handsOver: boolean): KubeObject[] {
    if (done.has(realpathSync(path))) return [];
    done.add(realpathSync(path));
    const text = readText(path, maxFileBytes, "Split it");
    if (!text.trim())
      findings.push(
        warning({
          code: "empty-file",
          cause: `${path} is empty, so any object that it held is removed.`,
          remedy: "Fill it, or delete it.",
        }),
      );
    return parseDocuments(text).flatMap((document) => {
      if ("value" in document) return itemsOf(document).flatMap((item) => accept(path, item, handsOver));
      findings.push(
        refusal({
          code: "invalid-yaml",
          key: `${path}, line ${document.line}`,
          cause: `${document.problem}.`,
        }),
      );
      return [];
    });
  }

  function readEntry(key: string, entry: string, handsOver: boolean): KubeObject[] {
    if (/^https?:\/\//.test(entry)) {
      findings.push(
        refusal({
          code: "manifest-is-url",
          key,
          cause: `${entry} is a URL, whose content could change.`,
          remedy: "Download it, and list the file.",
        }),
      );
      return [];
    }
    return attempt(key, entry, () => list(key, entry)).flatMap((path) =>
      attempt(key, path, () => readFile(path, handsOver)),
    );
  }

  const readEntries = (key: string, entries: string[], handsOver = false) =>
    entries.flatMap((entry, index) => readEntry(`${key}.${index}`, entry, handsOver));
  // Each file is read once, so what is handed over comes first.
  const objects = readEntries("handOver.manifests", spec.handOver?.manifests ?? [], true);
  findings.push(...findings.splice(0).map(refuseIfMissing));
  objects.push(...readEntries("manifests", spec.manifests));
  const placeOf = (object: KubeObject) => seen.get(identityOf(object))?.place;
  for (const object of strayNamespaces(objects)) {
    findings.push(
      refusal({
        code: "stray-namespace",
        key: placeOf(object),
        cause: `a ${object.kind} is in no namespace, by its CRD.`,
        remedy: "Take metadata.namespace out.",
      }),
    );
  }
  return {
    objects,
    placeOf,
    isHandedOver: (object) => seen.get(identityOf(object))?.handsOver === true,
    findings,
  };
}
