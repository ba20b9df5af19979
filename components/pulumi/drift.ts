// Pulumi compares the program with its saved state, not with the cluster. So each run asks the cluster once, and gives
// an object that is gone, or a Job that has failed, an input that makes Pulumi create it again.
import * as pulumi from "@pulumi/pulumi";
import { Failure } from "../base/findings";
import { isHealthy } from "../model/situation";
import { lookUp, type Release, type Sightings } from "../operator/look-up";
import { findReleases, patchObjects } from "../operator/objects";
import { tryAgainOnFailure } from "../operator/patience";
import { firstAnswer } from "../operator/servers";
import type { Target } from "../remote/target";
import { expires, hasFailed, strategyChange } from "../workloads/drift";
import { annotated, type KubeObject, nameOf } from "../workloads/objects";
import { valueOf } from "./arguments";
import { hostsWith, type Prepared, serverTargets } from "./context";

export interface Seen extends Sightings {
  /** The server that answered. */
  server: Target;
}

export interface Sought {
  objects: KubeObject[];
  releases: Release[];
  /** Whether an update must fail if it gets no answer. */
  vital: boolean;
}

const createdAnnotation = "bramble/created";
const createdPath = `metadata.annotations["${createdAnnotation}"]`;

const cannotAsk =
  "No server can be asked yet which objects the cluster has, so `pulumi up` may do more than this preview shows.\n" +
  "It will create missing objects, run failed or missing Jobs again, and upgrade a chart that has lost objects, with its hooks.";

const wordsFor = (object: KubeObject) => `${object.kind} ${nameOf(object)}`;

/** Those that worked at the survey come first. The others may work by now, but not at a preview, which mends nothing. */
function serversToAsk(context: Prepared): Target[] {
  const reachable = context.situation?.reachable ?? [];
  const worked = ({ name }: Target) =>
    reachable.some((node) => node.name === name && isHealthy(node) && !node.adopted);
  const servers = serverTargets(context);
  const others = pulumi.runtime.isDryRun() ? [] : servers.filter((server) => !worked(server));
  return [...servers.filter(worked), ...others];
}

/** Undefined if there is no cluster to ask, or it does not answer. */
export async function askCluster(
  context: Prepared,
  { objects, releases, vital }: Sought,
): Promise<Seen | undefined> {
  const { plan, parent } = context;
  const preview = pulumi.runtime.isDryRun();
  const servers = serversToAsk(context);
  if (objects.length + releases.length === 0) return undefined;
  if (servers.length === 0) {
    const mayHaveObjects = plan.clusterId || hostsWith(context, "restore").length > 0;
    if (mayHaveObjects && hostsWith(context, "found").length === 0) await pulumi.log.warn(cannotAsk, parent);
    return undefined;
  }

  try {
    const seen = await firstAnswer(
      servers,
      async (server) => ({ ...(await tryAgainOnFailure(() => lookUp(server, objects, releases))), server }),
      "Could not tell which of its objects the cluster has, so none that was deleted comes back.",
    );
    if (seen.unanswered.length > 0) {
      const heading =
        "Some objects may not come back in this run if they were deleted, since the API answered:";
      await pulumi.log.warn([heading, ...seen.unanswered].join("\n  "), parent);
    }
    return seen;
  } catch (error) {
    if (!(error instanceof Failure) || (vital && !preview)) throw error;
    await pulumi.log.warn(error.message, parent);
    return undefined;
  }
}

/**
 * Asks at once, unless the run has nodes to change first. The function that it returns gives the answer. Its `ready` is
 * known once the nodes are done.
 */
export function beginAsking(
  context: Prepared,
  sought: Sought,
): (ready: pulumi.Output<unknown>) => Promise<Seen | undefined> {
  const changesNodes = context.plan.hosts.some(({ actions }) => actions.length > 0);
  const asks = sought.objects.length + sought.releases.length > 0 && serversToAsk(context).length > 0;
  if (asks && changesNodes && !pulumi.runtime.isDryRun())
    return (ready) => valueOf(ready).then(() => askCluster(context, sought));
  const answer = askCluster(context, sought);
  // Whoever takes the answer gets its failure.
  answer.catch(() => {});
  return () => answer;
}

