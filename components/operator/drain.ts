import { Failure } from "../findings";
import { cordonMark, cordonPatch } from "../plan/labels";
import { describe, type Target } from "../ssh/target";
import { progress } from "./progress";
import { type Api, kubectl, patchNode, workingServer } from "./servers";

/** Evicts a node's pods, as far as their disruption budgets allow. A node that is not Ready has none to lose. */
export async function drain(api: Api, target: Target, seconds: number): Promise<void> {
  const { server, cluster } = api;
  const node = cluster.nodes.find(({ name }) => name === target.name);
  if (!node?.ready) return;

  progress(`draining ${target.name}`);
  // A node that its owner cordoned stays so afterwards.
  if (!node.unschedulable) await patchNode(server, node.name, cordonPatch(true));
  const flags = [
    "--ignore-daemonsets",
    "--delete-emptydir-data",
    "--force",
    "--skip-wait-for-delete-timeout=15",
  ];
  try {
    await kubectl(server, "drain", node.name, ...flags, `--timeout=${seconds}s`);
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    await uncordon([server], target);
    throw new Failure(
      [
        `${describe(target)} could not be drained within timeouts.drainSeconds (${seconds}), and stays as it is.`,
        ...[...new Set(error.message.split("\n"))].slice(-6),
        "Move those pods, or relax their disruption budget, and run `pulumi up` again.",
      ].join("\n"),
    );
  }
}

export async function uncordon(servers: Target[], target: Target): Promise<void> {
  const { server, cluster } = await workingServer(servers);
  const node = cluster.nodes.find(({ name }) => name === target.name);
  if (node?.annotations[cordonMark]) await patchNode(server, node.name, cordonPatch(false));
}
