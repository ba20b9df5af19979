import { isServer, type NodeSpec } from "../spec/schema";
import { isHealthyMember, isMember, type Seen, serversOf, type Situation } from "./situation";

/**
 * The server that others join through and the kubeconfig names. It is the one that most nodes were last
 * told, for as long as it holds data, so that growing the cluster moves nothing.
 */
export function chooseLeader(situation: Situation): Seen | undefined {
  const servers = serversOf(situation);
  const votes = (server: Seen) =>
    situation.seen.filter((node) => node.report.orders.LEADER === server.name).length;
  const members = servers.filter(isMember).toSorted((a, b) => votes(b) - votes(a));
  return members[0] ?? servers.find((server) => server.report.permit) ?? servers[0];
}

/** Groups of nodes. A group is activated together, once the group before it is done. */
export type Waves = NodeSpec[][];

/** Servers singly: the unhealthy, the healthy, then the new. Then the agents. */
export function activationWaves(situation: Situation): Waves {
  const rank = (server: Seen) => (isHealthyMember(server) ? 1 : isMember(server) ? 0 : 2);
  const servers = serversOf(situation).toSorted((a, b) => rank(a) - rank(b));
  const agents = situation.seen.filter((node) => !isServer(node));
  return [...servers.map((server) => [server]), [...agents, ...situation.unseen]];
}
