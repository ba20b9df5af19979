// Looks objects and Helm releases up in the cluster, by way of a server.
import { Failure } from "../base/findings";
import { describe } from "../model/describe";
import type { Target } from "../remote/target";
import { questionSeconds, visit } from "../remote/visit";
import type { LiveMetadata, LiveObject } from "../workloads/live";
import { groupOf, type KubeObject } from "../workloads/objects";

export interface Groups {
  groups: { name: string; versions: { groupVersion: string }[] }[];
}

interface Kinds {
  resources: { name: string; kind: string; namespaced: boolean }[];
}

interface Listing {
  items: { metadata: LiveMetadata }[] | null;
}

export const crdsPath = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions";

export interface Answer {
  status: string;
  /** Only with the status 200. */
  body?: unknown;
}

/** The API's answers, by their paths, from one visit. Of `lists`, only the items' metadata is read. */
export async function ask(server: Target, whole: string[], lists: string[]): Promise<Map<string, Answer>> {
  const paths = [...whole, ...lists];
  if (paths.length === 0) return new Map();
  const { answers } = await visit(
    server,
    "read-api",
    { WHOLE: whole.length },
    { input: paths.map((path) => `${path}\n`).join(""), seconds: questionSeconds + paths.length },
  );
  return new Map(
    paths.map((path, index) => {
      const [, body = "", status = "nothing"] = /^(.*) (\d{3})$/s.exec(answers[index] ?? "") ?? [];
      return [path, { status, body: status === "200" ? JSON.parse(body) : undefined }];
    }),
  );
}

/** The answer for each path, or undefined where the API has no such path. Any other refusal is a failure. */
async function read<T>(server: Target, paths: string[], metadataOnly = false): Promise<(T | undefined)[]> {
  const answers = await (metadataOnly ? ask(server, [], paths) : ask(server, paths, []));
  return paths.map((path) => {
    const { status, body } = answers.get(path) as Answer;
    if (status !== "200" && status !== "404")
      throw new Failure(`The API on ${describe(server)} answered ${path} with ${status}.`);
    return body as T | undefined;
  });
}

/** The path of the list that each object would be in, or undefined where the cluster has no such kind. */
async function listsOf(server: Target, objects: KubeObject[]): Promise<(string | undefined)[]> {
  const [apis] = objects.some(groupOf) ? await read<Groups>(server, ["/apis"]) : [];
  // Any version that has the kind will do. The cluster may not serve the one that the file names.
  const rootsOf = (object: KubeObject): string[] =>
    groupOf(object)
      ? (apis?.groups.find(({ name }) => name === groupOf(object))?.versions ?? []).map(
          ({ groupVersion }) => `/apis/${groupVersion}`,
        )
      : ["/api/v1"];
  const roots = [...new Set(objects.flatMap(rootsOf))];
  const served = await read<Kinds>(server, roots);
  return objects.map((object) => {
    const namespace = encodeURIComponent(object.metadata.namespace || "default");
    const lists = rootsOf(object).flatMap((root) =>
      (served[roots.indexOf(root)]?.resources ?? [])
        .filter(({ name, kind }) => kind === object.kind && !name.includes("/"))
        .map(({ name, namespaced }) => `${root}${namespaced ? `/namespaces/${namespace}` : ""}/${name}`),
    );
    return lists[0];
  });
}

/** Each object's metadata, or undefined where the cluster does not have it. */
export async function findObjects(
  server: Target,
  objects: KubeObject[],
): Promise<(LiveObject | undefined)[]> {
  const lists = await listsOf(server, objects);
  const sought = objects.flatMap((object, index) =>
    lists[index] ? { object, list: lists[index], name: encodeURIComponent(object.metadata.name) } : [],
  );
  const queries = sought.map(({ list, name }) => `${list}?fieldSelector=metadata.name%3D${name}`);
  const listings = await read<Listing>(server, queries, true);
  const found = new Map(
    sought.map(({ object, list, name }, index) => {
      const [item] = listings[index]?.items ?? [];
      return [object, item && { path: `${list}/${name}`, metadata: item.metadata }];
    }),
  );
  return objects.map((object) => found.get(object));
}

/** Those of the releases of which Helm has a record. */
export async function findReleases<T extends { name: string; namespace: string }>(
  server: Target,
  releases: T[],
): Promise<T[]> {
  const queries = releases.map(
    ({ name, namespace }) =>
      `/api/v1/namespaces/${namespace}/secrets?labelSelector=owner%3Dhelm,name%3D${name}`,
  );
  const listings = await read<Listing>(server, queries, true);
  return releases.filter((_, index) => listings[index]?.items?.length);
}

/** Applies merge patches, which are given by their objects' paths. */
export async function patchObjects(server: Target, patches: [string, object][]): Promise<void> {
  if (patches.length === 0) return;
  const input = patches.map(([path, patch]) => `${path} ${JSON.stringify(patch)}\n`).join("");
  await visit(server, "patch-objects", {}, { input, seconds: questionSeconds + 2 * patches.length });
}
