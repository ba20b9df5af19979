// What a node cannot change while it is in the cluster. These checks need only what the node was last given.
import { type Finding, refusal } from "../base/findings";
import { runsPods } from "../config/roles";
import type { Spec } from "../config/schema";
import type { ComparedNode } from "../model/applied";
import { softwareOf, unnamedDistribution } from "../software";

export const rejoin = (name: string): string =>
  `delete its entry and run \`pulumi up\`; then add it as ${name} and run it again.`;

/** The survey looks at a host with the declared software's scripts. A host that runs other software would seem blank. */
export function checkKind(node: ComparedNode, spec: Spec): Finding[] {
  const { ROLE, DISTRIBUTION = unnamedDistribution } = node.report.settings;
  if (!ROLE) return [];
  if (DISTRIBUTION !== spec.distribution) {
    return [
      refusal({
        code: "distribution-changed",
        node: node.name,
        key: "distribution",
        cause: `${node.name} runs ${DISTRIBUTION}, and a cluster cannot change that.`,
        remedy: "Put the earlier value back, or run `pulumi destroy` first.",
      }),
    ];
  }
  if (ROLE === node.role || (runsPods(node) && ["server", "agent"].includes(ROLE))) return [];
  return [
    refusal({
      code: "role-changed",
      node: node.name,
      key: `nodes.${node.name}.role`,
      cause: `a node cannot go from ${ROLE} to ${node.role}.`,
      remedy: `Put ${ROLE} back. To change it, ${rejoin(node.role)}`,
    }),
  ];
}

/** `leftNetwork` says that the hosts are on a new network, to which even a fixed floating address must follow them. */
export function checkFixedValues(node: ComparedNode, spec: Spec, leftNetwork = false): Finding[] {
  const fixed: Record<string, string> = JSON.parse(node.report.settings.FIXED ?? "{}");
  return Object.entries(softwareOf(spec, node).fixed(spec, node))
    .filter(([key, now]) => (fixed[key] ?? now) !== now && !(leftNetwork && key === "api.vip"))
    .map(([key, now]) =>
      refusal({
        code: "fixed-value-changed",
        node: node.name,
        key,
        cause: `${node.name} has ${fixed[key] || "no value"}, and cannot change it to ${now || "none"} while it is in the cluster.`,
        remedy: "Put the earlier value back.",
      }),
    );
}
