// RKE2 is built from k3s's source. This folder is what the two share, and its comments say "k3s" for both.
import type { NodeSpec, Spec } from "../../config/schema";
import type { Distribution, Port } from "../../model/distribution";
import type { Flags } from "./flags";
import type { Value } from "./values";

/** What tells one member of the family from the other. */
export interface Member extends Pick<
  Distribution,
  | "adoptsAnyInstallation"
  | "features"
  | "unit"
  | "cnis"
  | "supervisorPort"
  | "memory"
  | "room"
  | "readySeconds"
> {
  /** Also the name of its program, and of its folders. */
  name: "k3s" | "rke2";
  exampleVersion: string;
  flags: Flags;
  /** The flags that it does not take, or that Bramble sets or relies on, and what to do in their place. */
  refusedFlags: Map<string, string>;
  /** What the values of its own flags must be. */
  values: Record<string, Value>;
  /** What `disable` can name. */
  addOns: string[];
  etcdReleases: EtcdReleases;
  /** Whether it encrypts Secrets without being asked. */
  alwaysEncrypts: boolean;
  /** The servers' own values that cannot change, beside those of the family. */
  fixed(spec: Spec): Record<string, string>;
  /** The ports of its pod network, and any others that the family does not share. */
  ports(spec: Spec, node: NodeSpec): Port[];
  /** Whether its pod network is known to have no tunnel. */
  isRouted?(spec: Spec): boolean;
  ingress(spec: Spec): OwnIngress;
  checkFounding?: Distribution["checkFounding"];
  /** Moves keys of the stack config into its own config. */
  normalise?(spec: Spec): Spec;
}

export interface OwnIngress extends Pick<
  ReturnType<Distribution["ingress"]>,
  "traefik" | "serviceLb" | "toGetServiceLb" | "givesAddress" | "webhook"
> {
  /** The parts that are off, without which it serves no Ingress on the nodes' port 80. */
  missing: string[];
}

export interface EtcdReleases {
  /** The first release of 1.33, and of 1.32, with etcd 3.5.26. No older minor version got it. */
  steppingStone: string;
  olderSteppingStone: string;
  /** The first release that may have etcd 3.6, and the first that is known to. */
  maybe36: string;
  surely36: string;
}
