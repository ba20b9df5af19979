import type { local } from "@pulumi/command";
import * as pulumi from "@pulumi/pulumi";
import { hasJoined } from "../model/situation";
import type { Jobs, Removed } from "../operator/jobs";
import { isListedAgain, lookForRemoved, removedIn } from "../operator/returned";
import { parseRoster } from "../operator/roster";
import { isToBeRetired, reportSighting, type Sighting } from "../plan/returned";
import { valueOf } from "./arguments";
import type { Context } from "./context";
import { keepRecord } from "./record";
import { report } from "./report";

export interface Returns {
  /** The removed nodes that this run has to retire again. */
  sightings: Sighting[];
  /** When a run last found such nodes, and which. It is an input of `retire`, which thus runs although the config is the same. */
  last?: NonNullable<Jobs["retire"]>["returned"];
  resources: pulumi.Resource[];
}

/** Looks for the hosts that were removed without being uninstalled. A stack that has removed no node gets nothing. */
export async function lookForReturns(context: Context, enrolment: local.Command): Promise<Returns> {
  const { name, parent, spec, situation } = context;
  const json = await valueOf(enrolment.stdout);
  const roster = json ? parseRoster(json) : undefined;
  if (!roster || removedIn(roster).length === 0) return { sightings: [], resources: [] };

  // A preview has the roster of the last run, which does not know that an entry has been put back. And a host keeps its
  // place until its successor has joined.
  const awaitsSuccessor = ({ name, superseded }: Removed) =>
    superseded && situation?.reachable.some((node) => node.name === name && !hasJoined(node));
  const targets = removedIn(roster).filter((old) => !isListedAgain(old, spec.nodes) && !awaitsSuccessor(old));
  const records = situation?.reachable.flatMap((node) => node.report.removals) ?? [];
  const found = situation
    ? await lookForRemoved({ roster, records, cluster: situation.cluster }, targets)
    : [];
  await report(found.flatMap(reportSighting), parent);

  const sightings = found.filter(isToBeRetired);
  const now = { time: new Date().toISOString(), ids: sightings.map(({ id }) => id) };
  const { resource, value } = await keepRecord(`${name}-returned`, parent, pulumi.output(now), {
    overwrite: sightings.length > 0 && !pulumi.runtime.isDryRun(),
  });
  return { sightings, last: value, resources: [resource] };
}
