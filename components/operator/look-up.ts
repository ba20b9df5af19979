// Which of a stack's objects the cluster still has. It takes one visit, so that a run with nothing to do stays quick.
import { setTimeout } from "node:timers/promises";
import type { Target } from "../remote/target";
import { type Live, needsBody, type Sighting } from "../workloads/drift";
import { groupOf, identityOf, isKind, type KubeObject, valueAt } from "../workloads/objects";
import { chartKinds, recordedObjects } from "../workloads/release-record";
import { type Answer, ask, crdsPath, findObjects, type Groups } from "./objects";

export interface Release {
  name: string;
  namespace: string;
}

export interface Sightings {
  of(object: KubeObject): Sighting;
  /** The object's place in the API. Only for Kubernetes's own kinds that are in a namespace. */
  pathOf(object: KubeObject): string;
  /** The objects of a deployed release that the cluster lacks. Undefined if Helm has no record of one. */
  lostBy(release: Release): KubeObject[] | undefined;
  /** What the API refused to answer, each as "PATH with STATUS". */
  unanswered: string[];
}

const retries = 2;

const rootOf = (apiVersion: string) => (apiVersion === "v1" ? "/api/v1" : `/apis/${apiVersion}`);

/** The rule that Kubernetes's own kinds follow, and nearly all others. */
const usualPlural = (kind: string): string =>
  kind === "Endpoints"
    ? "endpoints"
    : `${kind
        .toLowerCase()
        .replace(/(?<=[^aeiou])y$/, "ie")
        .replace(/(?<=s|x|ch|sh)$/, "e")}s`;

/** Gives an object's plural, if its CRD is among the objects. */
function definedPlurals(objects: KubeObject[]): (object: KubeObject) => string | undefined {
  const defined = new Map(
    objects
      .filter((object) => isKind(object, "CustomResourceDefinition"))
      .map(({ spec }) => [
        `${valueAt(spec, ["group"])} ${valueAt(spec, ["names", "kind"])}`,
        encodeURIComponent(String(valueAt(spec, ["names", "plural"]))),
      ]),
  );
  return (object) => defined.get(`${groupOf(object)} ${object.kind}`);
}

const namespaceOf = (object: KubeObject) => object.metadata.namespace || "default";

const recordPath = ({ name, namespace }: Release) =>
  `/api/v1/namespaces/${namespace}/secrets?labelSelector=owner%3Dhelm,name%3D${name},status%3Ddeployed`;

const itemsIn = (answer?: Answer): Live[] | undefined =>
  answer?.status === "200" ? ((valueAt(answer.body, ["items"]) ?? []) as Live[]) : undefined;

/** An object that is taken for absent is deleted before it is made again. So it counts as absent only on proof. */
export async function lookUp(
  server: Target,
  objects: KubeObject[],
  releases: Release[],
  api = { ask, findObjects },
): Promise<Sightings> {
  const definedPlural = definedPlurals(objects);
  const pluralOf = (object: KubeObject) => definedPlural(object) ?? usualPlural(object.kind);
  const listOf = (object: KubeObject) => `${rootOf(object.apiVersion)}/${pluralOf(object)}`;
  const pathOf = (object: KubeObject) =>
    [rootOf(object.apiVersion), "namespaces", encodeURIComponent(namespaceOf(object)), pluralOf(object)]
      .concat(encodeURIComponent(object.metadata.name))
      .join("/");
  const ofCharts = Object.entries(releases.length > 0 ? chartKinds : {}).flatMap(([apiVersion, kinds]) =>
    kinds.map((kind) => `${rootOf(apiVersion)}/${usualPlural(kind)}`),
  );
  const anyCustom = objects.some(
    (object) => groupOf(object).includes(".") && !(object.apiVersion in chartKinds),
  );
  const bodies = ["/apis", ...objects.filter(needsBody).map(pathOf), ...releases.map(recordPath)];
  const lists = [...new Set([...objects.map(listOf), ...ofCharts, ...(anyCustom ? [crdsPath] : [])])];
  const answers = await api.ask(server, bodies, lists);
  const isRefused = (path: string) => !["200", "404"].includes(answers.get(path)?.status ?? "");
  // An API that has just started refuses lists until it has filled its caches.
  for (let retry = 0; retry < retries && [...bodies, ...lists].some(isRefused); retry++) {
    await setTimeout(1000);
    const again = await api.ask(server, bodies.filter(isRefused), lists.filter(isRefused));
    for (const [path, answer] of again) answers.set(path, answer);
  }

  function listed(object: KubeObject): Sighting {
    const items = itemsIn(answers.get(listOf(object)));
    const isIt = ({ metadata: { name, namespace } }: Live) =>
      name === object.metadata.name && (!namespace || namespace === namespaceOf(object));
    const whole = answers.get(pathOf(object));
    return whole?.status === "200" ? (whole.body as Live) : items && (items.find(isIt) ?? "absent");
  }

  // Where there is no such list, the kind may be unknown, served in another version, or have an unusual plural.
  const groups = valueAt(answers.get("/apis")?.body, ["groups"]) as Groups["groups"] | undefined;
  const crds = itemsIn(answers.get(crdsPath))?.map(({ metadata }) => metadata.name);
  const unlisted = objects.filter(
    (object) => answers.get(listOf(object))?.status === "404" && groups && crds,
  );
  const inKnownGroup = unlisted.filter(
    (object) => !groupOf(object) || groups?.some(({ name }) => name === groupOf(object)),
  );
  const served = groups?.flatMap(({ versions }) => versions.map(({ groupVersion }) => groupVersion)) ?? [];
  const isServed = ({ apiVersion }: KubeObject) => apiVersion === "v1" || served.includes(apiVersion);
  const found = await api.findObjects(server, inKnownGroup);
  const sought = new Map(
    unlisted.map((object): [string, Sighting] => {
      const metadata = found[inKnownGroup.indexOf(object)]?.metadata;
      // A CRD that serves no version just now still has its objects.
      const mayHide = (crd: string) =>
        inKnownGroup.includes(object)
          ? crd === `${pluralOf(object)}.${groupOf(object)}`
          : crd.replace(/^[^.]*\./, "") === groupOf(object);
      // So has an aggregated API whose APIService is missing, and a chart may put that back in this very run.
      const mayBeAggregated = !isServed(object) && !definedPlural(object);
      const isProven = !mayBeAggregated && !crds?.some(mayHide);
      return [identityOf(object), metadata ? { metadata } : isProven ? "absent" : undefined];
    }),
  );

  return {
    of: (object) => listed(object) ?? sought.get(identityOf(object)),
    pathOf,
    unanswered: [...bodies, ...lists]
      .filter(isRefused)
      .map((path) => `${path} with ${answers.get(path)?.status}`),
    lostBy(release) {
      const record = valueAt(itemsIn(answers.get(recordPath(release)))?.at(-1), ["data", "release"]);
      if (typeof record !== "string") return undefined;
      return recordedObjects(record, release.namespace).filter((object) => listed(object) === "absent");
    },
  };
}
