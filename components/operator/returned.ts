// Looking out for the hosts of removed nodes that no run could uninstall. Such a host still has its credentials.
import { isIP } from "node:net";
import { reportFailure } from "../base/progress";
import { isServer, memberRole } from "../config/roles";
import { type ClusterView, memberOf } from "../model/cluster-view";
import type { Sighting } from "../plan/returned";
import { knock } from "../remote/knock";
import type { Target } from "../remote/target";
import { questionSeconds, visit } from "../remote/visit";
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

/** Tells one removal from every other. */
export const removalId = ({ name, host, removed = "" }: Removed): string => `${name} ${host} ${removed}`;

/** A superseded host goes by its address, since its name is another's. */
export const isListedAgain = (old: Removed, nodes: Pick<Target, "name" | "host">[]): boolean =>
  nodes.some(({ name, host }) => (old.superseded ? host === old.host : name === old.name));

/** A host with two addresses shows its mark at both. Its boot id is read twice, so that a reboot does not pass for a second host. */
async function areTwoHosts(old: Target, successor: Target): Promise<boolean> {
  const bootId = async (target: Target) =>
    (await visit(target, "boot-id", {}, { seconds: questionSeconds })).bootId;
  const compare = async () => {
    const [first, other, again] = [await bootId(old), await bootId(successor), await bootId(old)];
    return first === again && first !== other;
  };
  return (await compare().catch(reportFailure)) === true;
}

export type FoundHost = Sighting & { id: string; identified: Identified };

interface Search {
  roster: Roster;
  /** From `readRemovalRecords`, or from a survey. */
  records: string[];
  cluster?: ClusterView;
  /** Whether a host gets the usual time to answer, although the cluster has no trace of it. */
  patient?: boolean;
}

type Seen = Pick<FoundHost, "host" | "state" | "identified">;

async function lookFor(target: Removed, { roster, cluster, patient }: Search): Promise<Seen | undefined> {
  const trace = target.superseded ? undefined : traceOf(target.name, cluster);
  const atItsAddress = await (trace || patient ? identify(target) : identifyIfOn(target));
  const identified = atItsAddress && trace ? await followTrace(atItsAddress, cluster) : atItsAddress;
  if (!identified) return undefined;

  const host = identified.target.foundAt ?? target.host;
  if (identified.presence === "node") {
    const successor = target.superseded && roster.declared.find(({ name }) => name === target.name);
    return successor && !(await areTwoHosts(target, successor))
      ? undefined
      : { host, state: "back", identified };
  }
  if (!trace) return undefined;
  // A run that was killed between the uninstall and the deletion of the Node leaves a blank host.
  const isGone = host === trace.address && (trace.isDown || identified.presence === "blank");
  return { host: trace.address ?? host, state: isGone ? "remains" : "stranger", identified };
}

/** Changes nothing, and asks no host that is known to have been uninstalled. */
export async function lookForRemoved(
  search: Search,
  targets = removedIn(search.roster),
): Promise<FoundHost[]> {
  const { roster, records, cluster } = search;
  const found = targets
    .filter((target) => outcomeOf(target, records) !== "uninstalled")
    .map(async (target): Promise<FoundHost[]> => {
      const seen = await lookFor(target, search);
      if (!seen) return [];
      const { name, role } = target;
      const wouldVote = seen.identified.holdsEtcdData === true || role === memberRole(roster.declared);
      return [
        {
          ...seen,
          name,
          id: removalId(target),
          wasMissed: !roster.departed.includes(target) || outcomeOf(target, records) === "missed",
          mayRejoin: wouldVote && !(cluster && memberOf(cluster, name)),
          superseded: target.superseded,
        },
      ];
    });
  return (await Promise.all(found)).flat();
}

/** The watched hosts that answer with their node's mark. The others have no say in a destroy or a restore. */
export async function watchedAndBack({ watched = [] }: Pick<Roster, "watched">): Promise<Identified[]> {
  const hosts = await Promise.all(watched.map(identify));
  return hosts.filter(({ presence }) => presence === "node");
}
