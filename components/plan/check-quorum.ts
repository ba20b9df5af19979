import { type Finding, refusal, warning } from "../base/findings";
import { listed, namesOf } from "../base/lists";
import { isServer, memberRole, isDeclaredMember } from "../config/roles";
import type { Spec } from "../config/schema";
import { type ClusterView, clusterView, type Member, memberOf } from "../model/cluster-view";
import {
  isHealthy,
  holdsEtcdData,
  mayReboot,
  type ReachableNode,
  type Situation,
  type SurveyedNode,
  willPatch,
  willRestart,
} from "../model/situation";
import { plannedMove } from "./check-moves";
import {
  canBeSpared,
  describePartitions,
  mendPartition,
  type Partition,
  partitionsIn,
  reachesMajority,
} from "./partitions";
import { lastKnownSize, quorumIsLost, toldMembers, wasErased, wasLeftBehind } from "./recovery";

type Named = Pick<ReachableNode, "name">;

const mayStop = (node: ReachableNode, spec: Spec): boolean => willRestart(node, spec) || willPatch(node);

const removeOthersByHand =
  "If this warning is still there after `pulumi up`, the stack has no record of that server. Delete its Node with kubectl.";

/** Stands for a member that only a count shows to be there. */
const unnamed = "a server that is no longer listed";

function nameLeavers(leaving: Named[]): string {
  const named = leaving.filter(({ name }) => name !== unnamed);
  const others = leaving.length - named.length;
  return namesOf(others > 1 ? [...named, { name: `${others} servers that are no longer listed` }] : leaving);
}

function isSplit(members: SurveyedNode[]): boolean {
  return members.some(({ report }) => {
    const view = clusterView([report]);
    const isDisowned = (other: SurveyedNode) => view && other.report.serving && !memberOf(view, other.name);
    return members.some((other) => other.report.clusterId !== report.clusterId || isDisowned(other));
  });
}

export function checkSplit(members: SurveyedNode[]): Finding[] {
  if (!isSplit(members)) return [];
  return [
    refusal({
      code: "split-cluster",
      cause: `The servers ${namesOf(members)} are not all in one cluster.`,
      remedy: "Run the uninstall script on those that are in the wrong one, and `pulumi up` again.",
    }),
  ];
}

/** The unlisted members that no listed server hears. They are evicted before anything else changes. */
function silentLeavers({ spec, reachable, cluster }: Situation): Member[] {
  const isListed = (name: string) => spec.nodes.some((node) => node.name === name);
  const isHeard = (name: string) => partitionsAmong(reachable).flat().includes(name);
  return cluster?.members.filter(({ name, silent }) => silent && !isListed(name) && !isHeard(name)) ?? [];
}

/** The voters that are left once the dead have been evicted. */
function livingVoters(situation: Situation, cluster: ClusterView): { name: string }[] {
  const dead = silentLeavers(situation);
  const erased = (name: string) =>
    situation.reachable.some((node) => node.name === name && wasErased(node, cluster));
  return cluster.members.filter((member) => member.voter && !erased(member.name) && !dead.includes(member));
}

/** Such a member may still be alive, beyond a partition. */
function checkSilentLeavers(situation: Situation): Finding[] {
  const leavers = silentLeavers(situation).filter(({ name }) => name);
  if (leavers.length === 0) return [];
  return [
    warning({
      code: "silent-members-leave",
      cause: `${namesOf(leavers)} is no longer listed and does not answer the servers. It will leave etcd.`,
      remedy: removeOthersByHand,
    }),
  ];
}

/**
 * Guesses etcd's voters, for when no API works. Servers that are no longer listed still vote. They are counted only
 * while a listed server is down, because only then can they decide whether etcd survives a restart.
 */
function presumedVoters(members: ReachableNode[], { spec, unreachable }: Situation): { name: string }[] {
  const told = members.flatMap(({ report }) => toldMembers(report));
  const down = unreachable.filter(
    (node) => isDeclaredMember(node, spec) || told.includes(node.address ?? node.host),
  );
  const known = [...members, ...down];
  const unlisted = down.length > 0 ? lastKnownSize(members) - known.length : 0;
  return [...known, ...Array.from({ length: unlisted }, () => ({ name: unnamed }))];
}

export const apiIsDownWhile = (nodes: Named[]): string =>
  `The API is down while ${listed(nodes.map(({ name }) => name))} ${nodes.length === 1 ? "restarts" : "restart"}.`;

