// A shelf is the running nodes of a netboot stack, which no config lists.
import type { KubeNode, Member } from "./cluster-view";
import { flag, list, pairs, text, type Values } from "./facts";

/** What a netbooted node says of the boot that it is in. */
export const bootFacts = {
  bootId: text,
  /** The instance id of the seed that it booted. */
  seed: text,
  macs: list,
  stepsDone: flag,
  settings: pairs,
  digests: pairs,
};

export interface ShelfNode extends KubeNode {
  role: "server" | "agent";
  /** Missing if the host has not been asked, or if there is a `problem`. */
  report?: Values<typeof bootFacts>;
  /** Why the host could not be asked. */
  problem?: string;
}

export interface Shelf {
  /** The uid of the namespace kube-system. A rebuilt cluster has the same authorities, but not the same uid. */
  cluster: string;
  nodes: ShelfNode[];
  /** Missing if no server has listed etcd's members. */
  members?: Member[];
}

/** By node name, the boot that each node was in when a value of `reboot` was first acted on. The state keeps it. */
export type Boots = Record<string, string | undefined>;
