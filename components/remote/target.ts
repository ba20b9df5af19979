import { spawnSync, type SpawnSyncReturns } from "node:child_process";
import { createHash } from "node:crypto";
import { mkdirSync } from "node:fs";
import { userInfo } from "node:os";
import { join } from "node:path";
import type { Vm } from "../config/keys/machines";
import type { NodeSpec, SshSettings } from "../config/schema";
import type { Software } from "../model/distribution";
import { vmArguments } from "./machines/keys";

/** All that it takes to visit a node. Stacks keep these in their state, so the fields stay. */
export interface Target extends SshSettings {
  name: string;
  host: string;
  role: NodeSpec["role"];
  /** The name of the software that it runs. */
  distribution: Software["name"];
  /** The id in the mark of the stack's hosts. */
  owner: string;
  /** `timeouts.stepSeconds`, which also bounds a visit that hangs. Earlier releases did not save it. */
  stepSeconds?: number;
  /** A file that takes the place of the user's known_hosts, for a host whose key lasts one boot. See shelf.ts. */
  knownHosts?: string;
  /** An address to dial in place of `host`. The machine there must have the key that known_hosts holds for `host`. */
  foundAt?: string;
  /** For one visit, and never saved: the name under which known_hosts must have the host's key, in place of `host`. */
  hostKeyAlias?: string;
  /** Present if the host is one of the stack's VMs. */
  vm?: Vm;
}

export const targetOf = (
  node: NodeSpec,
  distribution: Software["name"],
  owner: string,
  stepSeconds: number,
): Target => ({
  name: node.name,
  host: node.host,
  role: node.role,
  distribution,
  owner,
  stepSeconds,
  ...node.ssh,
  ...(node.vm && { vm: node.vm }),
});

const socketName = ({
  host,
  user,
  port,
  privateKeyPath,
  knownHosts,
  foundAt,
  hostKeyAlias,
}: Target): string =>
  `bramble-${createHash("sha256")
    .update(
      JSON.stringify([
        host,
        user,
        port,
        privateKeyPath,
        ...[knownHosts, foundAt, hostKeyAlias].filter(Boolean),
      ]),
    )
    .digest("hex")
    .slice(0, 16)}`;

export const sshFolder = (): string => join(userInfo().homedir, ".ssh");

/** Exists while a login to the host is kept open. */
export const controlSocket = (target: Target): string => join(sshFolder(), socketName(target));

const loginOf = ({ user, port, privateKeyPath }: Target): string[] => [
  ...(user ? ["-l", user] : []),
  ...(port ? ["-p", `${port}`] : []),
  ...(privateKeyPath ? ["-i", privateKeyPath, "-o", "IdentitiesOnly=yes"] : []),
];

const configs = new Map<string, SpawnSyncReturns<string>>();

/** What the client says that the user's SSH config has for the host. Nothing is dialled. */
export function usersConfigFor(target: Target): SpawnSyncReturns<string> {
  const args = ["-G", ...(target.vm ? vmArguments(target.vm) : []), ...loginOf(target), "--", target.host];
  const config =
    configs.get(args.join("\n")) ?? spawnSync("ssh", args, { encoding: "utf8", timeout: 30_000 });
  configs.set(args.join("\n"), config);
  return config;
}

/**
 * The client's default is to ask about a new key, which nobody could answer. A user's own `yes` is respected. If the
 * client cannot read its config, the connection that follows says so.
 */
const wantsStrictChecking = (target: Target): boolean =>
  /^stricthostkeychecking (true|yes)$/m.test(usersConfigFor(target).stdout);

/** The options with which the client dials `address`, and takes no machine there but the one that it knows as `host`. */
function elsewhere(target: Target, address: string): string[] {
  const { stdout } = usersConfigFor(target);
  const option = (key: string) => new RegExp(`^${key} (.+)$`, "m").exec(stdout)?.[1];
  const [name = target.host, port = "22"] = [option("hostname"), option("port")];
  const knownAs = option("hostkeyalias") ?? (port === "22" ? name : `[${name}]:${port}`);
  return [`HostName=${address}`, `HostKeyAlias=${knownAs}`, "StrictHostKeyChecking=yes", "CheckHostIP=no"];
}

function hostKeyOptions(target: Target, shared: boolean): string[] {
  const { knownHosts, foundAt, hostKeyAlias } = target;
  if (foundAt) return elsewhere(target, foundAt);
  if (hostKeyAlias) return ["StrictHostKeyChecking=yes", `HostKeyAlias=${hostKeyAlias}`, "UpdateHostKeys=no"];
  if (!knownHosts)
    return [`StrictHostKeyChecking=${shared || wantsStrictChecking(target) ? "yes" : "accept-new"}`];
  return [
    "StrictHostKeyChecking=accept-new",
    `UserKnownHostsFile="${knownHosts.replaceAll("%", "%%")}"`,
    "GlobalKnownHostsFile=/dev/null",
    "UpdateHostKeys=no",
  ];
}

export interface Dialling {
  connectSeconds?: number;
  /** A login is kept open, so no new host key is expected. */
  shared?: boolean;
}

/** The OpenSSH client's arguments. What is not set here comes from the user's own SSH config. */
export function sshArguments(
  target: Target,
  { connectSeconds = 5, shared = false }: Dialling = {},
): string[] {
  mkdirSync(sshFolder(), { recursive: true, mode: 0o700 });
  const options = [
    "BatchMode=yes",
    ...hostKeyOptions(target, shared),
    `ConnectTimeout=${connectSeconds}`,
    // Half a minute in all, which outlasts a stalled disk.
    "ServerAliveInterval=3",
    "ServerAliveCountMax=10",
    // The survey's login serves the whole run.
    "ControlMaster=auto",
    `ControlPath=~/.ssh/${socketName(target)}`,
    "ControlPersist=120",
    "RemoteCommand=none",
    "ClearAllForwardings=yes",
    "ForwardAgent=no",
    "LogLevel=ERROR",
  ];
  // Of two values for one option, the client takes the first.
  const own = target.vm ? vmArguments(target.vm) : [];
  return [
    "-T",
    ...own,
    ...options.flatMap((option) => ["-o", option]),
    ...loginOf(target),
    "--",
    target.host,
  ];
}

/** The service of a k3s or RKE2 server, for a remedy to name. An operation does not load the distributions. */
export const serverUnitOf = ({ distribution }: Target): string =>
  distribution === "rke2" ? "rke2-server" : "k3s";
