// Members of etcd that both run, and yet do not reach each other.
import type { ClusterView } from "../model/cluster-view";

/** The names of the two members. */
export type Partition = [string, string];

/** The cluster as one server sees it. */
export interface Viewpoint {
  name: string;
  cluster: ClusterView;
}

/** A member that is silent to one member, and that another server hears, is not down but cut off from the first. */
export function partitionsIn(views: Viewpoint[]): Partition[] {
  const isHeard = (name: string) =>
    views.some(({ cluster }) => cluster.members.some((member) => member.name === name && !member.silent));
  const pairs = views
    .filter(({ name, cluster }) => cluster.members.some((member) => member.name === name))
    .flatMap(({ name, cluster }) =>
      cluster.members
        .filter((member) => member.name && member.name !== name && member.silent && isHeard(member.name))
        .map((member) => [name, member.name].sort() as Partition),
    );
  return [...new Map(pairs.map((pair) => [pair.join(), pair])).values()];
}

/** Whether a member reaches enough of the `running` ones for a majority of an etcd that has `size` members. */
export function reachesMajority(
  member: string,
  running: string[],
  size: number,
  partitions: Partition[],
): boolean {
  const isLinked = (other: string) =>
    other === member || !partitions.some((pair) => pair.includes(member) && pair.includes(other));
  return running.filter(isLinked).length > size / 2;
}

/** One of the `others` must be able to lead. The member must also see that they work, since it checks before it stops. */
export function canBeSpared(
  member: string,
  others: string[],
  size: number,
  partitions: Partition[],
): boolean {
  const seesMajority = (name: string) => reachesMajority(name, others, size, partitions);
  return size < 3 || (seesMajority(member) && others.some(seesMajority));
}

export const describePartitions = (partitions: Partition[]): string =>
  partitions.map(([a, b]) => `${a} and ${b} do not reach each other`).join(", and ");

export const mendPartition =
  "Let the servers reach each other on ports 6443, 2379 and 2380, and under RKE2 on 9345: see their firewalls, and the switch.";
