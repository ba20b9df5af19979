import type { local } from "@pulumi/command";
import * as pulumi from "@pulumi/pulumi";
import { lookForRemoved, removedIn } from "../operator/returned";
import { parseRoster } from "../operator/roster";
import { isToBeRetired, reportSighting } from "../plan/returned";
import { valueOf } from "./arguments";
import type { Context } from "./context";
import { keepRecord } from "./record";
import { report } from "./report";

export interface Returns {
  /** The removed nodes that this run has to retire again. */
  names: string[];
  /** When a run last found such a node. It is an input of `retire`, which thus runs although the config is the same. */
  time?: string;
  resources: pulumi.Resource[];
}

/** Looks for the hosts that were removed without being uninstalled. A stack that has removed no node gets nothing. */
export async function lookForReturns(context: Context, enrolment: local.Command): Promise<Returns> {
  const { name, parent, spec, situation } = context;
  const json = await valueOf(enrolment.stdout);
  const roster = json ? parseRoster(json) : undefined;
  if (!roster || removedIn(roster).length === 0) return { names: [], resources: [] };

  // A preview has the roster of the last run, which does not know that an entry has been put back.
  const isUnlisted = (node: { name: string }) => !spec.nodes.some((each) => each.name === node.name);
  const unlisted = {
    ...roster,
    departed: roster.departed.filter(isUnlisted),
    watched: roster.watched?.filter(isUnlisted),
  };
  const records = situation?.reachable.flatMap((node) => node.report.removals) ?? [];
  const found = situation ? await lookForRemoved(unlisted, records, situation.cluster) : [];
  await report(found.flatMap(reportSighting), parent);

  const names = found.filter(isToBeRetired).map((host) => host.name);
  const now = pulumi.output(names.length > 0 ? new Date().toISOString() : "");
  const { resource, value } = await keepRecord(`${name}-returned`, parent, now, {
    overwrite: names.length > 0 && !pulumi.runtime.isDryRun(),
  });
  return { names, time: value || undefined, resources: [resource] };
}
