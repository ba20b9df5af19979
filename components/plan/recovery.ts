import { type Finding, refusal } from "../base/findings";
import { namesOf } from "../base/lists";
import { isDeclaredMember } from "../config/roles";
import type { NodeSpec } from "../config/schema";
import { type ClusterView, memberOf } from "../model/cluster-view";
import type { HostState } from "../model/report";

/** A declared node whose host answered. */
export interface Answered {
  name: string;
  report: HostState;
}

export const hasMoved = (report: HostState): boolean =>
  report.joinedAddress !== "" && report.joinedAddress !== report.address;

/** The addresses of etcd's members, as the host was last told. */
export const toldMembers = ({ runtimeSettings }: HostState): string[] =>
  (runtimeSettings.MEMBERS ?? runtimeSettings.SERVERS)?.split(" ") ?? [];

/**
 * Estimates etcd's size when no API answers. The list that was last sent to the members omits servers that are still
 * being removed, and the count that each member saved omits servers that were added later. This takes the larger.
 */
export function lastKnownSize(members: Answered[]): number {
  const told = members.map(({ report }) => toldMembers(report).length);
  const [leastSeen = 0] = members.map(({ report }) => report.joinedMembers).sort((a, b) => a - b);
  return Math.max(members.length, leastSeen, ...told);
}

/** Whether starting every one of these holders of etcd data would still not make a quorum. */
export function quorumIsLost(members: Answered[]): boolean {
  if (members.some(({ report }) => report.serving || report.hasQuorum)) return false;
  const inPlace = members.filter(({ report }) => !hasMoved(report) && !report.superseded);
  return inPlace.length <= lastKnownSize(members) / 2;
}

/** Refuses a reset of etcd while a listed member is silent. The plan asks this, and the operator asks it again. */
export function checkAllAnswered(
  nodes: Pick<NodeSpec, "name" | "role" | "host" | "address">[],
  answered: Answered[],
): Finding[] {
  // A server that is to become an agent is a member until it has been taken out.
  const told = answered.flatMap(({ report }) => toldMembers(report));
  const silent = nodes
    .filter((node) => isDeclaredMember(node, { nodes }) || told.includes(node.address ?? node.host))
    .filter((node) => !answered.some(({ name }) => name === node.name));
  if (silent.length === 0) return [];
  return [
    refusal({
      code: "silent-member",
      key: "restore.survivor",
      cause: `${namesOf(silent)} may come back with the old data, and go on as a second cluster.`,
      remedy:
        "If they are lost, delete their entries, and do not power them on again before re-imaging them.",
    }),
  ];
}

/** The cluster remembers this node, but its host has lost all that made it so. */
export function wasErased({ name, report }: Answered, cluster: ClusterView): boolean {
  const node = cluster.nodes.find((each) => each.name === name);
  // A host that booted from its card keeps trying to join, and is turned away for the node that it was.
  const turnedAway = report.data === "none" && node !== undefined && node.bootId !== report.bootId;
  if (report.running) return turnedAway;
  if (memberOf(cluster, name, report.address)) return ["none", "agent"].includes(report.data);
  return report.data === "none" && node !== undefined;
}

/** The host holds etcd data, but etcd has gone on without it. */
export const wasLeftBehind = ({ name, report }: Answered, cluster: ClusterView): boolean =>
  report.data === "etcd" && !report.serving && !memberOf(cluster, name, report.address);
