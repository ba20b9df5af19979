// The values in force on a node, from its own keys and the cluster's.
import { isBootServer } from "./roles";
import type { NodeSpec, Spec } from "./schema";

type Shared = Pick<Spec, "hostname" | "timezone" | "packages" | "files">;

/** The cluster's keys that apply to a node. Those of a netboot stack are for the hosts that boot, not for their server. */
export const sharedWith = (spec: Spec, node: NodeSpec): Shared =>
  isBootServer(node) ? { hostname: false, packages: [], files: [] } : spec;

export function hostnameOf(spec: Spec, node: NodeSpec): string | undefined {
  const choice = node.hostname ?? sharedWith(spec, node).hostname;
  return choice === true ? node.name : choice || undefined;
}

export const timezoneOf = (spec: Spec, node: NodeSpec): string | undefined =>
  node.timezone ?? sharedWith(spec, node).timezone;

export const packagesOf = (spec: Spec, node: NodeSpec): string[] =>
  [...new Set([...sharedWith(spec, node).packages, ...node.packages])].sort();
