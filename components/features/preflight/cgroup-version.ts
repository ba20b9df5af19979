import { type Finding, refusal } from "../../base/findings";
import { minorOf } from "../../base/versions";
import { runsPods } from "../../config/roles";
import { describe } from "../../model/describe";
import type { ReachableNode, Situation } from "../../model/situation";
import { listOf, userConfig } from "../../software/family/config";
import { factsOf } from "./facts";

/** From Kubernetes 1.35 on, the kubelet exits on a host with cgroup v1, unless it is told not to. */
export function checkCgroupVersion(node: ReachableNode, { spec }: Situation): Finding[] {
  const { foreignVersion, settings, applied } = node.report;
  if (!factsOf(node).cgroupV1 || !runsPods(node) || minorOf(spec.version) < 35) return [];
  const told =
    spec.kubeadm.kubeletConfiguration.failCgroupV1 === false ||
    listOf(userConfig(spec, node)["kubelet-arg"]).some((arg) => /^(--)?fail-cgroupv1=false$/.test(arg));
  // If the node already runs such a version, its kubelet must have been given the setting in some other way.
  const running = (applied ? settings.VERSION : foreignVersion) ?? "";
  if (told || minorOf(running) >= 35) return [];
  return [
    refusal({
      code: "cgroup-v1",
      node: node.name,
      cause: `${describe(node)} uses cgroup v1, on which the kubelet of ${spec.version} does not start.`,
      remedy:
        "Add systemd.unified_cgroup_hierarchy=1 to its kernel's command line and reboot it, or stay on Kubernetes 1.34.",
    }),
  ];
}
