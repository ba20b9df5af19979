import type { local } from "@pulumi/command";
import * as pulumi from "@pulumi/pulumi";
import { listed } from "../base/lists";
import { target } from "../operator/requests";
import { removedIn } from "../operator/returned";
import { parseRoster } from "../operator/roster";
import { deletedData } from "../plan/changes";
import { hasLabelWork } from "../plan/quiet";
import { valueOf } from "./arguments";
import { type Context, hostsWith, runtimeDigest, serverTargets, staged } from "./context";
import type { Founding } from "./founding";
import type { Stages } from "./nodes";
import { allInputs, operation, shownAs } from "./operation";
import type { Returns } from "./returned";

const saying = (verb: string, names: string[]): string | undefined =>
  names.length > 0 ? `${verb} ${listed(names)}` : undefined;

/** The first resource to be made and the last to go: its delete is the destroy. No node has a delete. */
export function enrol(context: Context): local.Command {
  const { nodes, uninstall, adopt } = context.spec;
  return operation(context, {
    verb: "enrol",
    undo: "destroy",
    job: { targets: nodes.map((node) => target(context, node)), uninstall },
    shown: {
      ...Object.fromEntries(nodes.map((node) => [`node/${node.name}`, `${node.role} at ${node.host}`])),
      ...(adopt && { adopt: "true" as const }),
    },
    after: context.records,
    // A preview thus gets the saved roster, and with it the nodes that are no longer listed.
    preview: { hides: allInputs },
    secretResult: true,
  });
}

const hasRemoved = (roster?: string): boolean => Boolean(roster && removedIn(parseRoster(roster)).length > 0);

/**
 * `recover` and `label` keep their saved inputs in a run that has no work for them, and so do not run. New inputs that
 * said as much would make a diff in the run after each one that had work.
 */
const keptIf = (idle: boolean): string[] => (idle ? allInputs : []);

export async function recover(
  context: Context,
  roster: local.Command,
  founded: Founding,
  after: pulumi.Resource[],
): Promise<pulumi.Resource> {
  const { nodes, restore, timeouts } = context.spec;
  const idle =
    (context.plan.quiet || founded.underWay !== undefined) && !hasRemoved(await valueOf(roster.stdout));
  return operation(context, {
    verb: "recover",
    job: pulumi.all([roster.stdout, founded.clusterId]).apply(([roster, clusterId]) => ({
      nodes: idle ? [] : nodes.map((node) => staged(context, node)),
      roster,
      restore,
      clusterId,
      readySeconds: timeouts.readySeconds,
    })),
    shown: { orders: runtimeDigest(context, nodes) },
    after,
    keep: keptIf(idle),
    preview: { hides: allInputs },
  });
}

export function label(context: Context, stages: Stages, after: pulumi.Resource[]): pulumi.Resource {
  const { plan, situation } = context;
  const idle = plan.quiet && situation !== undefined && !hasLabelWork(situation, plan.hosts);
  const wanted = context.spec.nodes.map(({ name, labels, taints }) => [name, { labels, taints }]);
  return operation(context, {
    verb: "label",
    job: { servers: serverTargets(context) },
    shown: {
      nodes: JSON.stringify(Object.fromEntries(wanted)),
      orders: runtimeDigest(context, context.spec.nodes),
      // It follows every activation, since one that was killed may have left its node cordoned.
      staged: pulumi
        .all([...stages.values()].map(({ stdout }) => stdout))
        .apply((times) => times.sort().at(-1) ?? ""),
      // The saved inputs may be older than the Nodes' labels, if a run was killed.
      asked: new Date().toISOString(),
    },
    after,
    keep: [...keptIf(idle), ...(hostsWith(context, "label").length > 0 ? [] : shownAs("asked"))],
    preview: {
      hides: [
        "stdin",
        ...shownAs("orders", "staged", "asked"),
        ...(hostsWith(context, "unknown").length > 0 ? [] : shownAs("nodes")),
      ],
      does: saying("labels", hostsWith(context, "label")),
    },
  });
}

export function retire(
  context: Context,
  roster: local.Command,
  after: pulumi.Resource,
  returns: Returns,
): pulumi.Resource {
  const { uninstall, timeouts } = context.spec;
  const deletes = deletedData(context.spec);
  const job = {
    servers: serverTargets(context),
    uninstall,
    drainSeconds: timeouts.drainSeconds,
    returned: returns.last,
  };
  return operation(context, {
    verb: "retire",
    job: roster.stdout.apply((roster) => (hasRemoved(roster) ? { ...job, roster } : null)),
    // A preview would otherwise show nothing for a change that decides whether data is deleted.
    shown: deletes.length > 0 ? { deletes: listed(deletes) } : undefined,
    after: [after, ...returns.resources],
    preview: { hides: ["stdin"], does: saying("removes", hostsWith(context, "remove")) },
  });
}
