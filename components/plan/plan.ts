import { isIP } from "node:net";
import type { Finding } from "../base/findings";
import { isServer } from "../config/roles";
import type { NodeSpec, Spec } from "../config/schema";
import { featuresOf } from "../features";
import type { Action } from "../model/actions";
import type { LocalFiles } from "../model/bundle";
import { holdsEtcdData, type Situation } from "../model/situation";
import { type HostPlan, hostPlanFor } from "./actions";
import { checkAdoption } from "./adoption";
import { checkChanges } from "./check-changes";
import { checkHosts } from "./check-hosts";
import { checkMoves } from "./check-moves";
import { checkQuorum } from "./check-quorum";
import { checkRestore } from "./check-restore";
import { checkVersion } from "./check-version";
import { checkSecretsKey } from "./check-secrets-key";
import { isQuiet } from "./quiet";
import { checkRotation } from "./rotation";
import { runtimeSettingsFor } from "./runtime-settings";
import { chooseLeader, type Schedule, schedule, scheduleFromConfig } from "./waves";

/** Plain data, from which preview, the resources and the commands all work. */
export interface Plan extends Schedule {
  findings: Finding[];
  /** Whether hosts were asked. If not, the plan is for a preview alone. */
  surveyed: boolean;
  /** See quiet.ts. */
  quiet: boolean;
  leader: {
    name: string;
    /** The address that nodes join. */
    address: string;
    /** The address that the operator's machine reaches. */
    endpoint: string;
  };
  /** In the order of events. What rests on the stack's state is added by saved-state.ts, for a preview. */
  hosts: HostPlan[];
  /** By node name. An offline node has none. */
  runtimeSettings: Record<string, string | undefined>;
  addresses: Record<string, string | undefined>;
  /** Of the cluster whose data the servers hold; missing if they are all blank. */
  clusterId?: string;
}

const leftAsItIs: Action = { kind: "offline", words: "does not answer, and is left as it is" };

/** `now` marks this run's repairs as different from the last. */
export function makePlan(situation: Situation, local: LocalFiles, now: string): Plan {
  const { spec, reachable, unreachable } = situation;
  const findings = [
    ...checkHosts(situation, local),
    ...featuresOf(spec).flatMap((feature) => feature.checkHosts?.(situation) ?? []),
    ...checkAdoption(situation),
    ...checkChanges(situation),
    ...checkRotation(situation),
    ...checkSecretsKey(situation),
    ...checkVersion(situation),
    ...checkMoves(situation),
    ...checkRestore(situation),
    ...checkQuorum(situation),
  ];
  const leader = chooseLeader(situation);
  if (!leader) return { ...planFromConfig(spec), findings };

  const runtimeSettings = Object.fromEntries(
    reachable.map((node) => [node.name, runtimeSettingsFor(node, situation, leader, now)]),
  );
  const hosts = new Map<string, HostPlan>(
    [
      ...reachable.map((node) => hostPlanFor(node, situation, leader.name, runtimeSettings[node.name] ?? "")),
      ...unreachable.map(({ name, role }) => ({ name, role, actions: [leftAsItIs] })),
    ].map((host) => [host.name, host]),
  );
  const hostOf = ({ name }: NodeSpec) => hosts.get(name) as HostPlan;
  const quiet = isQuiet(situation, [...hosts.values()]);
  const order = schedule(situation, (node) => hostOf(node).actions, quiet);
  const activated = [...order.beforeFounding, ...order.waves, order.firstAgents].flat();

  const { vip } = spec.api;
  const { address, sshAddress } = leader.report;
  const reached = isIP(sshAddress) === 4 ? sshAddress : address;
  return {
    findings,
    surveyed: true,
    quiet,
    leader: {
      name: leader.name,
      address: vip ?? address,
      endpoint: vip ?? (isIP(leader.host) ? leader.host : reached),
    },
    ...order,
    hosts: activated.map(hostOf),
    runtimeSettings,
    addresses: Object.fromEntries([
      ...(situation.cluster?.nodes ?? []).map((node) => [node.name, node.address]),
      ...reachable.map((node) => [node.name, node.report.address]),
    ]),
    clusterId: reachable.find(holdsEtcdData)?.report.clusterId,
  };
}

export function planFromConfig({ nodes, api: { vip } }: Spec): Plan {
  const { name, host, address = host } = nodes.find(isServer) as NodeSpec;
  return {
    findings: [],
    surveyed: false,
    quiet: false,
    leader: { name, address: vip ?? address, endpoint: vip ?? host },
    ...scheduleFromConfig(nodes),
    hosts: [],
    runtimeSettings: {},
    addresses: {},
  };
}
