// What follows from the roles that run no pods.
import { type Finding, refusal, warning } from "../base/findings";
import { evenMembers } from "../config/checks";
import { limits } from "../config/limits";
import { isBalancer, isServer, runsPods } from "../config/roles";
import type { NodeSpec, Spec } from "../config/schema";
import { isSet } from "../config/shape";
import { describe } from "../model/describe";
import type { Feature } from "../model/feature";
import { addressesOf, type ReachableNode, type Situation } from "../model/situation";

const checkEntry = (node: NodeSpec): Finding[] =>
  (["labels", "taints", "config", "dataDisk"] as const)
    .filter((key) => isSet(node[key]))
    .map((key) =>
      refusal({
        code: "key-unused-by-role",
        node: node.name,
        key: `nodes.${node.name}.${key}`,
        cause: `role ${node.role} has no use for it.`,
        remedy: "Take it out.",
      }),
    );

function check({ nodes, api }: Spec): Finding[] {
  const findings = nodes.filter((node) => !runsPods(node)).flatMap(checkEntry);
  const members = nodes.filter(({ role }) => role === "etcd").length;
  if (nodes.some(isBalancer) && !api.vip) {
    findings.push(
      refusal({
        code: "balancers-need-vip",
        key: "api.vip",
        cause: "the load balancers need it.",
        remedy: "Set it to a free address on their network.",
      }),
    );
  }
  if (members > limits.servers) {
    findings.push(
      refusal({
        code: "too-many-etcd-hosts",
        key: "nodes",
        cause: `there are ${members} etcd hosts, and the limit is ${limits.servers}.`,
        remedy: "Keep three or five.",
      }),
    );
  } else if (members > 0 && members % 2 === 0) {
    findings.push(
      warning({
        code: "even-etcd-hosts",
        key: "nodes",
        cause: evenMembers(members, "etcd hosts"),
        remedy: "Use an odd number.",
      }),
    );
  }
  return findings;
}

/**
 * Refuses a load balancer's move to another host. The earlier host could go on holding the floating address, and it has
 * no Node that would show whether it still runs. An earlier VM is known to be gone.
 */
function checkSameHost(node: ReachableNode, { reachable }: Situation): Finding[] {
  const known = reachable.flatMap(({ report }) => report.runtimeSettings.BALANCERS?.split(" ") ?? []);
  const earlier = known.find((entry) => entry.startsWith(`${node.name}=`))?.split("=")[1];
  if (node.standing === "ours" || node.vm || !earlier || earlier === node.report.address) return [];
  return [
    refusal({
      code: "balancer-moved",
      node: node.name,
      cause: `${describe(node)} is a new host, but load balancer ${node.name} was at ${earlier}.`,
      remedy:
        "Put its host back. To move to the new host, add that under another name, and delete the old entry.",
    }),
  ];
}

export const roles: Feature = {
  check,
  checkHosts: (situation) =>
    situation.reachable.filter(isBalancer).flatMap((node) => checkSameHost(node, situation)),
  runtimeSettings(situation, node) {
    const balancers = situation.spec.nodes.filter(isBalancer);
    if (!isServer(node) || balancers.length === 0) return {};
    return { BALANCERS: balancers.map((each) => `${each.name}=${addressesOf([each], situation)}`).join(" ") };
  },
};
