// Which of the config's keys every distribution takes.
import type { NodeSpec, Spec } from "../config/schema";

/** Any key that is not listed here is refused, unless the distribution declares that it takes it. */
export const sharedKeys = [
  ...["version", "distribution", "nodes", "network", "api", "timeouts", "survey", "uninstall", "token"],
  "rotate",
  ...["maxUnavailable", "reboot", "snapshots", "restore", "steps", "artifacts", "firstBoot", "netboot"],
  ...["patch", "nodes.*.patch", "nodes.*.reboot"],
  ...["hostname", "timezone", "packages", "files", "proxy", "firewall"],
  ...["machines", "nodes.*.machine"],
  ...["manifests", "secrets", "charts", "handOver", "cni", "metallb", "backup"],
  ...["nodes.*.host", "nodes.*.role", "nodes.*.address", "nodes.*.ssh", "nodes.*.labels", "nodes.*.taints"],
  ...[
    "nodes.*.hostname",
    "nodes.*.timezone",
    "nodes.*.packages",
    "nodes.*.files",
    "nodes.*.firstBoot",
    "nodes.*.wipe",
  ],
];

export type ConfigKey = keyof Spec | "snapshots.s3" | `nodes.*.${keyof NodeSpec}`;
