import { type Finding, refusal, warning } from "../base/findings";
import { restoreSource } from "../config/restore";
import { isOffNetwork } from "../features/vip/checks";
import { memberOf } from "../model/cluster-view";
import { describe } from "../model/describe";
import {
  hasJoined,
  holdsEtcdData,
  isInControlPlane,
  type ReachableNode,
  type Situation,
  type SurveyedNode,
} from "../model/situation";
import { checkFixedValues, checkKind, rejoin } from "./check-fixed";
import { hasMoved } from "./recovery";

function checkIdentity(node: ReachableNode, situation: Situation): Finding[] {
  const { spec } = situation;
  const { report } = node;
  if (report.name !== node.name && spec.nodes.some(({ name }) => name === report.name)) {
    return [
      refusal({
        code: "addresses-swapped",
        node: node.name,
        cause: `${describe(node)} answers as node ${report.name}, so the hosts have changed their addresses.`,
        remedy: `Set nodes.${report.name}.host to ${node.host}, or give each host its address back.`,
      }),
    ];
  }
  if (report.name && report.name !== node.name) {
    return [
      refusal({
        code: "node-renamed",
        node: node.name,
        cause: `${describe(node)} is this cluster's node ${report.name}, and a node cannot be renamed.`,
        remedy: `Call it ${report.name} again. To rename it, ${rejoin(node.name)}`,
      }),
    ];
  }
  const { VIP = "" } = report.settings;
  return checkFixedValues(node, spec, isOffNetwork(VIP, situation));
}

export function reportDrift(node: SurveyedNode): Finding[] {
  const { drift } = node.report;
  if (!hasJoined(node) || drift.length === 0) return [];
  return [
    warning({
      code: "drift",
      node: node.name,
      cause: `${describe(node)}: ${drift.join("; ")}.`,
      remedy: "`pulumi up` mends that.",
    }),
  ];
}

export function reportApiProblem(node: SurveyedNode): Finding[] {
  const { apiProblem } = node.report;
  if (!hasJoined(node) || !apiProblem) return [];
  return [
    warning({
      code: "api-problem",
      node: node.name,
      cause: `${describe(node)} runs, but does not answer as it should: ${apiProblem}`,
    }),
  ];
}

/** A destroy that broke off leaves such an agent, if the servers were uninstalled and have since founded anew. */
export function checkSameCluster(
  node: SurveyedNode,
  { reachable }: { reachable: SurveyedNode[] },
): Finding[] {
  const { data, clusterId } = node.report;
  const members = reachable.filter(holdsEtcdData);
  if (node.standing !== "ours" || data !== "agent" || !clusterId || members.length === 0) return [];
  if (members.some(({ report }) => report.clusterId === clusterId)) return [];
  return [ofEarlierCluster(node)];
}

const ofEarlierCluster = (node: SurveyedNode): Finding =>
  refusal({
    code: "agent-of-earlier-cluster",
    node: node.name,
    cause: `${describe(node)} is an agent of an earlier cluster of this stack.`,
    remedy: "Run the uninstall script in that host's /usr/local/bin, and `pulumi up` again.",
  });

/** The same, for a run that is about to found a cluster on blank servers. */
export function checkAgentsBeforeFounding({ spec, reachable }: Situation): Finding[] {
  const joined = reachable.filter(hasJoined);
  if (
    restoreSource(spec.restore) ||
    joined.some(({ report }) => ["etcd", "sqlite", "server"].includes(report.data))
  )
    return [];
  return joined.filter(({ report }) => report.data === "agent" && report.clusterId).map(ofEarlierCluster);
}

/** A name that a living node holds cannot go to another host. */
function checkNameIsFree(node: ReachableNode, { cluster }: Situation): Finding[] {
  if (!cluster) return [];
  const member = memberOf(cluster, node.name);
  const registered = cluster.nodes.find(({ name }) => name === node.name);
  const holder = registered ?? member;
  if (!holder) return [];
  // A node has one VM, so a blank one means that the earlier one is gone, although its Node may stay Ready for a while.
  const alive = !node.vm && registered?.ready !== false && !member?.silent;
  if (!alive || holder.address === node.report.address) {
    return [
      warning({
        code: "rejoins-blank",
        node: node.name,
        cause: `${describe(node)} is blank. The cluster will forget the earlier ${node.name}, and the host then joins anew.`,
      }),
    ];
  }
  return [
    refusal({
      code: "name-in-use",
      node: node.name,
      cause: `${describe(node)} is a new host, but node ${node.name} is alive at ${holder.address}.`,
      remedy:
        "Put its host back. To move to the new host, add that under another name, and delete the old entry.",
    }),
  ];
}

/** Edits that a living cluster cannot follow. */
export function checkChanges(situation: Situation): Finding[] {
  // A server with a new address does not work, and its line of the plan says why.
  const unmoved = situation.reachable.filter((node) => !(isInControlPlane(node) && hasMoved(node.report)));
  return [
    ...situation.reachable.flatMap((node) => {
      const misfits = node.standing === "ours" ? checkKind(node, situation.spec) : [];
      return misfits.length > 0
        ? misfits
        : (hasJoined(node) ? checkIdentity : checkNameIsFree)(node, situation);
    }),
    ...situation.reachable.flatMap((node) => checkSameCluster(node, situation)),
    ...unmoved.flatMap(reportDrift),
    ...unmoved.flatMap(reportApiProblem),
  ];
}
