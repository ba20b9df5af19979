import type { Tokens } from "./bundle/types";
import type { Feature } from "./feature";
import type { Finding } from "./findings";
import type { NodeSpec, Spec } from "./spec/schema";

/** The values in force, whichever key set them. */
export interface Network {
  podCidrs: string[];
  serviceCidrs: string[];
  domain: string;
}

export interface Port {
  protocol: "tcp" | "udp";
  port: number;
  /** Who must reach it: clients anywhere, the other nodes, or only the host itself. */
  from: "anywhere" | "nodes" | "host";
}

/** What Bramble needs from a flavour of Kubernetes. Its scripts are in scripts/<name>/. */
export interface Distribution {
  features: Feature[];
  /** Faults that matter only while there is no cluster yet. */
  checkFounding(spec: Spec): Finding[];
  /** Whether a cluster may go from a version to the spec's, beyond Kubernetes's own rules. */
  checkUpgrade(spec: Spec, from: string): Finding[];
  /** The values that a node cannot change once it has joined, by the key that users know them by. */
  fixed(spec: Spec, node: NodeSpec): Record<string, string>;
  network(spec: Spec): Network;
  /** The ports that a node listens on. */
  ports(spec: Spec, node: NodeSpec): Port[];
  /** The name of a node's systemd service. */
  unit(node: NodeSpec): string;
  /** The folders that hold a node's data. */
  folders(spec: Spec, node: NodeSpec): { data: string; kubelet: string };
  /** Where each token lies on the nodes that hold it. */
  tokenPaths: Record<keyof Tokens, string>;
}
