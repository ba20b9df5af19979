import type { Finding } from "../base/findings";
import type { Vm } from "../config/keys/machines";
import type { Spec } from "../config/schema";
import type { Launch } from "../model/machines";
import type { Wanted } from "../plan/rollout";
import type { ShelfAccess } from "../remote/shelf";
import type { SurveyRequest } from "../remote/survey";
import type { Target } from "../remote/target";
import type { SettingsOf } from "../remote/visit";
import type { KubeObject } from "../workloads/objects";

/** What each operation reads, as JSON, from its standard input. */
export interface Jobs {
  enrol: RosterJob;
  /** Runs from what an earlier release saved in the state, so its fields stay. */
  destroy: RosterJob;
  /** So does this, from a roster. */
  "check-destroy": Roster;
  "enrol-bootserver": { target: Target };
  /** Runs from what an earlier release saved in the state, so its fields stay. */
  "retire-bootserver": { target: Target };
  /** And this, so that a VM can be purged when the config no longer has it. */
  "vm-destroy": { node: string; vm: Vm; seconds: number };
  /** `mayPurge` says that the plan has seen the VM deleted, and found that the cluster can do without it. */
  "start-vm": { vm: Vm; launch: Launch; mayPurge: boolean; seconds: number };
  stage: {
    target: Target;
    secretFiles: Record<string, string>;
    artifacts?: string;
    claim: Claim;
    enrolled?: string;
  };
  /**
   * `servers` are those that are to be etcd's members or to read a backup, and `refusals` hold only in a new stack.
   * A job that an earlier release saved has no `roster` and no `refusals`.
   */
  found: {
    servers: Staged[];
    restore: Spec["restore"];
    roster?: string;
    refusals?: Finding[];
    untilVoter?: boolean;
  };
  /** `servers` begins with the founder. It is empty unless this run has founded the cluster, on blank hosts. */
  admit: { servers: Pick<Staged, "target" | "digest">[]; peers: Target[]; clusterId: string };
  /** `nodes` is empty if the plan has found that there is nothing to recover. */
  recover: {
    nodes: Staged[];
    roster: string;
    restore: Spec["restore"];
    clusterId: string;
    readySeconds: number;
  };
  activate: { target: Target; digest: string; clusterId: string; peers: Target[]; drainSeconds: number };
  "note-boots": RolloutJob;
  /** `noted` is the result of `note-boots`. */
  "roll-out": RolloutJob & { noted: string };
  label: { servers: Target[] };
  /**
   * Null while the roster has no removed node. `returned` says when a run last found removed nodes that had turned up
   * again, and has their `removalId`s.
   */
  retire: null | {
    servers: Target[];
    roster: string;
    uninstall: Spec["uninstall"];
    drainSeconds: number;
    returned?: { time: string; ids: string[] };
  };
  "rotate-key": { servers: Target[]; listed: string[] };
  kubeconfig: { servers: Target[]; name: string };
  "forget-releases": { servers: Target[]; releases: { name: string; namespace: string }[] };
  "await-webhook": { servers: Target[]; seconds: number };
  /** Without `neededBy`, the run goes on after the deadline. */
  "await-traefik": { servers: Target[]; seconds: number; neededBy?: string };
  "hand-over": { servers: Target[]; objects: KubeObject[] };
}

/** Stacks have stored a node's runtime settings, and the digest of several nodes', under the name `orders`. */
type Orders = { orders: string };

/**
 * What each operation reads from its environment. Unlike the job, this is no secret, so preview shows its changes.
 * Some values are there only so that their change runs the operation again.
 */
export interface Shown {
  enrol: { adopt?: "true" } & Record<`node/${string}`, string>;
  destroy: object;
  "check-destroy": object;
  "vm-destroy": object;
  "start-vm": { run: string };
  "enrol-bootserver": { host: string };
  "retire-bootserver": object;
  /** `orders` is empty while the node is offline. */
  stage: Orders & { digest: string } & Record<`${typeof filePrefix}${string}`, string>;
  found: { leader: string; run: string };
  admit: object;
  recover: Orders;
  /** `staged` is the time of the node's latest staging. */
  activate: Orders & { digest: string; staged: string };
  /** `nodes` has each node's labels and taints, as JSON. `asked` is when a plan last found that a Node's differ. */
  label: Orders & { nodes: string; staged: string; asked: string };
  retire: { deletes?: string };
  /** `asked` is the value of rotate.secretsKey. */
  "rotate-key": Orders & { asked: string };
  kubeconfig: Orders & { endpoint: string; serverName: string };
  "await-webhook": object;
  "await-traefik": object;
  "forget-releases": object;
  "hand-over": object;
  "note-boots": { reboot: string };
  "roll-out": { reboot: string };
}

export interface RolloutJob {
  access: ShelfAccess;
  wanted: Wanted;
  /** The folder that the user serves. Missing if the stack has a boot server, which has published the seeds by now. */
  folder?: string;
  /** The stack was created with this value of `reboot`, so no host may ever have booted. */
  isFirstValue: boolean;
}

/** On what terms the stack takes a host that may hold another cluster. */
export type Claim = Omit<SettingsOf<"receive">, "REPLACES" | "ENROLLED">;

/** A node, with the digest of the bundle that was staged on it. */
export type Staged = SurveyRequest & { digest: string };

/** `removed` is when its entry was deleted, which tells two removals of one name apart. Earlier releases did not save it. */
export interface Removed extends Target {
  removed?: string;
  /** It was an agent, and its name has gone to another host. So the Node of that name is not its own. */
  superseded?: true;
}

/** Every host that the stack may have touched. It is the roster resource's secret output. */
export interface Roster {
  format: 1;
  /**
   * When this `enrol` resource was created. Staging leaves it on each host, which is how the delete of a resource that
   * was replaced knows to do nothing. A roster that an earlier release began has none.
   */
  enrolled?: string;
  declared: Target[];
  /** No longer declared, and perhaps not yet retired. */
  departed: Removed[];
  /** Departed before the roster last changed, and not known to be uninstalled. A run acts on one only if it turns up. */
  watched?: Removed[];
  /**
   * The earlier hosts of members whose data was not found at their new `host`. Each may yet be the same machine at its
   * old address, so none is ever cleaned.
   */
  replaced: Target[];
}

export interface RosterJob {
  targets: Target[];
  uninstall: Spec["uninstall"];
}

export const uninstallSettings = (
  uninstall: Spec["uninstall"],
): { DELETE_VOLUMES: boolean; DELETE_SNAPSHOTS: boolean } => ({
  DELETE_VOLUMES: uninstall.deleteVolumes,
  DELETE_SNAPSHOTS: uninstall.deleteSnapshots,
});

/** A bundle's plain files are environment variables, so that preview can show their changes. */
export const filePrefix = "bundle/";
