import { Failure } from "../base/findings";
import { progress, reportFailure } from "../base/progress";
import { describe } from "../model/describe";
import { backupCordonAnnotation, cordonAnnotation, cordonPatch } from "../model/labels";
import type { Target } from "../remote/target";
import { tryAgainOnFailure } from "./patience";
import { type Api, kubectl, patchNode, workingServer } from "./servers";

/** After this failure the node is unfit for pods, so it keeps its cordon until a later run finds it healthy. */
export class LeftDrained extends Failure {}

const setCordon = (server: Target, name: string, cordoned: boolean): Promise<void> =>
  tryAgainOnFailure(() => patchNode(server, name, cordonPatch(cordoned)));

/** Evicts a node's pods, as far as their disruption budgets allow. A node that is not Ready has none to lose. */
export async function drain(api: Api, target: Target, seconds: number): Promise<void> {
  const { server, cluster } = api;
  const node = cluster.nodes.find(({ name }) => name === target.name);
  if (!node?.ready) return;

  progress(`draining ${target.name}`);
  // A node that its owner cordoned stays so afterwards.
  if (!node.unschedulable || node.annotations[backupCordonAnnotation])
    await setCordon(server, node.name, true);
  const flags = [
    "--ignore-daemonsets",
    "--delete-emptydir-data",
    "--force",
    "--skip-wait-for-delete-timeout=15",
  ];
  try {
    const command = ["drain", node.name, ...flags, `--timeout=${seconds}s`];
    await tryAgainOnFailure(() => kubectl(server, command, seconds), { seconds });
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    // The failed drain is the error to tell. If this fails too, the next run takes the cordon off.
    await uncordon([server], target).catch(reportFailure);
    throw new Failure(
      [
        `${describe(target)} could not be drained within timeouts.drainSeconds (${seconds}), and stays as it is.`,
        ...[...new Set(error.message.split("\n"))].slice(-6),
        "Move those pods, or relax their disruption budget with kubectl, and run `pulumi up` again.",
        "An edit to `manifests` or `charts` would come too late, since workloads are deployed after the nodes.",
        "To delete the pods in spite of their budget, first run:",
        `  kubectl drain ${node.name} --disable-eviction ${flags.join(" ")}`,
        `If the node stays in the cluster, run \`kubectl uncordon ${node.name}\` after \`pulumi up\`.`,
      ].join("\n"),
    );
  }
}

export async function uncordon(servers: Target[], target: Target): Promise<void> {
  const { server, cluster } = await workingServer(servers);
  const node = cluster.nodes.find(({ name }) => name === target.name);
  if (node?.annotations[cordonAnnotation]) await setCordon(server, node.name, false);
}