/** Where etcd has hosts of its own, a server's restart costs no vote. */
function checkLoneServer({ spec, reachable }: Situation): Finding[] {
  const [only, other] = reachable.filter((node) => isServer(node) && isHealthy(node));
  if (!only && memberRole(spec.nodes) === "etcd" && reachable.some(isHealthy)) {
    return [
      warning({
        code: "no-working-server",
        cause: "No listed server works, so the API is down until one does.",
        remedy: "To avoid that, add the new servers in one run, and remove the old ones in the next.",
      }),
    ];
  }
  if (!only || other || isDeclaredMember(only, spec) || !mayStop(only, spec)) return [];
  return [
    warning({
      code: "api-outage",
      node: only.name,
      cause: apiIsDownWhile([only]),
    }),
  ];
}

export function partitionsAmong(reachable: SurveyedNode[]): Partition[] {
  const views = reachable.filter(holdsEtcdData).flatMap(({ name, report }) => {
    const cluster = clusterView([report]);
    return cluster ? { name, cluster } : [];
  });
  return partitionsIn(views);
}

export const reportPartitions = (partitions: Partition[]): Finding =>
  warning({
    code: "partition",
    cause: `The servers ${describePartitions(partitions)}.`,
    remedy: mendPartition,
  });

/** Servers restart while etcd has all its `voters`, and only then do those that are `leaving` go. */
function checkPartitions(
  { reachable, unreachable, cluster }: Situation,
  voters: Named[],
  restarting: Named[],
  leaving: Named[],
): Finding[] {
  const partitions = partitionsAmong(reachable);
  if (partitions.length === 0) return [];

  const runningWithout = (gone: Named[]) =>
    voters
      .map(({ name }) => name)
      .filter((name) => ![...gone, ...unreachable].some((node) => node.name === name));
  const needed = restarting.filter(
    (node) => !canBeSpared(node.name, runningWithout([node]), voters.length, partitions),
  );
  const staying = runningWithout(leaving);
  const isCutOff = (name: string) =>
    !reachesMajority(name, staying, voters.length - leaving.length, partitions);
  const whileCut = (change: string) => [
    refusal({
      code: "quorum-at-risk",
      cause: `This change ${change}, which etcd cannot afford while ${describePartitions(partitions)}.`,
      remedy: mendPartition,
    }),
  ];
  // The first server that works evicts the dead, and must itself see a majority of those that are left.
  const all = cluster?.members.filter(({ voter }) => voter) ?? [];
  const dead = all.filter((member) => !voters.includes(member));
  const evictor = reachable.find((node) => isServer(node) && isHealthy(node));
  if (
    evictor &&
    dead.length > 0 &&
    !reachesMajority(evictor.name, runningWithout([]), all.length - 1, partitions)
  )
    return whileCut(`takes ${namesOf(dead)} out of etcd`);
  if (needed.length > 0) return whileCut(`restarts ${namesOf(needed)}`);
  if (leaving.length > 0 && staying.some(isCutOff)) return whileCut(`takes ${namesOf(leaving)} out of etcd`);
  return [reportPartitions(partitions)];
}

const whileIdle = (change: string, idle: Named[]): Finding =>
  refusal({
    code: "stopped-server-leaves",
    cause: `This change ${change}, which etcd cannot afford while ${namesOf(idle)} is stopped.`,
    remedy: `Leave ${namesOf(idle)} a server for this run, which starts it, and change its role in the next.`,
  });

/** What it means for the cluster that etcd has this many members. */
function marginOf(members: number): string {
  if (members === 1) return "One member remains, so the cluster stops if it fails.";
  if (members === 2) return "Two members remain, so the cluster stops if either fails.";
  return `${members} members remain, of which ${Math.floor((members - 1) / 2)} may fail.`;
}

/** A host that a failed run left behind may owe a reboot, which it gets when etcd has only just begun. */
function checkFirstReboots({ spec, reachable }: Situation): Finding[] {
  const rebooting = reachable.filter((node) => isDeclaredMember(node, spec) && mayReboot(node));
  return rebooting.length > 0 ? [warning({ code: "api-outage", cause: apiIsDownWhile(rebooting) })] : [];
}