/** Says what the rows of a preview do not, and makes the changes that must come before the provider's. */
export async function prepareObjects({ parent }: Prepared, objects: KubeObject[], seen: Seen): Promise<void> {
  const patches: [string, object][] = [];
  for (const object of objects) {
    if (hasFailed(object, seen.of(object)))
      await pulumi.log.info(`The ${wordsFor(object)} has failed, so it is deleted and run again.`, parent);
    const change = strategyChange(object, seen.of(object));
    if (!change) continue;
    await pulumi.log.info(`The ${change.key} of the ${wordsFor(object)} changes to ${change.type}.`, parent);
    // The provider takes over the fields of a manager of this name.
    const path = `${seen.pathOf(object)}?fieldManager=pulumi-kubernetes`;
    patches.push([path, { spec: { [change.key]: { type: change.type, rollingUpdate: null } } }]);
  }
  if (!pulumi.runtime.isDryRun()) await tryAgainOnFailure(() => patchObjects(seen.server, patches));
}

/** The object and its options, as the provider must get them. */
export function withRenewal(
  object: KubeObject,
  options: pulumi.CustomResourceOptions,
  seen?: Seen,
): [KubeObject, pulumi.CustomResourceOptions] {
  const live = seen?.of(object);
  // The provider cannot update what is not there, and would not run a Job again.
  const anew = { replaceOnChanges: ["*"], deleteBeforeReplace: true };
  if (hasFailed(object, live) || (live === "absent" && !expires(object)))
    return [annotated(object, { [createdAnnotation]: new Date().toISOString() }), { ...options, ...anew }];

  const ignoreChanges = [...(options.ignoreChanges ?? []), createdPath];
  // A preview patches nothing, so the API would refuse the new strategy.
  const change = pulumi.runtime.isDryRun() && strategyChange(object, live);
  if (change) {
    const spec = { ...(object.spec as object), [change.key]: undefined };
    return [
      { ...object, spec },
      { ...options, ignoreChanges: [...ignoreChanges, `spec.${change.key}`] },
    ];
  }
  return [object, { ...options, ignoreChanges, ...(live === "absent" && anew) }];
}

/** Why the release must be upgraded although its inputs are the same, if it must. Helm then makes what it lacks. */
export function reasonToUpgrade({ parent }: Prepared, release: Release, seen?: Seen): string | undefined {
  const lost = seen?.lostBy(release) ?? [];
  if (lost.length === 0) return undefined;
  const list = new Intl.ListFormat("en").format(lost.map(wordsFor));
  void pulumi.log.info(`The chart ${release.name} has lost ${list}, so Helm upgrades it.`, parent);
  return `Brings back deleted objects, ${new Date().toISOString()}`;
}

/** A release that is still not there after its turn was uninstalled by hand. The provider can neither upgrade nor replace it. */
export function warnIfUninstalled(
  { parent }: Prepared,
  release: Release,
  made: pulumi.Resource,
  seen?: Seen,
): void {
  if (!seen || seen.lostBy(release) || pulumi.runtime.isDryRun()) return;
  (made as pulumi.CustomResource).id.apply(async (id) => {
    try {
      if (!id || (await findReleases(seen.server, [release])).length > 0) return;
      await pulumi.log.warn(
        `The chart ${release.name} is not installed any more.\nRun \`pulumi up --refresh\` to install it again.`,
        parent,
      );
    } catch (error) {
      if (!(error instanceof Failure)) throw error;
      await pulumi.log.warn(
        `Could not tell whether the chart ${release.name} is installed.\n${error.message}`,
        parent,
      );
    }
  });
}
