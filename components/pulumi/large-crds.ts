// One resource stands for all large CRDs. workloads/large-crds.ts says why.
import { local } from "@pulumi/command";
import * as pulumi from "@pulumi/pulumi";
import { Failure, refuseIfAny } from "../base/findings";
import { applyCrds, compareCrds } from "../operator/crds";
import { digestOf, isCurrent, isInState } from "../workloads/large-crds";
import type { KubeObject } from "../workloads/objects";
import { valueOf } from "./arguments";
import type { Prepared } from "./context";
import type { Seen } from "./drift";
import { readObject } from "./hand-over";
import { shownAs } from "./operation";

const linesShown = 20;

async function tellChanges({ parent }: Prepared, { server, of }: Seen, crds: KubeObject[]): Promise<void> {
  const present = crds.filter((crd) => of(crd) !== "absent");
  const changes = await compareCrds(server, present);
  const changed = present.flatMap((crd, index) => {
    const lines = changes[index] ?? [];
    const more = lines.length > linesShown ? [`and ${lines.length - linesShown} more fields`] : [];
    const heading = `The CRD ${crd.metadata.name} will change:`;
    return lines.length > 0 ? [heading, ...lines.slice(0, linesShown), ...more].join("\n  ") : [];
  });
  const added = crds.filter((crd) => !present.includes(crd)).map(({ metadata }) => metadata.name);
  const texts = [
    ...(added.length > 0 ? [["These CRDs will be created:", ...added].join("\n  ")] : []),
    ...changed,
  ];
  if (texts.length > 0) await pulumi.log.info(texts.join("\n"), parent);
}

/** Resolves, once they are applied, to the resource that stands for them. `seen` is missing only at a preview. */
export async function deployLargeCrds(
  context: Prepared,
  crds: KubeObject[],
  seen: Seen | undefined,
  { provider, dependsOn }: { provider: pulumi.ProviderResource; dependsOn: pulumi.Resource[] },
): Promise<pulumi.Resource[]> {
  if (crds.length === 0) return [];
  const { name, parent } = context;
  // If it is still a resource and is not given up below, Pulumi deletes it at the end, with all of its objects.
  const unknown = crds.find((crd) => seen?.of(crd) === undefined);
  if (unknown && !pulumi.runtime.isDryRun()) {
    throw new Failure(
      `Could not tell whether the cluster has the CRD ${unknown.metadata.name}, so the run stops before it could be deleted.`,
      "Run `pulumi up` again.",
    );
  }
  // Reading an object makes Pulumi give it up without deleting it, as in a hand-over.
  const givenUp = crds.flatMap((crd) => {
    const live = seen?.of(crd);
    return typeof live === "object" && isInState(live.metadata)
      ? readObject(name, crd, live.metadata, { parent, provider })
      : [];
  });
  const due = seen ? crds.filter((crd) => !isCurrent(crd, seen.of(crd))) : [];
  const applied = due.length > 0 ? new Date().toISOString() : "";
  const digests = Object.fromEntries(crds.map((crd) => [`crd/${crd.metadata.name}`, digestOf(crd)]));
  const record = new local.Command(
    `${name}-crds`,
    { environment: { ...digests, applied } },
    { parent, dependsOn: [...dependsOn, ...givenUp], ignoreChanges: applied ? [] : shownAs("applied") },
  );
  if (!seen || !applied) return [record];

  if (pulumi.runtime.isDryRun()) {
    await tellChanges(context, seen, due);
    refuseIfAny(await applyCrds(seen.server, due, true));
  } else if ((await valueOf(record.environment))?.applied === applied) {
    // Otherwise Pulumi has left the resource out, as for `--target`.
    await pulumi.log.info(`applying ${due.length} of ${crds.length} CRDs`, record, undefined, true);
    refuseIfAny(await applyCrds(seen.server, due, false));
  }
  return [record];
}
