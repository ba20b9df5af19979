import { isServer } from "../config/roles";
import { featuresOf } from "../features";
import { formatSettings } from "../model/settings";
import { addressesOf, type ReachableNode, type Situation } from "../model/situation";
import { isToBeRestored, reasonToRepair } from "./actions";
import { isResetForMove } from "./check-moves";

/** Why a host needs a visit although its bundle may be unchanged. */
function reasonToVisit(node: ReachableNode, situation: Situation): string | undefined {
  if (node.standing !== "ours") return "the host is not in the cluster";
  if (node.report.patchDue) return "it is due for a patch";
  if (node.report.rebootDue) return "it is due for a reboot";
  return reasonToRepair(node, situation);
}

/** The runtime settings without the one that every change of config renews. */
export const withoutLastChange = (runtimeSettings?: string): string | undefined =>
  runtimeSettings?.replace(/^LAST_CHANGE=.*\n/m, "");

/**
 * What the survey knows and a bundle cannot. It is an input of the node's resources, so it must be the same from run
 * to run until there is work to do. A value that marks one run's work, such as the time of a repair, is therefore read
 * back from the host and repeated.
 */
export function runtimeSettingsFor(
  node: ReachableNode,
  situation: Situation,
  leader: ReachableNode,
  now: string,
): string {
  const others = situation.spec.nodes.filter((other) => isServer(other) && other.name !== leader.name);
  const reason = reasonToVisit(node, situation);
  const last = node.standing === "ours" ? node.report.runtimeSettings : {};
  const servers = { LEADER: leader.name, SERVERS: addressesOf([leader, ...others], situation) };
  // After `pulumi stack import` of an older state, Pulumi believes that the host has the declared bundle, and knows
  // these servers. Only the host can tell.
  const isUpToDate =
    node.report.bundleDigest === node.bundle.digest &&
    last.LEADER === servers.LEADER &&
    last.SERVERS === servers.SERVERS;
  const times = {
    LAST_CHANGE: isUpToDate ? last.LAST_CHANGE : now,
    LAST_RESTORE: isToBeRestored(node, situation) ? now : last.LAST_RESTORE,
    LAST_MOVE: isResetForMove(node, situation) ? now : last.LAST_MOVE,
  };

  return formatSettings({
    LAST_REPAIR: reason ? `${now} ${reason}` : last.LAST_REPAIR,
    ...Object.fromEntries(Object.entries(times).filter(([, time]) => time)),
    REPLACES: node.standing === "leftover" ? node.report.owner : last.REPLACES,
    ORDERED_ADDRESS: node.report.address,
    ...servers,
    ...Object.assign(
      {},
      ...featuresOf(situation.spec, node).map((feature) => feature.runtimeSettings?.(situation, node)),
    ),
  });
}
