// What happens to the nodes that the config no longer lists. The survey does not visit them.
import { runsDistribution, runsPods } from "../config/roles";
import type { NodeSpec, Spec } from "../config/schema";
import { type Action, when } from "../model/actions";
import { type ClusterView, memberOf } from "../model/cluster-view";
import type { HostPlan } from "./actions";
import { type LastRun, removalTermsOf } from "./last-run";
import type { Sighting } from "./returned";

export type ListedNode = Pick<NodeSpec, "name" | "role" | "host" | "vm"> & { superseded?: true };

/** The stack's roster, as its state has it. */
export interface Listed {
  declared: ListedNode[];
  /** No longer declared, and perhaps not yet removed. */
  departed: ListedNode[];
  /** Removed by an earlier run, which could not uninstall them. */
  watched?: ListedNode[];
}

function wordsFor(node: ListedNode, cluster?: ClusterView): string {
  if (!runsDistribution(node)) return "uninstalled";
  const member = cluster && memberOf(cluster, node.name);
  const registered = cluster?.nodes.find(({ name }) => name === node.name);
  const from = runsPods(node) ? `the cluster${member ? " and its etcd" : ""}` : "etcd";
  if (cluster && !member && !registered) return "is not in the cluster; uninstalled if it answers";
  if (member?.silent || registered?.ready === false)
    return `is down; removed from ${from}, and uninstalled if it answers`;
  return `${runsPods(node) ? "drained, " : ""}removed from ${from} and uninstalled`;
}

function removalOf(node: ListedNode, { uninstall }: Spec, words: string): Action[] {
  if (node.vm) return [{ kind: "remove", words: `${words}; then its VM is purged, with all that is on it` }];
  return [
    { kind: "remove", words },
    ...when(
      runsPods(node),
      "remove",
      uninstall.deleteVolumes ? "its volumes are deleted" : "its volumes stay",
    ),
    ...when(
      uninstall.deleteSnapshots && ["server", "etcd"].includes(node.role),
      "remove",
      "its snapshots are deleted",
    ),
  ];
}

/** The nodes that were removed from the list earlier, and at whose hosts this run will look again. */
export function departedToVisit<Node extends ListedNode>(
  spec: Spec,
  departed: Node[],
  lastRun?: LastRun,
): Node[] {
  const isRepeated = lastRun?.removalTerms !== removalTermsOf(spec);
  return departed.filter(
    (node) =>
      !spec.nodes.some(({ name }) => name === node.name) &&
      // The VM of a node that was retired is purged in any case.
      ((isRepeated && !node.vm) || !lastRun?.retired.includes(node.name)),
  );
}

export interface Sighted {
  cluster?: ClusterView;
  /** The names of the departed nodes whose hosts answer, and still hold them. Missing if nobody asked. */
  stillInstalled?: string[];
  /** The removed nodes that have turned up again, and are to be retired. */
  returned?: Sighting[];
}

export function removals(
  spec: Spec,
  roster: Listed,
  lastRun: LastRun | undefined,
  sighted: Sighted,
): HostPlan[] {
  const { cluster, stillInstalled, returned = [] } = sighted;
  const isInCluster = ({ name }: ListedNode) =>
    [...(cluster?.nodes ?? []), ...(cluster?.members ?? [])].some((each) => each.name === name);
  const toVisit = departedToVisit(spec, roster.departed, lastRun);
  const wasRetired = (node: ListedNode) => !toVisit.includes(node) || lastRun?.retired.includes(node.name);
  const back = [...roster.departed, ...(roster.watched ?? [])].filter(
    (node) =>
      returned.some(({ name, superseded }) => name === node.name && !superseded) &&
      !node.superseded &&
      wasRetired(node),
  );
  const pending = toVisit.filter(
    (node) => !back.includes(node) && (isInCluster(node) || (stillInstalled?.includes(node.name) ?? true)),
  );
  const unlisted = roster.declared.filter((node) => !spec.nodes.some(({ name }) => name === node.name));
  function wordsOf(node: ListedNode): string {
    if (back.includes(node))
      return `came back after its removal; ${cluster && !isInCluster(node) ? "uninstalled" : wordsFor(node, cluster)}`;
    const wasRemoved = lastRun?.retired.includes(node.name) && !unlisted.includes(node) && !isInCluster(node);
    return wasRemoved
      ? "was removed earlier; uninstalled now, if its host still has the node"
      : wordsFor(node, cluster);
  }
  const rowOf = (node: ListedNode, words: string): HostPlan => ({
    name: node.name,
    role: node.role,
    actions: removalOf(node, spec, words),
  });
  return [
    ...[...pending, ...unlisted, ...back].map((node) => rowOf(node, wordsOf(node))),
    // Its line goes by its address, since a listed node has its name.
    ...returned
      .filter(({ superseded }) => superseded)
      .map(({ name, host }) =>
        rowOf({ name: host, host, role: "agent" }, `the earlier host of ${name} came back; uninstalled`),
      ),
  ];
}
