// Applies large CRDs by way of a server.
import { type Finding, refusal } from "../base/findings";
import type { Target } from "../remote/target";
import { questionSeconds, visit } from "../remote/visit";
import { changesOf, marked } from "../workloads/large-crds";
import type { KubeObject } from "../workloads/objects";
import { ask, crdsPath } from "./objects";
import { tryAgainOnFailure } from "./patience";

/** A Pi's API takes seconds to compile a large schema. */
const secondsEach = 30;

const inPath = (crd: KubeObject) => encodeURIComponent(crd.metadata.name);

/** Resolves to the API's refusals. */
export async function applyCrds(server: Target, crds: KubeObject[], dryRun: boolean): Promise<Finding[]> {
  const settings = { NAMES: crds.map(inPath).join(" "), DRY_RUN: dryRun };
  const input = crds.map((crd) => `${JSON.stringify(marked(crd))}\n`).join("");
  const seconds = questionSeconds + secondsEach * crds.length;
  const { refusals } = await tryAgainOnFailure(() =>
    visit(server, "apply-crds", settings, { input, seconds }),
  );
  return refusals.map((line) => {
    const [, name, answer = ""] = /^(\S+) (.*)/s.exec(line) ?? [];
    // The message may quote the whole schema, with the cause before or after it.
    const message: string = answer.startsWith("{") ? JSON.parse(answer).message : answer;
    const brief = message.length > 1000 ? `${message.slice(0, 600)} ... ${message.slice(-400)}` : message;
    return refusal({ code: "invalid-object", cause: `The API refuses the CRD ${name}: ${brief}` });
  });
}

/** For each of the CRDs, which the cluster has, the lines that say what changes. */
export async function compareCrds(server: Target, crds: KubeObject[]): Promise<string[][]> {
  const paths = crds.map((crd) => `${crdsPath}/${inPath(crd)}`);
  const answers = await ask(server, paths, []);
  return crds.map((crd, index) => changesOf(crd, answers.get(paths[index] as string)?.body));
}
