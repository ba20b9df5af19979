// The checks and the plan of a netboot stack's boot server. It is in no cluster, so it has no leader, quorum or waves.
import { isDeepStrictEqual } from "node:util";
import { type Finding, refusal, warning } from "../base/findings";
import { isBootServer } from "../config/roles";
import type { NodeSpec, Spec } from "../config/schema";
import { featuresOf } from "../features";
import type { LocalFiles } from "../model/bundle";
import type { Situation } from "../model/situation";
import { bootServerSpec } from "../render/netboot/boot-server";
import { type HostPlan, hostPlanFor } from "./actions";
import { checkChanges } from "./check-changes";
import { checkHosts } from "./check-hosts";
import type { Plan } from "./plan";
import { runtimeSettingsFor } from "./runtime-settings";

const needsNetboot = ({ name }: NodeSpec): Finding =>
  refusal({
    code: "bootserver-needs-netboot",
    node: name,
    key: `nodes.${name}.role`,
    cause: "a boot server serves a netboot stack, and this stack has no `netboot`.",
    remedy: "Take the entry out, or follow docs/netboot.md in a new stack.",
  });

/** A warning, so that deleting the boot server's entry is all that it takes to remove it. */
function checkUnread({ netboot }: Spec): Finding[] {
  const given = {
    machines: netboot?.machines.length,
    anyPi: netboot?.anyPi,
    generation: netboot?.generation,
  };
  return Object.entries(given)
    .filter(([, value]) => value)
    .map(([key]) =>
      warning({
        code: "key-needs-bootserver",
        key: `netboot.${key}`,
        cause: "only a boot server reads it, and `nodes` lists none.",
        remedy: "Take it out, or list a host with `role: bootserver`.",
      }),
    );
}

/** Faults of the config. `known` are those of the cluster, which the features would find a second time. */
export function checkBootServer(spec: Spec, known: Finding[]): Finding[] {
  const { bootServer } = spec;
  if (!bootServer) return [...spec.nodes.filter(isBootServer).map(needsNetboot), ...checkUnread(spec)];
  const own = bootServerSpec(spec);
  return featuresOf(own, bootServer)
    .flatMap((feature) => feature.check?.(own) ?? [])
    .filter((finding) => !known.some((other) => isDeepStrictEqual(other, finding)));
}

/** For a preview that asks no host. */
export function planWithoutSurvey(node: NodeSpec): Plan {
  const { name, role, host } = node;
  const hosts: HostPlan[] = [
    { name, role, actions: [{ kind: "unknown", words: "what changes is not known without a survey" }] },
  ];
  return {
    findings: [],
    surveyed: false,
    quiet: false,
    leader: { name, address: host, endpoint: host },
    beforeFounding: [[node]],
    waves: [],
    firstAgents: [],
    isNew: false,
    hosts,
    runtimeSettings: {},
    addresses: {},
  };
}

/** The situation's spec is from `bootServerSpec`. `now` marks this run's repairs as different from the last. */
export function makeBootServerPlan(situation: Situation, local: LocalFiles, now: string): Plan {
  const { spec, reachable } = situation;
  const declared = spec.bootServer as NodeSpec;
  const findings = [
    ...checkHosts(situation, local),
    ...featuresOf(spec, declared).flatMap((feature) => feature.checkHosts?.(situation) ?? []),
    ...checkChanges(situation),
  ];
  const [node] = reachable;
  if (!node) return { ...planWithoutSurvey(declared), findings };

  const runtimeSettings = runtimeSettingsFor(node, situation, node, now);
  return {
    ...planWithoutSurvey(declared),
    findings,
    surveyed: true,
    quiet: false,
    hosts: [hostPlanFor(node, situation, node.name, runtimeSettings)],
    runtimeSettings: { [node.name]: runtimeSettings },
    addresses: { [node.name]: node.report.address },
  };
}
