import { chunks } from "../base/lists";
import { restoreSource } from "../config/restore";
import { isDeclaredMember, type RoleTraits, traitsOf } from "../config/roles";
import type { NodeSpec } from "../config/schema";
import { type Action, has } from "../model/actions";
import { memberOf } from "../model/cluster-view";
import {
  hasJoined,
  isHealthy,
  holdsEtcdData,
  isInControlPlane,
  isMidPatch,
  mayReboot,
  type ReachableNode,
  serversOf,
  type Situation,
  willPatch,
} from "../model/situation";
import { isDisplaced } from "./moves";

/**
 * The server that others join through, and that the kubeconfig names. It stays the server that most nodes were last
 * told of, for as long as that server holds the cluster's data. So growing the cluster moves nothing.
 */
export function chooseLeader(situation: Situation): ReachableNode | undefined {
  const servers = serversOf(situation);
  const votes = (server: ReachableNode) =>
    situation.reachable.filter((node) => node.report.runtimeSettings.LEADER === server.name).length;
  const members = servers.filter(isInControlPlane).toSorted((a, b) => votes(b) - votes(a));
  const survivor = members.find(({ name }) => name === situation.spec.restore.survivor);
  return (
    survivor ??
    members[0] ??
    servers.find((server) => hasJoined(server) && server.report.data === "sqlite") ??
    servers.find((server) => server.report.permit) ??
    servers[0]
  );
}

/** Groups of nodes. A group is activated together, once the group before it is done. */
export type Waves = NodeSpec[][];

export interface Schedule {
  beforeFounding: Waves;
  waves: Waves;
  /** In a new cluster or a quiet run, the workers need not wait for the waves, and are all here. */
  firstAgents: NodeSpec[];
  /** No host has joined a cluster, or owes a reboot, and nothing is to be restored. */
  isNew: boolean;
}

/** The nodes of a phase, with the roles in their turn. */
const inPhase = <Node extends NodeSpec>(phase: RoleTraits["phase"], nodes: Node[]): Node[] =>
  nodes
    .filter((node) => traitsOf(node).phase === phase)
    .toSorted((a, b) => traitsOf(a).turn - traitsOf(b).turn);

/** For a preview without a survey. */
export const scheduleFromConfig = (nodes: NodeSpec[]): Schedule => ({
  beforeFounding: chunks(inPhase("before-founding", nodes), 1),
  waves: [...chunks(inPhase("control-plane", nodes), 1), inPhase("workers", nodes)],
  firstAgents: [],
  isNew: false,
});

/** In a new cluster no server has a restart, a reboot or an upgrade ahead, so the workers need only the first server. */
function isNewCluster({ reachable, spec }: Situation): boolean {
  // A host that first boot prepared may owe a reboot or a patch before it has joined.
  const isFresh = (node: ReachableNode) => !hasJoined(node) && !mayReboot(node);
  return reachable.every(isFresh) && !restoreSource(spec.restore);
}

/** Singly. Within a role, the unhealthy come first, then the healthy, and then the new. */
function controlPlaneWaves({ spec, reachable, cluster }: Situation): Waves {
  const isIn = (node: ReachableNode) =>
    isInControlPlane(node) && (!isDeclaredMember(node, spec) || !cluster || memberOf(cluster, node.name));
  // A member with a new address joins again once all others run. With no API, `recover` has started them.
  const rank = (node: ReachableNode) =>
    isDisplaced(node, cluster) ? (cluster ? 0.5 : -1) : isHealthy(node) ? 1 : isIn(node) ? 0 : 2;
  return chunks(
    inPhase(
      "control-plane",
      reachable.toSorted((a, b) => rank(a) - rank(b)),
    ),
    1,
  );
}

/**
 * Every listed node is in exactly one place. Workers go together, but singly if they leave etcd, and `maxUnavailable`
 * at a time if they are drained. Offline nodes, to which nothing is done, go with the workers.
 */
export function schedule(
  situation: Situation,
  actionsOf: (node: NodeSpec) => Action[],
  quiet: boolean,
): Schedule {
  const { spec, reachable, unreachable } = situation;
  const workers = inPhase("workers", reachable);
  const isNew = isNewCluster(situation);
  const firstAgents = isNew || quiet ? workers : [];
  const demoted = workers.filter(holdsEtcdData);
  const drained = workers.filter((node) => !demoted.includes(node) && has(actionsOf(node), "drain"));
  // No further worker is patched before those at which an earlier run stopped are healthy.
  const resumed = drained.filter((node) => willPatch(node) && isMidPatch(node, situation));
  const others = workers.filter(
    (node) => ![firstAgents, demoted, drained].some((group) => group.includes(node)),
  );
  return {
    beforeFounding: scheduleFromConfig(spec.nodes).beforeFounding,
    waves: [
      ...controlPlaneWaves(situation),
      [...others, ...unreachable.filter((node) => traitsOf(node).phase !== "before-founding")],
      ...chunks(demoted, 1),
      ...chunks(resumed, spec.maxUnavailable),
      ...chunks(
        drained.filter((node) => !resumed.includes(node)),
        spec.maxUnavailable,
      ),
    ],
    firstAgents,
    isNew,
  };
}
