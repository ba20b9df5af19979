// Looking out for the hosts of removed nodes that no run could uninstall. Such a host still has its credentials.
import { isIP } from "node:net";
import { isServer, memberRole } from "../config/roles";
import { type ClusterView, memberOf } from "../model/cluster-view";
import type { Sighting } from "../plan/returned";
import { knock } from "../remote/knock";
import type { Target } from "../remote/target";
import { type Identified, identify } from "./identify";
import type { Removed, Roster } from "./jobs";

type Outcome = "uninstalled" | "missed";

/**
 * The roster is written before a removal, so it cannot say how that ended. The server that deleted the Node keeps this
 * line instead. If the line is lost, the host is looked for, which does no harm.
 */
export const removalRecord = ({ name, removed = "" }: Removed, outcome: Outcome): string =>
  `${name} ${outcome} ${removed}`.trim();

/** `records` are those of all servers that answer. */
export const outcomeOf = (target: Removed, records: string[]): Outcome | undefined =>
  (["uninstalled", "missed"] as const).find((outcome) => records.includes(removalRecord(target, outcome)));

export async function readRemovalRecords(nodes: Target[]): Promise<string[]> {
  const servers = await Promise.all(nodes.filter(isServer).map(identify));
  return servers.flatMap(({ removals = [] }) => removals);
}

export const removedIn = ({ departed, watched = [] }: Roster): Removed[] => [...departed, ...watched];

/** What the cluster has under a node's name. */
function traceOf(name: string, cluster?: ClusterView): { address?: string; isDown: boolean } | undefined {
  const node = cluster?.nodes.find((each) => each.name === name);
  const member = cluster && memberOf(cluster, name);
  if (!node && !member) return undefined;
  return { address: node?.address ?? member?.address, isDown: member ? member.silent : !node?.ready };
}

/** DHCP may have given the host another address, and then only the cluster knows where it is. */
export async function followTrace(host: Identified, cluster?: ClusterView): Promise<Identified> {
  const { address } = traceOf(host.target.name, cluster) ?? {};
  if (host.presence === "node" || !address || !isIP(address) || address === host.target.host) return host;
  const there = await identify({ ...host.target, foundAt: address });
  return there.presence === "node" || there.presence === "blank" ? there : host;
}

/** For a host that is most likely off. Undefined if nothing greets at its address. */
export const identifyIfOn = async (target: Target): Promise<Identified | undefined> =>
  (await knock(target)) ? identify(target) : undefined;

export type FoundHost = Sighting & { identified: Identified };

async function lookFor(
  target: Removed,
  { declared }: Roster,
  cluster?: ClusterView,
): Promise<Omit<FoundHost, "wasMissed"> | undefined> {
  const { name, role } = target;
  const trace = traceOf(name, cluster);
  const identified = trace ? await followTrace(await identify(target), cluster) : await identifyIfOn(target);
  if (!identified) return undefined;

  const wouldVote = identified.holdsEtcdData === true || role === memberRole(declared);
  const mayRejoin = wouldVote && !(cluster && memberOf(cluster, name));
  const host = identified.target.foundAt ?? target.host;
  if (identified.presence === "node") return { name, host, state: "back", mayRejoin, identified };
  if (!trace) return undefined;
  // A run that was killed between the uninstall and the deletion of the Node leaves this.
  const isErased = identified.presence === "blank" && host === trace.address;
  const state = trace.isDown || isErased ? "remains" : "stranger";
  return { name, host: trace.address ?? host, state, mayRejoin, identified };
}

/** Changes nothing, and asks no host that is known to have been uninstalled. */
export async function lookForRemoved(
  roster: Roster,
  records: string[],
  cluster?: ClusterView,
): Promise<FoundHost[]> {
  const found = removedIn(roster)
    .filter((target) => outcomeOf(target, records) !== "uninstalled")
    .map(async (target) => {
      const host = await lookFor(target, roster, cluster);
      const wasMissed = !roster.departed.includes(target) || outcomeOf(target, records) === "missed";
      return host ? [{ ...host, wasMissed }] : [];
    });
  return (await Promise.all(found)).flat();
}

/** The watched hosts that answer with their node's mark. The others have no say in a destroy or a restore. */
export async function watchedAndBack({ watched = [] }: Pick<Roster, "watched">): Promise<Identified[]> {
  const hosts = await Promise.all(watched.map(identify));
  return hosts.filter(({ presence }) => presence === "node");
}
