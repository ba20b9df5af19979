import type { local } from "@pulumi/command";
import type * as pulumi from "@pulumi/pulumi";
import { randomUUID } from "node:crypto";
import { refuseIfAny } from "../base/findings";
import { restoreSource } from "../config/restore";
import { declaredMembers, isServer } from "../config/roles";
import type { Founded } from "../operator/found";
import { target } from "../operator/requests";
import { checkAgentsBeforeFounding } from "../plan/check-changes";
import { checkRestoreIntoNewStack, checkStillThere } from "../plan/founding";
import { distributionOf } from "../software";
import { valueOf } from "./arguments";
import { type Context, peerTargets, staged } from "./context";
import { allInputs, operation } from "./operation";
import { onceMade } from "./unknown";

export interface Founding {
  resource: pulumi.Resource;
  clusterId: pulumi.Output<string>;
  /** The stack began with a restore, or is about to. */
  restored: boolean;
  /** The founder's name, if this run has founded the cluster on blank hosts and has not waited for it to be Ready. */
  underWay?: string;
}

/** The one resource that may found. Its inputs never change, so it runs once in the life of a stack. */
export async function found(
  context: Context,
  roster: local.Command,
  after: pulumi.Resource[],
): Promise<Founding> {
  const { spec, plan, situation } = context;
  // Where etcd has hosts of its own, a backup is still read by a server.
  const readers = spec.restore.backup ? spec.nodes.filter(isServer) : [];
  const servers = [...new Set([...declaredMembers(spec.nodes), ...readers])].map((node) =>
    staged(context, node),
  );
  // Only a preview can tell beforehand that the stack is new. An update learns it when the operation runs.
  const refusals = situation
    ? [
        ...checkRestoreIntoNewStack(spec, plan.clusterId, "agent" in distributionOf(spec).tokenPaths),
        ...checkAgentsBeforeFounding(situation),
      ]
    : [];
  const run = randomUUID();
  const untilVoter = plan.isNew && distributionOf(spec).signalsVote;
  const resource = operation(context, {
    verb: "found",
    job: roster.stdout.apply((roster) => ({ servers, restore: spec.restore, roster, refusals, untilVoter })),
    shown: { leader: plan.leader.name, run },
    after,
    keep: allInputs,
  });

  const result = onceMade(resource.stdout).apply((json): Founded => JSON.parse(json));
  const founded = await valueOf(result);
  if (plan.surveyed && founded && founded.run !== run) {
    refuseIfAny(checkStillThere(spec, plan.clusterId, founded.authority));
  } else if (!founded) {
    refuseIfAny(refusals);
  }
  const restored = Boolean(founded ? founded.restored : restoreSource(spec.restore));
  return {
    resource,
    clusterId: result.authority,
    restored,
    underWay: founded?.run === run ? founded.underWay : undefined,
  };
}

/** Like `found`, this runs once. In any later run, a blank server joins at its own activation. */
export function admit(context: Context, founded: Founding, after: pulumi.Resource[]): pulumi.Resource[] {
  const { spec, plan, bundleOf } = context;
  if (!distributionOf(spec).signalsVote) return after;
  const servers = (founded.underWay ? plan.waves.flat() : [])
    .filter((node) => isServer(node) && plan.runtimeSettings[node.name])
    .toSorted((a, b) => Number(b.name === founded.underWay) - Number(a.name === founded.underWay))
    .map((node) => ({ target: target(context, node), digest: bundleOf(node).digest }));
  const job = founded.clusterId.apply((clusterId) => ({ servers, peers: peerTargets(context), clusterId }));
  return [operation(context, { verb: "admit", job, after, keep: ["stdin"] })];
}
