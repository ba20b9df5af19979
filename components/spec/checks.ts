import { type Finding, refusal, warning } from "../findings";
import { groupsSharing } from "../lists";
import { isServer, type Spec } from "./schema";

/** Faults of the node list as a whole. */
export function checkNodes({ nodes }: Spec): Finding[] {
  const findings: Finding[] = [];
  const servers = nodes.filter(isServer).length;
  if (servers === 0) {
    findings.push(refusal("nodes: there is no server.", "Give one node, or three, `role: server`."));
  } else if (servers % 2 === 0) {
    findings.push(
      warning(`nodes: ${servers} servers survive no more failures than ${servers - 1}. Use an odd number.`),
    );
  }
  for (const group of groupsSharing(nodes, (node) => `${node.host.toLowerCase()} ${node.ssh.port ?? 22}`)) {
    const keys = group.map((node) => `nodes.${node.name}.host`).join(" and ");
    findings.push(refusal(`${keys} are both ${group[0].host}.`, "Give each node a host of its own."));
  }
  return findings;
}
