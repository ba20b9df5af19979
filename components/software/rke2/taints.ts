// RKE2 installs its pod network and DNS by Helm jobs, which run only on servers and tolerate few taints.
import { type Finding, refusal } from "../../base/findings";
import { isServer } from "../../config/roles";
import type { NodeSpec, Spec } from "../../config/schema";
import type { Feature } from "../../model/feature";
import { listOf, userConfig } from "../family/config";

const harmless =
  /:PreferNoSchedule$|^CriticalAddonsOnly[=:]|^node-role\.kubernetes\.io\/(control-plane(=.*)?:NoSchedule|etcd(=.*)?:NoExecute)$/;

const barringTaint = (spec: Spec, node: NodeSpec): string | undefined =>
  [...node.taints, ...listOf(userConfig(spec, node)["node-taint"])].find((taint) => !harmless.test(taint));

const barredServers = (spec: Spec): NodeSpec[] =>
  spec.nodes.filter((node) => isServer(node) && barringTaint(spec, node));

const areAllBarred = (spec: Spec): boolean =>
  barredServers(spec).length === spec.nodes.filter(isServer).length;

const refuse = (spec: Spec, otherRemedy: string): Finding[] =>
  barredServers(spec).map((node) =>
    refusal({
      code: "taint-bars-pod-network",
      node: node.name,
      cause: `${node.name} has the taint ${barringTaint(spec, node)}, which keeps off the job that installs RKE2's pod network.`,
      remedy: [
        "Use CriticalAddonsOnly=true:NoExecute, node-role.kubernetes.io/control-plane:NoSchedule or node-role.kubernetes.io/etcd:NoExecute.",
        otherRemedy,
      ],
    }),
  );

export const taints: Feature = {
  check: (spec) => (areAllBarred(spec) ? refuse(spec, "Or leave one server without it.") : []),
};

/** The founder is alone until it is Ready, and any server may be the one. */
export const checkFounders = (spec: Spec): Finding[] =>
  areAllBarred(spec) ? [] : refuse(spec, "Or add it once the cluster is built.");