/** Whether the run leaves one cluster, which keeps its quorum all along. */
export function checkQuorum(situation: Situation): Finding[] {
  const { spec, reachable, unreachable, cluster } = situation;
  const members = reachable.filter(holdsEtcdData);
  if (members.length === 0) return checkFirstReboots(situation);
  const split = checkSplit(members);
  if (split.length > 0) return split;
  const stays = (node: Pick<ReachableNode, "role">) => isDeclaredMember(node, spec);
  // A host that etcd has gone on without must join anew, through a server that stays.
  const current = members.filter((node) => !cluster || !wasLeftBehind(node, cluster));
  if (!current.some(stays)) {
    return [
      refusal({
        code: "no-server-stays",
        key: "nodes",
        cause: `none of the cluster's servers (${namesOf(current.length > 0 ? current : members)}) would stay a server.`,
        remedy: "Add the new servers in one run, and change the role of the old ones in the next.",
      }),
    ];
  }

  // Members with new addresses leave etcd before anything else changes. If that is most of them, there is no quorum to keep.
  const { way = "rejoin", displaced = [] } = plannedMove(situation) ?? {};
  if (way !== "rejoin") return [];
  const voters = (cluster ? livingVoters(situation, cluster) : presumedVoters(members, situation)).filter(
    ({ name }) => !displaced.some((node) => node.name === name),
  );
  const votes = (node: { name: string }) => voters.some(({ name }) => name === node.name);
  const down = unreachable.filter(votes);
  const leaving = voters.filter(({ name }) => !spec.nodes.some((node) => node.name === name && stays(node)));
  // While an API works, no run starts a member that is to become an agent, and it leaves etcd last.
  const idle = cluster ? members.filter((node) => votes(node) && !stays(node) && !node.report.running) : [];
  const joining = reachable.filter((node) => stays(node) && !votes(node));
  // While no API works, members are first started as they were, and then restarted for the change.
  const willBeServing = (node: ReachableNode) =>
    !displaced.includes(node) && (cluster ? isHealthy(node) : node.report.applied);
  const restarting = members.filter((node) => stays(node) && willBeServing(node) && mayStop(node, spec));
  const whileDown = (change: string) =>
    refusal({
      code: "quorum-at-risk",
      cause: `This change ${change}, which etcd cannot afford while ${namesOf(down)} is down.`,
      remedy: "Bring that server back first, or delete its entry.",
    });

  const findings = [
    ...checkLoneServer(situation),
    ...checkSilentLeavers(situation),
    ...checkPartitions(situation, voters, restarting, leaving),
  ];
  if (!cluster && lastKnownSize(members) > voters.length + displaced.length) {
    findings.push(
      warning({
        code: "members-unknown",
        cause:
          "No API works, so etcd's members cannot be named. Any member that is no longer listed will leave etcd.",
      }),
    );
  }
  if (down.length > 0 && joining.length > 0) findings.push(whileDown(`adds ${namesOf(joining)} to etcd`));
  else if (idle.length > 0 && joining.length > 0)
    findings.push(whileIdle(`adds ${namesOf(joining)} to etcd`, idle));
  if (leaving.length > 0) {
    const remaining = voters.length + joining.length - leaving.length;
    const safe = remaining - down.length > remaining / 2;
    const notice = warning({
      code: "members-leave",
      cause: `${nameLeavers(leaving)} will leave etcd. ${marginOf(remaining)}`,
      remedy: removeOthersByHand,
    });
    findings.push(safe ? notice : whileDown(`takes ${nameLeavers(leaving)} out of etcd`));
  }
  // A reboot comes only once its node works. So does that of an agent that becomes the second server.
  const rebooting = [...members.filter(stays), ...(voters.length === 1 ? joining : [])].filter(mayReboot);
  const stopping = [...new Set([...restarting, ...rebooting])];
  // Those with new addresses are back before any other member restarts.
  const size = voters.length + displaced.filter(stays).length;
  // A survivor is rebooted while it is still the whole of etcd, and the first to join it while there are two members.
  const rebootsAlone = rebooting.some(
    (node) =>
      (node.name === spec.restore.survivor && quorumIsLost(members)) ||
      (voters.length === 1 && displaced.includes(node)),
  );
  if (stopping.length > 0 && (size < 3 || rebootsAlone)) {
    findings.push(
      warning({
        code: "api-outage",
        cause: apiIsDownWhile(stopping),
      }),
    );
  } else if (restarting.length > 0 && size - down.length - 1 <= size / 2) {
    findings.push(whileDown(`restarts ${namesOf(restarting)}`));
  } else if (restarting.length > 0 && size - down.length - idle.length - 1 <= size / 2) {
    findings.push(whileIdle(`restarts ${namesOf(restarting)}`, idle));
  }
  return findings;
}
