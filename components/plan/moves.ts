// How etcd follows members that have new addresses. The plan asks this, and the operator asks it again.
import { type ClusterView, memberOf } from "../model/cluster-view";
import { type Answered, hasMoved, lastKnownSize } from "./recovery";

/**
 * - rejoin: the members that are in place have a quorum. Each of the others leaves etcd, and joins again.
 * - reset: they have none, but every member has answered. etcd is reset to the newest data, and the others join again.
 * - stuck: they have none, and a member is missing, which may hold newer data or still run.
 */
export type Way = "rejoin" | "reset" | "stuck";

export interface Move<Node extends Answered> {
  way: Way;
  /** The members that cannot go on with the data that they hold. */
  displaced: Node[];
  inPlace: Node[];
}

/** etcd knows it by another address, or an earlier run chose another member's data over its own. */
export function isDisplaced({ name, report }: Answered, cluster?: ClusterView): boolean {
  if (report.data !== "etcd") return false;
  const member = cluster && memberOf(cluster, name);
  // A member that answers at another address than its node's has not moved: its flags give etcd that address.
  const moved = member
    ? member.address !== report.address && (member.silent || hasMoved(report))
    : hasMoved(report);
  return moved || report.superseded;
}

function wayByView(members: Answered[], displaced: Answered[], cluster: ClusterView): Way {
  const voters = cluster.members.filter(({ voter }) => voter);
  const among = (nodes: Answered[]) => voters.filter(({ name }) => nodes.some((node) => node.name === name));
  if (among(displaced).length < voters.length / 2) return "rejoin";
  return among(members).length === voters.length ? "reset" : "stuck";
}

function wayByCount(members: Answered[], displaced: Answered[], inPlace: Answered[]): Way {
  const size = lastKnownSize(members);
  if (inPlace.length > size / 2 || inPlace.some(({ report }) => report.serving || report.hasQuorum))
    return "rejoin";
  if (members.length === size) return "reset";
  // An earlier run may have reset etcd and set some members' data aside. The member that it chose then needs only a start.
  return inPlace.length > 0 && displaced.every(({ report }) => report.superseded) ? "rejoin" : "stuck";
}

/** `members` are the listed hosts that answered with etcd's data. Undefined if all of them are in place. */
export function moveAmong<Node extends Answered>(
  members: Node[],
  cluster?: ClusterView,
): Move<Node> | undefined {
  const displaced = members.filter((node) => isDisplaced(node, cluster));
  if (displaced.length === 0) return undefined;
  const inPlace = members.filter((node) => !displaced.includes(node));
  const way = cluster ? wayByView(members, displaced, cluster) : wayByCount(members, displaced, inPlace);
  return { way, displaced, inPlace };
}
