import { isIP } from "node:net";
import type { Problem } from "../base/findings";
import { isServer, runsDistribution } from "../config/roles";
import type { NodeSpec, Spec } from "../config/schema";
import { changeRestarts, changesVersion } from "./applied";
import type { Bundle } from "./bundle";
import { type ClusterView, clusterView } from "./cluster-view";
import { patchingAnnotation } from "./labels";
import type { HostReport, Survey } from "./report";

/**
 * - ours: this stack has activated it, or is taking it over
 * - blank: it holds no cluster
 * - leftover: it missed the destroy of a stack that other hosts saw go
 * - foreign: it holds some other cluster
 */
export type Standing = "ours" | "blank" | "leftover" | "foreign";

/** A declared node whose host answered. */
export interface ReachableNode extends NodeSpec {
  report: HostReport;
  standing: Standing;
  /** It is ours only because `adopt` takes it over. */
  adopted: boolean;
  bundle: Bundle;
}

/** As much of that as is known without the config, from the stack's saved state. */
export type SurveyedNode = Pick<ReachableNode, "name" | "host" | "role" | "report" | "standing" | "vm">;

/** A declared node whose host did not answer. */
export interface UnreachableNode extends NodeSpec {
  problem: Problem;
  /** It is silent but belongs to the cluster, so the run goes on without it. */
  offline: boolean;
}

/** The spec and the survey side by side: all that the plan's decisions are made from. */
export interface Situation {
  spec: Spec;
  reachable: ReachableNode[];
  unreachable: UnreachableNode[];
  /** Missing while no server's API works. */
  cluster?: ClusterView;
}

function standingOf(report: HostReport, owner: string, destroyed: string[] = []): Standing {
  if (!report.inUse) return "blank";
  if (report.owner === owner) return "ours";
  return destroyed.includes(report.owner) ? "leftover" : "foreign";
}

/**
 * Until a node has recorded its cluster's id, it gives the hash of the certificate authority instead. The two differ
 * once the authority has been replaced. The id is then that of the other nodes that have the same authority.
 */
export function clusterIdOf({ clusterId, caDigest }: HostReport, all: HostReport[]): string {
  if (!caDigest || clusterId !== caDigest) return clusterId;
  return (
    all.find((other) => other.caDigest === caDigest && other.clusterId !== caDigest)?.clusterId ?? clusterId
  );
}

/** `adopting` is the id of the cluster that is being taken over. */
export function assess(
  spec: Spec,
  survey: Survey,
  owner: string,
  bundleOf: (node: NodeSpec) => Bundle,
  adopting?: string,
): Situation {
  const reports = [...survey.values()].flatMap(({ report }) => report ?? []);
  const destroyed = reports.flatMap((report) => report.destroyed);
  const reachable = spec.nodes.flatMap((node): ReachableNode[] => {
    const given = survey.get(node.name)?.report;
    if (!given) return [];
    const report = { ...given, clusterId: clusterIdOf(given, reports) };
    const standing = standingOf(report, owner, destroyed);
    const adopted = standing === "foreign" && report.clusterId === adopting;
    return [{ ...node, report, standing: adopted ? "ours" : standing, adopted, bundle: bundleOf(node) }];
  });
  const cluster = clusterView(reachable.filter(hasJoined).map((node) => node.report));
  const belongs = (node: NodeSpec) => {
    // A host outside the cluster, such as a load balancer, has no Node. The run goes on without it if another host of
    // its role is at work.
    if (!runsDistribution(node))
      return reachable.some((other) => other.role === node.role && hasJoined(other));
    if (!cluster) return reachable.some(holdsEtcdData);
    return [...cluster.nodes, ...cluster.members].some(({ name }) => name === node.name);
  };
  const unreachable = spec.nodes.flatMap((node): UnreachableNode[] => {
    const { problem, silent } = survey.get(node.name) ?? {};
    return problem ? [{ ...node, problem, offline: silent === true && belongs(node) }] : [];
  });
  return { spec, reachable, unreachable, cluster };
}

/** It holds this cluster's etcd data. */
export const holdsEtcdData = (node: SurveyedNode): boolean =>
  node.standing === "ours" && node.report.data === "etcd";

/** It is part of this cluster's control plane. */
export const isInControlPlane = (node: SurveyedNode): boolean =>
  node.standing === "ours" && ["etcd", "server"].includes(node.report.data);

export const isHealthy = (node: SurveyedNode): boolean => isInControlPlane(node) && node.report.serving;

/** It has been part of this cluster. A host that first boot only prepared has not. */
export const hasJoined = (node: SurveyedNode): boolean =>
  node.standing === "ours" && node.report.data !== "none";

export const serversOf = ({ reachable }: Situation): ReachableNode[] => reachable.filter(isServer);

export const willUpgrade = (node: ReachableNode, spec: Spec): boolean =>
  hasJoined(node) && changesVersion(node, spec);

/** This includes a node that an earlier run activated, and that has yet to join. */
export const willReboot = (node: SurveyedNode): boolean => node.standing === "ours" && node.report.rebootDue;

export const willPatch = (node: ReachableNode): boolean => node.standing === "ours" && node.report.patchDue;

/** Only the host can tell whether its patch takes a reboot, so the cluster must be able to afford one. */
export const mayReboot = (node: ReachableNode): boolean => willReboot(node) || willPatch(node);

/** A run has begun to patch the node, and has not seen it healthy since. */
export const isMidPatch = ({ name }: NodeSpec, { cluster }: Situation): boolean =>
  cluster?.nodes.some((node) => node.name === name && node.annotations[patchingAnnotation]) ?? false;

/**
 * Whether activation will restart the node's service, as far as the survey can tell. A user's step may write other
 * flags, so the node decides again.
 */
export function willRestart(node: ReachableNode, spec: Spec): boolean {
  const { standing, report } = node;
  const moves = (report.runtimeSettings.ORDERED_ADDRESS ?? report.address) !== report.address;
  return (
    standing === "ours" &&
    (changeRestarts(node) ||
      (moves && runsDistribution(node)) ||
      willUpgrade(node, spec) ||
      willReboot(node) ||
      report.renewalDue)
  );
}

/**
 * The nodes' addresses, with spaces between. A silent node gets the address that the cluster knows, or else the
 * declared one.
 */
export function addressesOf(nodes: NodeSpec[], { reachable, cluster }: Situation): string {
  const known = [
    ...reachable.map(({ name, report }) => ({ name, address: report.address })),
    ...(cluster?.nodes ?? []),
    ...(cluster?.members ?? []),
  ];
  return nodes
    .map((node) => known.find(({ name }) => name === node.name)?.address ?? node.address ?? node.host)
    .filter((address) => isIP(address))
    .join(" ");
}
