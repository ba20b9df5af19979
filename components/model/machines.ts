// The VMs of `machines`: what a driver must supply, and what a look at one VM can show.
import type { Problem } from "../base/findings";
import type { NodeSpec } from "../config/schema";

/** `memory` and `disk` are in MiB. */
export interface Size {
  cpus: number;
  memory: number;
  disk: number;
}

/**
 * - stopped: `start` brings it up, also if it is suspended or on its way up
 * - deleted: it was deleted, and can still be brought back
 * - stuck: the driver can neither start it nor run a command in it
 */
export type Power = "running" | "stopped" | "deleted" | "stuck";

export interface Network {
  name: string;
  /**
   * - own: the driver leases addresses on it
   * - bridge: it stays inside this machine
   * - physical: it leads to a router that may lease addresses
   * - unbridged: no VM can join it unless somebody makes a bridge for it
   */
  kind: "own" | "bridge" | "physical" | "unbridged";
}

export interface Launch {
  name: string;
  image: string;
  size: Size;
  userData: string;
  /** A second interface, which the driver leaves unconfigured. */
  network?: { name: string; mac: string };
}

/** A program that runs VMs on this machine. Each method throws a Failure unless it is sure of its answer. */
export interface Driver {
  title: string;
  /** The account of its images. It runs sudo without a password. */
  user: string;
  /** Every VM that it has, whoever made it, by name. */
  list(): Promise<Map<string, Power>>;
  networks(): Promise<Network[]>;
  /** Resolves once the VM runs. */
  launch(request: Launch, seconds: number): Promise<void>;
  start(name: string, seconds: number): Promise<void>;
  stop(name: string): Promise<void>;
  /** Deletes that one VM for good. */
  purge(name: string): Promise<void>;
  /** Runs a program in a running VM, as `user` and over SSH to its leased address. Resolves to its output. */
  run(name: string, argv: string[], seconds: number): Promise<string>;
  sizeOf(name: string): Promise<Size>;
  /** Command lines for the user, to go into remedies. */
  commands: Record<"purge" | "recover" | "powerOff", (name: string) => string> & {
    resize(name: string, size: Partial<Size>): string;
  };
}

/** What a VM was launched with. It is a file in the VM, whose fields stay. */
export interface VmMark {
  owner: string;
  name: string;
  size: Size;
  /** Its place on the second network. */
  fixed?: { network: string; address: string; prefix: number };
}

/** What a running VM of this stack says of itself. */
export interface Inside {
  mark: VmMark;
  /** The address that the driver has leased to it. */
  leased: string;
  addresses: string[];
  hostKey: string;
  authorizedKeys: string[];
}

export type Sighting =
  | { state: "absent" | Exclude<Power, "running"> }
  /** It runs, but its first boot is not over. */
  | { state: "booting" }
  /** It has the name, but not the mark. */
  | { state: "foreign" }
  | { state: "silent"; problem: Problem }
  /** `canLogIn` says that this machine has a key that the VM takes, and knows its host key. */
  | { state: "ours"; inside: Inside; canLogIn: boolean };

export const isVm = (node: Pick<NodeSpec, "machine">): boolean => node.machine !== undefined;

/** What stands for a VM's `host` until its address is known. No such name resolves. */
export const unknownHost = (node: string): string => `${node}.invalid`;

/** Where Bramble logs in to a VM. */
export const hostOf = ({ mark, leased }: Inside): string => mark.fixed?.address ?? leased;

/** Nothing is left to do before the survey can visit it. */
export const isReady = (seen?: Sighting): seen is Extract<Sighting, { state: "ours" }> =>
  seen?.state === "ours" && seen.canLogIn && seen.inside.addresses.includes(hostOf(seen.inside));
