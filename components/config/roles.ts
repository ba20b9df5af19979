// Kept apart from the schema, which is slow to load.

/** What the rest of the program needs to know of a role. */
export interface RoleTraits {
  /** What its hosts run. Only those that run the distribution are in the cluster. */
  software: "distribution" | "load-balancer" | "bootserver";
  /** It has a kubelet, and so a Node. */
  runsPods: boolean;
  /**
   * When its hosts are activated:
   * - before-founding: singly, before the cluster is founded or recovered
   * - control-plane: singly, once the cluster works
   * - workers: together, after the control plane
   */
  phase: "before-founding" | "control-plane" | "workers";
  /** Within a phase, the role with the lower number goes first. */
  turn: number;
  /** The memory that it wants. The firmware and the kernel keep a part, so a host of that size reports `leastMiB` or more. */
  memory?: { name: string; leastMiB: number };
}

const twoGigabytes = { name: "2 GB", leastMiB: 1600 };

const table = {
  server: { software: "distribution", runsPods: true, phase: "control-plane", turn: 2, memory: twoGigabytes },
  agent: {
    software: "distribution",
    runsPods: true,
    phase: "workers",
    turn: 1,
    memory: { name: "512 MB", leastMiB: 400 },
  },
  etcd: { software: "distribution", runsPods: false, phase: "control-plane", turn: 1, memory: twoGigabytes },
  loadbalancer: { software: "load-balancer", runsPods: false, phase: "before-founding", turn: 1 },
  bootserver: { software: "bootserver", runsPods: false, phase: "before-founding", turn: 1 },
} satisfies Record<string, RoleTraits>;

export type Role = keyof typeof table;

export const roles = Object.keys(table) as Role[];

interface HasRole {
  role: Role;
}

export const traitsOf = ({ role }: HasRole): RoleTraits => table[role];

export const isServer = (node: HasRole): boolean => node.role === "server";

export const isBalancer = (node: HasRole): boolean => node.role === "loadbalancer";

export const isBootServer = (node: HasRole): boolean => node.role === "bootserver";

export const runsPods = (node: HasRole): boolean => traitsOf(node).runsPods;

export const runsDistribution = (node: HasRole): boolean => traitsOf(node).software === "distribution";

/** The role whose nodes are to be etcd's members. */
export const memberRole = (nodes: HasRole[]): "etcd" | "server" =>
  nodes.some(({ role }) => role === "etcd") ? "etcd" : "server";

export const isDeclaredMember = (node: HasRole, { nodes }: { nodes: HasRole[] }): boolean =>
  node.role === memberRole(nodes);

export const declaredMembers = <Node extends HasRole>(nodes: Node[]): Node[] =>
  nodes.filter((node) => isDeclaredMember(node, { nodes }));

/** The role whose nodes share the floating address. */
export const vipRole = (nodes: HasRole[]): "loadbalancer" | "server" =>
  nodes.some(isBalancer) ? "loadbalancer" : "server";
