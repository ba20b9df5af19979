// From `manifests` to checked objects.
import { existsSync, realpathSync } from "node:fs";
import { sep } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { type Finding, refusal, warning } from "../base/findings";
import type { Spec } from "../config/schema";
import { cannotUse } from "../config/text-file";
import { checkHeader, checkObject } from "./check-object";
import { refuseIfMissing } from "./hand-over";
import { type Kustomization, partsOf } from "./kustomize";
import { identityOf, isKind, type KubeObject, nameOf, strayNamespaces } from "./objects";
import { type Item, readSource } from "./read-source";
import { checkPlaceholders, withSecrets } from "./secrets";
import { checkCiphertext } from "./sops";
import { realPathOf, type Source, sourcesAt } from "./sources";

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

const lineOf = ({ key = "" }: Finding) => Number(/\d*$/.exec(key)?.[0]);
const byLine = (a: Finding, b: Finding) => lineOf(a) - lineOf(b);

export interface Manifests {
  /** Its Secrets hold the stack's secrets as plain text. No other object holds one, unless it was decrypted. */
  objects: KubeObject[];
  /** The file and the line. */
  placeOf(object: KubeObject): string | undefined;
  isHandedOver(object: KubeObject): boolean;
  /** Whether its file was encrypted, so that all but its metadata is secret. */
  isDecrypted(object: KubeObject): boolean;
  findings: Finding[];
}

/** The files' objects, with lists expanded and no object twice, and all that is wrong with them. */
export function readManifests(
  spec: Pick<Spec, "manifests" | "secrets"> & Partial<Pick<Spec, "handOver">>,
): Manifests {
  const findings: Finding[] = [];
  const seen = new Map<string, { object: KubeObject; item: Item; handsOver: boolean }>();

  function accept(item: Item, handsOver: boolean): KubeObject[] {
    const { value, placeOf } = item;
    const object = value as KubeObject;
    const flaws = checkHeader(value);
    if (flaws.length === 0) {
      dropServerFields(object);
      dropEmptyMaps(object);
      // Another tool may have added to such files by now. Bramble needs only the names of the objects in them.
      if (!handsOver) flaws.push(...(item.flaws?.length ? item.flaws : checkCiphertext(object)));
      if (!handsOver && flaws.length === 0)
        flaws.push(...checkObject(object), ...checkPlaceholders(object, spec.secrets));
    }
    findings.push(
      ...flaws.map(({ keys, problem }) =>
        refusal({ code: "invalid-object", key: placeOf(keys), cause: `${problem}.` }),
      ),
    );
    if (flaws.length > 0) return [];

    const first = seen.get(identityOf(object));
    if (!first) {
      seen.set(identityOf(object), { object, item, handsOver });
      return [withSecrets(object, spec.secrets)];
    }
    if (!first.handsOver && !isDeepStrictEqual(first.object, object)) {
      findings.push(
        refusal({
          code: "duplicate-object",
          key: placeOf([]),
          cause: `${object.kind} ${nameOf(object)} is also in ${first.item.placeOf([])}, and differs.`,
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

  function list(key: string, entry: string): Source[] {
    const sources = sourcesAt(entry, findings);
    if (sources.length === 0) {
      findings.push(
        warning({
          code: "empty-folder",
          key,
          cause: `${entry} has no .yaml, .yml or .json file, so any object that it held is removed.`,
          remedy: "Check the files' endings, and that a Git submodule is checked out.",
        }),
      );
    }
    return sources;
  }

  /** Kustomize may rename an object, so the file that it came from does not tell which one to let go of. */
  function checkWhole(kustomization: Kustomization): void {
    const parts = [realPathOf(kustomization), ...partsOf(kustomization)];
    const isPart = (path: string) => parts.some((part) => path === part || path.startsWith(part + sep));
    const part = (spec.handOver?.manifests ?? []).find(
      (entry) => existsSync(entry) && isPart(realpathSync(entry)),
    );
    if (part === undefined) return;
    findings.push(
      refusal({
        code: "hand-over-part",
        key: "handOver.manifests",
        cause: `${part} is a part of what ${kustomization.file} builds.`,
        remedy: `Name the whole of ${kustomization.folder} instead.`,
      }),
    );
  }

  const done = new Set<string>();
  function read(source: Source, handsOver: boolean): KubeObject[] {
    if (done.has(realPathOf(source))) return [];
    done.add(realPathOf(source));
    if (typeof source !== "string" && !handsOver) checkWhole(source);
    const earlier = findings.length;
    const objects = readSource(source, findings, handsOver).flatMap((item) => accept(item, handsOver));
    // All of a file is parsed before any of its objects is checked.
    if (typeof source === "string") findings.push(...findings.splice(earlier).sort(byLine));
    return objects;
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
    return attempt(key, entry, () => list(key, entry)).flatMap((source) =>
      attempt(key, typeof source === "string" ? source : source.file, () => read(source, handsOver)),
    );
  }

  const readEntries = (key: string, entries: string[], handsOver = false) =>
    entries.flatMap((entry, index) => readEntry(`${key}.${index}`, entry, handsOver));
  // Each file is read once, so what is handed over comes first.
  const objects = readEntries("handOver.manifests", spec.handOver?.manifests ?? [], true);
  findings.push(...findings.splice(0).map(refuseIfMissing));
  objects.push(...readEntries("manifests", spec.manifests));
  const placeOf = (object: KubeObject) => seen.get(identityOf(object))?.item.placeOf([]);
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
    isDecrypted: (object) => seen.get(identityOf(object))?.item.decrypted === true,
    findings,
  };
}
