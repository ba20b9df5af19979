import { type RoleTraits, traitsOf } from "../config/roles";
import type { NodeSpec, Spec } from "../config/schema";
import type { Distribution, Software } from "../model/distribution";
import { bootServer } from "./bootserver";
import { k3s } from "./k3s";
import { kubeadm } from "./kubeadm";
import { loadBalancer } from "./load-balancer";
import { rke2 } from "./rke2";

export const distributions: Record<Spec["distribution"], Distribution> = { k3s, rke2, kubeadm };

/** Earlier versions of Bramble did not store the distribution in a node's settings. Such a node runs this one. */
export const unnamedDistribution: Spec["distribution"] = "k3s";

export const distributionOf = (spec: Spec): Distribution => distributions[spec.distribution];

const software: Record<RoleTraits["software"], (distribution: Distribution) => Software> = {
  distribution: (distribution) => distribution,
  "load-balancer": loadBalancer,
  bootserver: () => bootServer,
};

export const softwareOf = (spec: Spec, node: NodeSpec): Software =>
  software[traitsOf(node).software](distributionOf(spec));
