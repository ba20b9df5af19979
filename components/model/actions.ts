// What a run does to a host.

/** In the order in which they happen to one host. */
export const actionKinds = [
  /** The host does not answer, and is left as it is. */
  "offline",
  /** Its VM is launched, started or taken up. */
  "vm",
  /** There was no survey, and the stack's state does not say what the host has. */
  "unknown",
  /** Another cluster is erased from the host, or from its data disk. */
  "erase",
  "adopt",
  /** The host is rebooted before it joins. */
  "prepare-reboot",
  "format-disk",
  "found",
  "restore",
  /** etcd is reset to this member alone. */
  "reset",
  /** The cluster forgets the host's earlier self, as a Node and as a member of etcd. */
  "forget",
  "drain",
  /** A server leaves etcd, and becomes an agent. */
  "demote",
  /** An agent becomes a server. */
  "promote",
  /** Those of its volumes that hold no data come back from a backup. */
  "restore-volumes",
  "join",
  "move-data",
  "upgrade",
  /** etcd's data is saved on this server, before any node is upgraded. */
  "snapshot",
  /** It gets other files or settings. */
  "change",
  /** It gets a new token, or a new key for Secrets. */
  "rotate",
  /** It gets the new list of servers or of peers. */
  "inform",
  "repair",
  /** Its service is started, having been stopped. */
  "start",
  /** Its service restarts. */
  "restart",
  /** Only the host can tell whether its service must restart. */
  "may-restart",
  /** keepalived restarts, and the floating address may move. */
  "restart-vip",
  /** Its system's packages are upgraded, and it is rebooted if that takes a reboot. */
  "patch",
  "reboot",
  "label",
  /** It leaves the cluster, and is uninstalled. */
  "remove",
] as const;

export interface Action {
  kind: (typeof actionKinds)[number];
  /** What preview says of it, after the node's name. */
  words: string;
}

/** One action, or none. */
export const when = (holds: unknown, kind: Action["kind"], words: string): Action[] =>
  holds ? [{ kind, words }] : [];

export const has = (actions: Action[], ...kinds: Action["kind"][]): boolean =>
  actions.some(({ kind }) => kinds.includes(kind));

export const inOrder = (actions: Action[]): Action[] =>
  actions.toSorted((a, b) => actionKinds.indexOf(a.kind) - actionKinds.indexOf(b.kind));
