// What a run will do to each host, as far as the survey can tell.
import { listed } from "../base/lists";
import { restoreSource } from "../config/restore";
import { isDeclaredMember, isServer, type Role, runsPods } from "../config/roles";
import type { Spec } from "../config/schema";
import { featuresOf } from "../features";
import { type Action, has, inOrder, when } from "../model/actions";
import { changesVersion, isBehind, settingsOf } from "../model/applied";
import { cordonAnnotation, needsLabels } from "../model/labels";
import { parseSettings } from "../model/settings";
import {
  hasJoined,
  holdsEtcdData,
  isHealthy,
  isInControlPlane,
  type ReachableNode,
  type Situation,
  type SurveyedNode,
  willPatch,
  willReboot,
  willRestart,
} from "../model/situation";
import { softwareOf } from "../software";
import {
  changeActions,
  demoted,
  drainActions,
  fateOfData,
  foundingAction,
  informed,
  joinAction,
  maintenanceActions,
  promoted,
  relabelled,
  restartAction,
  snapshotFirst,
  stepActions,
} from "./changes";
import { moveActions, plannedMove } from "./check-moves";
import { quorumIsLost, wasErased, wasLeftBehind } from "./recovery";

export interface HostPlan {
  name: string;
  role: Role;
  /** The address of a host that is new to the cluster. */
  newAt?: string;
  /** Empty if the host is left as it is. */
  actions: Action[];
}

/** Why a node of this stack needs its steps run again, although its bundle may be unchanged. */
export function reasonToRepair(
  node: SurveyedNode,
  { cluster }: Pick<Situation, "cluster">,
): string | undefined {
  const { report } = node;
  if (!report.applied) return "its last activation did not finish";
  if (report.drift.length > 0) return listed(report.drift);
  if (isInControlPlane(node) && !report.serving)
    return isServer(node) ? "its API does not work" : "its etcd does not work";
  if (cluster && runsPods(node) && !cluster.nodes.some(({ name }) => name === node.name))
    return "its Node is missing";
  return undefined;
}

/** Whether this run resets etcd to the node, or may restore a snapshot on it. */
export function isToBeRestored(node: ReachableNode, { spec, reachable }: Situation): boolean {
  const { survivor } = spec.restore;
  const members = reachable.filter(holdsEtcdData);
  if (survivor) return node.name === survivor && quorumIsLost(members);
  return Boolean(restoreSource(spec.restore)) && members.length === 0 && isDeclaredMember(node, spec);
}

/** The host on which the cluster is founded, restored or reset, if this run does one of those. */
function firstMember(situation: Situation, leader: string): ReachableNode | undefined {
  const { spec, reachable } = situation;
  const restored = reachable.filter((node) => isToBeRestored(node, situation));
  if (restored.length === 0 && reachable.some(holdsEtcdData)) return undefined;
  const candidates =
    restored.length > 0 ? restored : reachable.filter((node) => isDeclaredMember(node, spec));
  return candidates.find(({ name }) => name === leader) ?? candidates[0];
}

function claimActions({ standing, wipe, adopted }: ReachableNode, spec: Spec): Action[] {
  return [
    ...when(standing === "leftover", "erase", "the cluster whose `pulumi destroy` it missed is erased"),
    ...when(
      standing === "foreign" && wipe,
      "erase",
      `another cluster is erased from it, ${fateOfData(spec)}`,
    ),
    ...when(adopted, "adopt", "taken over"),
  ];
}

/** How a host comes to be in the cluster in its declared role, unless it is in it already. */
function membershipActions(node: ReachableNode, situation: Situation, first?: ReachableNode): Action[] {
  const { spec, cluster } = situation;
  if (node === first) {
    const converts = hasJoined(node) && node.report.data === "sqlite";
    return [
      converts ? { kind: "found", words: "its data moves from SQLite to etcd" } : foundingAction(node, spec),
    ];
  }
  const moving = moveActions(node, situation);
  if (moving.length > 0) return moving;
  const wasLost = holdsEtcdData(node) && (first !== undefined || (cluster && wasLeftBehind(node, cluster)));
  if (wasLost || (cluster && wasErased(node, cluster))) {
    const words = wasLost
      ? "its etcd data is set aside, because etcd goes on without it"
      : "its earlier self is removed, because the host has lost its data";
    return [{ kind: "forget", words }, joinAction(node, spec, true)];
  }
  if (!hasJoined(node)) return [joinAction(node, spec)];
  return [
    ...(node.role === "agent" && holdsEtcdData(node) ? [demoted] : []),
    ...when(isDeclaredMember(node, spec) && node.report.data === "server", "join", "joins etcd again"),
    ...(isServer(node) && node.report.data === "agent" ? [promoted] : []),
  ];
}

