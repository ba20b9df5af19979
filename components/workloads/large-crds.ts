// Pulumi keeps three copies of each object, and writes its whole state twice for each change. So large CRDs are not
// given to the provider. Bramble applies them itself, and the state has only their digests.
import { createHash } from "node:crypto";
import { isDeepStrictEqual } from "node:util";
import { isMap } from "../config/shape";
import { isKept } from "./dependencies";
import type { Sighting } from "./drift";
import { type LiveMetadata, managerAnnotation, ownFields } from "./live";
import { annotated, isKind, type Keys, type KubeObject, valueAt } from "./objects";

const largeBytes = 10_000;
const digestAnnotation = "bramble/digest";

/** One that may be deleted stays with the provider, which deletes it when the time comes. */
export const isLargeCrd = (object: KubeObject): boolean =>
  isKind(object, "CustomResourceDefinition") && isKept(object) && JSON.stringify(object).length > largeBytes;

const digests = new WeakMap<KubeObject, string>();

export function digestOf(crd: KubeObject): string {
  const digest =
    digests.get(crd) ?? createHash("sha256").update(JSON.stringify(crd)).digest("hex").slice(0, 16);
  digests.set(crd, digest);
  return digest;
}

/** As it is sent. A hand-over finds Bramble's fields by the first annotation. */
export const marked = (crd: KubeObject): KubeObject =>
  annotated(
    { ...crd, metadata: { ...crd.metadata, namespace: undefined } },
    { [managerAnnotation]: "bramble", [digestAnnotation]: digestOf(crd) },
  );

/** Whether Bramble itself applied it last, so that it is no resource in the state. */
export const isOutsideState = ({ annotations }: LiveMetadata): boolean =>
  annotations?.[digestAnnotation] !== undefined;

/** Whether the provider applied it last: under an earlier release, or when it was smaller or deletable. */
export const isInState = (live: LiveMetadata): boolean =>
  live.annotations?.[managerAnnotation] !== undefined && !isOutsideState(live);

/** Whoever edits the schema by hand takes all of `versions` over from Bramble. */
export const isCurrent = (crd: KubeObject, live: Sighting): boolean =>
  typeof live === "object" &&
  live.metadata.annotations?.[digestAnnotation] === digestOf(crd) &&
  valueAt(ownFields(live.metadata), ["fieldsV1", "f:spec", "f:versions"]) !== undefined;

function shown(value: unknown): string {
  const text = JSON.stringify(value);
  return text.length > 60 ? `${text.slice(0, 57)}...` : text;
}

/** Outside `versions`, which is replaced whole, a field that only the cluster has is a default or another manager's. */
function changesAt(keys: Keys, before: unknown, after: unknown): string[] {
  const path = keys.join(".");
  if (isDeepStrictEqual(before, after ?? undefined)) return [];
  if (before === undefined) return [`+ ${path}: ${shown(after)}`];
  if (after === undefined) return keys[1] === "versions" ? [`- ${path}`] : [];
  const alike = (isMap(before) && isMap(after)) || (Array.isArray(before) && Array.isArray(after));
  if (!alike) return [`~ ${path}: ${shown(before)} => ${shown(after)}`];
  return [...new Set([...Object.keys(before), ...Object.keys(after)])].flatMap((key) =>
    changesAt([...keys, key], valueAt(before, [key]), valueAt(after, [key])),
  );
}

/** One line for each field that applying it changes. */
export const changesOf = (crd: KubeObject, live: unknown): string[] =>
  [["metadata", "labels"], ["metadata", "annotations"], ["spec"]].flatMap((keys) =>
    changesAt(keys, valueAt(live, keys), valueAt(crd, keys)),
  );
