import { type Finding, refusal, warning } from "../../base/findings";
import { runsPods } from "../../config/roles";
import { describe } from "../../model/describe";
import type { ReachableNode, Situation } from "../../model/situation";
import { userConfig } from "../../software/family/config";
import { portsOf } from "../ports";
import { factsOf } from "./facts";
import { holdsCluster } from "./ports";

/** The memory controller has a check of its own, since Bramble can turn it on. */
function checkControllers(node: ReachableNode): Finding[] {
  const { missingControllers } = factsOf(node);
  if (missingControllers.length === 0) return [];
  return [
    (holdsCluster(node) ? warning : refusal)({
      code: "missing-cgroup-controllers",
      node: node.name,
      cause: `${describe(node)} lacks cgroup controllers that a kubelet needs: ${missingControllers.join(", ")}.`,
      remedy:
        "Take any cgroup_disable= for them off the kernel's command line, and reboot. A container needs them delegated.",
    }),
  ];
}

/** A warning, because `packages` or a step may yet bring the module. */
function checkVxlan(node: ReachableNode, { spec }: Situation): Finding[] {
  const usesVxlan = portsOf(spec, node).some(({ port }) => port === 8472 || port === 4789);
  if (!usesVxlan || !factsOf(node).noVxlan) return [];
  return [
    warning({
      code: "no-vxlan",
      node: node.name,
      cause: `${describe(node)} has no vxlan module for its running kernel, and the pods' network needs one.`,
      remedy:
        "Reboot it if its kernel was just upgraded. On Ubuntu before 24.04, add linux-modules-extra-raspi to `packages`.",
    }),
  ];
}

function checkIptables(node: ReachableNode, { spec }: Situation): Finding[] {
  const version = /v(1\.8\.[0-4])\b/.exec(factsOf(node).iptables)?.[1];
  if (!version || spec.distribution !== "k3s" || userConfig(spec, node)["prefer-bundled-bin"] === true)
    return [];
  return [
    warning({
      code: "old-iptables",
      node: node.name,
      cause: `${describe(node)} has iptables ${version}, with which k3s piles up duplicate rules until the host slows down.`,
      remedy: `Set nodes.${node.name}.config.prefer-bundled-bin: true, and k3s uses its own iptables.`,
    }),
  ];
}

export const checkKernel = (node: ReachableNode, situation: Situation): Finding[] =>
  runsPods(node)
    ? [...checkControllers(node), ...checkVxlan(node, situation), ...checkIptables(node, situation)]
    : [];