/** The runtime settings that mark a run's own work change only beside some other action, and need no words. */
function runtimeChanges({ report, host }: ReachableNode, runtimeSettings: string): Action[] {
  const { ORDERED_ADDRESS: address, ...now } = parseSettings(runtimeSettings);
  const { ORDERED_ADDRESS: earlier = address, ...before } = report.runtimeSettings;
  const isTold = Object.keys(now).some(
    (key) => !/^LAST_|^REPLACES$/.test(key) && now[key] !== (before[key] ?? ""),
  );
  const followsHost = earlier === report.settings.DECLARED_HOST && address === host;
  return [
    ...when(earlier !== address && !followsHost, "change", `address ${earlier} -> ${address}`),
    ...(isTold ? [informed] : []),
  ];
}

/** What is to be brought up to date on a node that has joined. Taking a node over covers all of that. */
function upkeepActions(node: ReachableNode, situation: Situation, runtimeSettings: string): Action[] {
  const { spec } = situation;
  if (node.adopted) return [];
  const onHost = featuresOf(spec, node).map((feature) => feature.valuesOnHost?.(spec, node));
  const repair = reasonToRepair(node, situation);
  return [
    ...changeActions(node, spec, Object.assign({}, ...onHost)),
    ...runtimeChanges(node, runtimeSettings),
    ...when(repair, "repair", `repaired, because ${repair}`),
  ];
}

/** Whenever its steps run, an agent restarts if no server knows it. A cut-off agent's Node is not Ready. */
const mayBeAdrift = (node: ReachableNode, { cluster }: Situation): boolean =>
  node.role === "agent" && cluster?.nodes.find(({ name }) => name === node.name)?.ready === false;

/** What the `others` mean for the service of a node that has joined. `renewed` says that the API is new to it, as after a reset. */
function serviceActions(
  node: ReachableNode,
  situation: Situation,
  others: Action[],
  renewed: boolean,
): Action[] {
  const { spec } = situation;
  const service = softwareOf(spec, node).serviceName(node);
  if (!node.report.running) return [];
  const sideEffects = featuresOf(spec, node).flatMap(
    (feature) => feature.sideEffects?.(situation, node) ?? [],
  );
  return [
    ...(willRestart(node, spec) ? [restartAction(node, spec, others)] : []),
    ...when(
      renewed || node.adopted || has(others, "repair") || (others.length > 0 && mayBeAdrift(node, situation)),
      "may-restart",
      `${service} restarts if it must`,
    ),
    ...stepActions(node, spec),
    ...(others.length > 0 ? sideEffects : []),
  ];
}

function labelActions({ name, labels, taints }: ReachableNode, { cluster }: Situation): Action[] {
  const registered = cluster?.nodes.find((node) => node.name === name);
  if (!registered) return [];
  return [
    ...(needsLabels(registered, { labels, taints }) ? [relabelled] : []),
    ...when(
      registered.annotations[cordonAnnotation],
      "label",
      "uncordoned, since an earlier run left it cordoned",
    ),
  ];
}

/** The first server whose API works takes the snapshot. */
function snapshotActions(node: ReachableNode, { reachable }: Situation): Action[] {
  const members = reachable.filter(isInControlPlane);
  const servers = members.filter(isServer);
  if (node !== (servers.find(isHealthy) ?? servers[0])) return [];
  const upgrades = members.some(({ report, bundle }) => isBehind({ report, settings: settingsOf(bundle) }));
  return upgrades ? [snapshotFirst] : [];
}

/** `leader` is the name of the server that the others join through. */
export function hostPlanFor(
  node: ReachableNode,
  situation: Situation,
  leader: string,
  runtimeSettings: string,
): HostPlan {
  const { spec } = situation;
  const first = firstMember(situation, leader);
  const actions = [
    ...claimActions(node, spec),
    ...membershipActions(node, situation, first),
    ...featuresOf(spec, node).flatMap((feature) => feature.actions?.(situation, node) ?? []),
  ];
  if (hasJoined(node)) {
    actions.push(
      ...upkeepActions(node, situation, runtimeSettings),
      ...when(!node.report.running, "start", `${softwareOf(spec, node).serviceName(node)} is started`),
    );
  }
  actions.push(...maintenanceActions({ patch: willPatch(node), reboot: willReboot(node) }));
  actions.push(...drainActions(node, spec, actions));
  const move = plannedMove(situation);
  const renewed = first !== undefined || move?.way === "reset" || (move !== undefined && !situation.cluster);
  if (hasJoined(node)) actions.push(...serviceActions(node, situation, actions, renewed));
  // An earlier run may have started the service of a node that has yet to join.
  else if (
    node.report.running &&
    (willRestart(node, spec) || (node.standing === "ours" && changesVersion(node, spec)))
  )
    actions.push(restartAction(node, spec, actions));
  return {
    name: node.name,
    role: node.role,
    newAt: hasJoined(node) ? undefined : node.report.address,
    actions: inOrder([...actions, ...snapshotActions(node, situation), ...labelActions(node, situation)]),
  };
}
