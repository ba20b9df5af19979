// What can be said about one object without a cluster.
import { isMap } from "../config/shape";
import { isKind, type Keys, type KubeObject, valueAt, walk } from "./objects";
import { removalOf } from "./removed-apis";

export interface Flaw {
  keys: Keys;
  problem: string;
}

export const isKustomization = (value: unknown): boolean =>
  isMap(value) && String(value.apiVersion).startsWith("kustomize.config.k8s.io/");

/** A value in which this finds no flaw is a KubeObject. */
export function checkHeader(value: unknown): Flaw[] {
  if (!isMap(value) || !(value.apiVersion || value.kind)) {
    const problem =
      "this is no Kubernetes object: it has no apiVersion and kind. Move it out of `manifests`, or check the --- above it";
    return [{ keys: [], problem }];
  }
  if (isKustomization(value)) {
    const problem =
      "Kustomize builds only a file named kustomization.yaml, with one document. Rename or split this one";
    return [{ keys: ["apiVersion"], problem }];
  }
  const wanted: [Keys, RegExp, string][] = [
    [["apiVersion"], /^([a-z0-9.-]+\/[a-z0-9]+|v1)$/, "such as v1 or apps/v1"],
    [["kind"], /^[A-Z]\w*$/, "with its capitals, such as ConfigMap"],
    [["metadata", "name"], /^[^\s/]+$/, "as text with no spaces"],
  ];
  return wanted.flatMap(([keys, pattern, form]) => {
    const text = valueAt(value, keys);
    if (typeof text === "string" && pattern.test(text)) return [];
    return [{ keys, problem: `the object needs its ${keys.join(".")}, ${form}` }];
  });
}

function takesText(object: KubeObject, keys: Keys): boolean {
  const [third, second, last] = [keys.at(-3), keys.at(-2), keys.at(-1)];
  if (keys.length === 2 && second === "metadata") return last === "namespace";
  if (keys.length === 2 && isKind(object, "ConfigMap", "Secret"))
    return second === "data" || second === "stringData";
  if (third === "metadata" && (second === "labels" || second === "annotations")) return true;
  if (!isKind(object, "Pod", "Deployment", "StatefulSet", "DaemonSet", "Job", "CronJob")) return false;
  return (third === "env" && last === "value") || second === "args" || second === "command";
}

const secretKeys = ["apiVersion", "kind", "metadata", "type", "immutable", "data", "stringData"];
const metadataKeys = [
  "name",
  "namespace",
  "labels",
  "annotations",
  "ownerReferences",
  "finalizers",
  "generateName",
];

/** Only `data` and `stringData` are hidden, so a password under any other key would show. */
function checkSecretKeys(object: KubeObject): Flaw[] {
  if (!isKind(object, "Secret")) return [];
  const strangers = (map: object, known: string[]) => Object.keys(map).filter((key) => !known.includes(key));
  return [
    ...strangers(object, secretKeys).map((key) => [key]),
    ...strangers(object.metadata, metadataKeys).map((key) => ["metadata", key]),
  ].map((keys) => ({
    keys,
    problem: "a Secret has no such key. Its values go under stringData, which is lined up with `kind`",
  }));
}

const checkMaps = ({ metadata }: KubeObject): Flaw[] =>
  ["labels", "annotations"]
    .filter((key) => !isMap(metadata[key] ?? {}))
    .map((key) => ({ keys: ["metadata", key], problem: `metadata.${key} must hold \`key: value\` lines` }));

export function checkObject(object: KubeObject): Flaw[] {
  const removal = removalOf(object);
  if (removal) return [{ keys: ["apiVersion"], problem: removal }];
  return [...checkSecretKeys(object), ...checkMaps(object), ...checkTexts(object)];
}

function checkTexts(object: KubeObject): Flaw[] {
  // A CRD's schema is long, and only describes fields.
  const checked = isKind(object, "CustomResourceDefinition") ? { metadata: object.metadata } : object;
  return walk(checked).flatMap(([keys, value]) => {
    if (value === null || !takesText(object, keys)) return [];
    if (typeof value !== "string")
      return [{ keys, problem: `${keys.join(".")} must be text. Put it in quotes` }];
    const encoded = isKind(object, "Secret") && keys[0] === "data";
    if (
      !encoded ||
      /^([A-Za-z0-9+/]{4})*([A-Za-z0-9+/]{2}[A-Za-z0-9+/=]=)?$/.test(value.replaceAll("\n", ""))
    )
      return [];
    return [{ keys, problem: `${keys.join(".")} is not base64. Put plain text under stringData` }];
  });
}
