import type { Finding } from "../base/findings";
import type { Role, RoleTraits } from "../config/roles";
import type { NodeSpec, Spec } from "../config/schema";
import type { Fault } from "../config/shape";
import type { Tokens } from "./bundle";
import type { Feature } from "./feature";
import type { ConfigKey } from "./keys";

/** The values in force, whichever key set them. */
export interface Network {
  podCidrs: string[];
  serviceCidrs: string[];
  domain: string;
  /** Whether it is known to have no tunnel, so that a node reaches other nodes' pods from its own address. */
  routed?: boolean;
}

export const defaultNetwork = {
  podCidr: "10.42.0.0/16",
  serviceCidr: "10.43.0.0/16",
  domain: "cluster.local",
};

export interface Port {
  protocol: "tcp" | "udp";
  port: number;
  /** Who must reach it: clients anywhere, the other nodes, or only the host itself. */
  from: "anywhere" | "nodes" | "host";
}

export const tcp = (from: Port["from"], ...numbers: number[]): Port[] =>
  numbers.map((port) => ({ protocol: "tcp", port, from }));

export const udp = (from: Port["from"], ...numbers: number[]): Port[] =>
  numbers.map((port) => ({ protocol: "udp", port, from }));

/** What runs on a node: a distribution, the load balancer or the boot server. */
export interface Software {
  /**
   * Stacks keep this name in their state, so it must not change. software/script-folders.ts finds the scripts by it.
   */
  name: Spec["distribution"] | "load-balancer" | "bootserver";
  features: Feature[];
  /** The values that a node cannot change once it has joined, by the key that users know them by. */
  fixed(spec: Spec, node: NodeSpec): Record<string, string>;
  /** The ports that a node listens on. */
  ports(spec: Spec, node: NodeSpec): Port[];
  /** The name of a node's systemd service. */
  unit(node: NodeSpec): string;
  /** What a user would call that service. */
  serviceName(node: Pick<NodeSpec, "role">): string;
  /** The folders that hold a node's data. */
  folders(spec: Spec, node: NodeSpec): { data: string; kubelet: string };
}

/** What a distribution brings to let traffic in. */
export interface Ingress {
  /** Whether it serves an Ingress on the nodes' port 80. */
  served: boolean;
  /** The port on which bootstrap-http answers, instead of port 80 or beside it. */
  nodePort?: number;
  /** Whether it installs Traefik, some time after the nodes are Ready. */
  traefik?: boolean;
  /** Whether it gives a LoadBalancer Service its ports on every node. */
  serviceLb?: boolean;
  /** The setting that turns that on, if it is off unless asked for. */
  toGetServiceLb?: string;
  /** Whether it gives an Ingress an address, which can then be waited for. */
  givesAddress?: boolean;
  /** Whether it installs a webhook that turns every Ingress away until its pod works. */
  webhook?: boolean;
}

/** How a distribution encrypts Secrets in etcd. */
export interface Encryption {
  /** The config key that turns it on, unless it is always on. While it is on, it is among a server's fixed values. */
  key?: string;
  isOn: (spec: Spec) => boolean;
  /** Why this cluster's key cannot be replaced, if it cannot. */
  obstacle(spec: Spec): string | undefined;
  /** What must restart on a server to load other keys, in a user's words. */
  restarts: string;
  /** Whether the server's member of etcd stops with that. */
  restartsEtcd: boolean;
}

/** In MiB. The first three are below the size of any release, so that no host with enough room is refused. */
export interface Room {
  download: number;
  programs: number;
  images: number;
  /** Pods' images and etcd soon take this much more. */
  comfortable: number;
}

/** What Bramble needs from a flavour of Kubernetes. */
export interface Distribution extends Software {
  /** The roles whose hosts can run it. */
  roles: Role[];
  /** The config keys that it takes, beside the shared ones. */
  keys: ConfigKey[];
  /** What its users should do instead of setting a key that it does not take. */
  alternatives: Partial<Record<ConfigKey, string>>;
  /** Whether `adopt` also takes a cluster that no stack of Bramble built. */
  adoptsAnyInstallation?: boolean;
  /** Gives each value one spelling. A value that has none is left out, and added to `faults`. */
  normalise(spec: Spec, faults: Fault[]): Spec;
  /** Faults that matter only while there is no cluster yet. */
  checkFounding(spec: Spec): Finding[];
  /** Whether a cluster may go from a version to the spec's, beyond Kubernetes's own rules. */
  checkUpgrade(spec: Spec, from: string): Finding[];
  network(spec: Spec): Network;
  /** Whether a server is drained for an upgrade, as an agent is. */
  drainsServers: boolean;
  /** Whether a new server's steps give a sign once it votes in etcd, at which the next server may begin. */
  signalsVote: boolean;
  /** Whether pods have a network with nothing added. */
  bringsCni: boolean;
  /** The values of `cni` that it takes. */
  cnis: NonNullable<Spec["cni"]>[];
  /** The memory that a node wants, if that is more than its role's. */
  memory?: RoleTraits["memory"];
  /** The room that a release takes on a node that runs pods, if that is more than k3s's. */
  room?: Room;
  /** Its own default for `timeouts.readySeconds`. */
  readySeconds?: number;
  /** The port through which nodes join, if it is not the API's. */
  supervisorPort?: number;
  ingress(spec: Spec): Ingress;
  /** A path that a server answers with 200, to anyone and on its supervisor's port if it has one, while it takes requests. */
  healthPath: string;
  encryption: Encryption;
  /** Where each token lies on the nodes that hold it. */
  tokenPaths: Partial<Record<keyof Tokens, string>>;
}
