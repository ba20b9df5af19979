// With no tunnel, a node reaches other nodes' pods from its own address. firewalld forwards that only from its `trusted`
// zone: another zone's rules do not apply to forwarding, and a new policy would need a reload.
import { type Finding, warning } from "../../base/findings";
import { contains } from "../../config/ranges";
import { runsPods } from "../../config/roles";
import type { Settings } from "../../model/bundle";
import { describe } from "../../model/describe";
import { readFacts } from "../../model/facts";
import { addressesOf, type ReachableNode, type Situation } from "../../model/situation";
import { distributionOf } from "../../software";
import { facts, firewallsOf, remedyFor } from "./rules";

const mustTrustNodes = ({ spec }: Situation, node: ReachableNode) =>
  distributionOf(spec).network(spec).routed &&
  runsPods(node) &&
  firewallsOf(spec, node).includes("firewalld");

/** That zone opens every port, so a node that is being removed is not among these, although it is still a peer. */
function addressesToTrust(situation: Situation, node: ReachableNode): string {
  const others = situation.spec.nodes.filter((other) => runsPods(other) && other.name !== node.name);
  return addressesOf(others, situation);
}

export const trustSettings = (situation: Situation, node: ReachableNode): Settings =>
  mustTrustNodes(situation, node) ? { TRUSTED_NODES: addressesToTrust(situation, node) } : {};

/** It is not a refusal, since a policy of the user's may forward that traffic. */
export function checkTrust(node: ReachableNode, situation: Situation): Finding[] {
  const { firewall, firewallHas } = readFacts(facts, node.report.facts);
  if (firewall !== "firewalld" || !mustTrustNodes(situation, node)) return [];
  const sources = firewallHas.flatMap((rule) => /^\S+ source (\S+)$/.exec(rule)?.[1] ?? []);
  const missing = addressesToTrust(situation, node)
    .split(" ")
    .filter(
      (address) => address && !sources.some((source) => source === address || contains(source, address)),
    );
  if (missing.length === 0) return [];
  return [
    warning({
      code: "firewall-forwarding",
      node: node.name,
      cause: `${describe(node)} runs firewalld, which may keep other nodes from reaching its pods, since the pod network has no tunnel.`,
      remedy: remedyFor(
        firewall,
        missing.map((address) => `trusted source ${address}`),
      ),
    }),
  ];
}
