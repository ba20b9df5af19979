import { type ClusterView, memberOf } from "../survey/cluster-view";
import type { HostReport } from "../survey/report";

/** A declared node whose host answered. */
interface Answered {
  name: string;
  report: HostReport;
}

export const hasMoved = (report: HostReport): boolean =>
  report.joinedAddress !== "" && report.joinedAddress !== report.address;

/** While no API works, etcd's size is taken from the servers that its members were last told of. */
export const lastKnownSize = (members: Answered[]): number =>
  Math.max(members.length, ...members.map(({ report }) => report.orders.SERVERS?.split(" ").length ?? 0));

/** Whether starting every one of these holders of etcd data would still not make a quorum. */
export function quorumIsLost(members: Answered[]): boolean {
  if (members.some(({ report }) => report.serving)) return false;
  return members.filter(({ report }) => !hasMoved(report)).length <= lastKnownSize(members) / 2;
}

/** The cluster remembers this node, but its host has lost all that made it so. */
export function wasErased({ name, report }: Answered, cluster: ClusterView): boolean {
  if (report.running) return false;
  if (memberOf(cluster, name, report.address)) return ["none", "agent"].includes(report.data);
  return report.data === "none" && cluster.nodes.some((node) => node.name === name);
}

/** The host holds etcd data, but etcd has gone on without it. */
export const wasLeftBehind = ({ name, report }: Answered, cluster: ClusterView): boolean =>
  report.data === "etcd" && !report.serving && !memberOf(cluster, name, report.address);
