import { warning } from "../../base/findings";
import { namesOf } from "../../base/lists";
import { runsPods } from "../../config/roles";
import type { NodeSpec, Spec } from "../../config/schema";
import type { Feature } from "../../model/feature";
import { userConfig } from "../family/config";

const kernelSettings = [
  "vm.panic_on_oom=0",
  "vm.overcommit_memory=1",
  "kernel.panic=10",
  "kernel.panic_on_oops=1",
];

const profileOf = (spec: Spec, node: NodeSpec): string => String(userConfig(spec, node).profile ?? "");

/** With `profile: cis`, RKE2 exits unless the host has these kernel settings, and a server has a user named etcd. */
export const profile: Feature = {
  check(spec) {
    const nodes = spec.nodes.filter(runsPods);
    const without = nodes.filter((node) => profileOf(spec, node) !== "cis");
    if (without.length === 0 || without.length === nodes.length) return [];
    return [
      warning({
        code: "partly-hardened",
        cause: `Some nodes have \`profile: cis\`, but not ${namesOf(without)}.`,
        remedy: "Set it in both serverConfig and agentConfig.",
      }),
    ];
  },
  settings: (spec, node) => ({ PROFILE: profileOf(spec, node) }),
  files: (spec, node) =>
    profileOf(spec, node) === "cis"
      ? [
          {
            path: "/etc/sysctl.d/60-bramble-rke2-cis.conf",
            mode: "644",
            text: `${kernelSettings.join("\n")}\n`,
          },
        ]
      : [],
};
