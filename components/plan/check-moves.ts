// What preview says of members of etcd that have new addresses.
import { type Finding, refusal, warning } from "../base/findings";
import { listed, namesOf } from "../base/lists";
import { minorOf } from "../base/versions";
import { isDeclaredMember } from "../config/roles";
import type { Action } from "../model/actions";
import { changesVersion } from "../model/applied";
import { describe } from "../model/describe";
import {
  holdsEtcdData,
  isInControlPlane,
  mayReboot,
  type ReachableNode,
  type Situation,
} from "../model/situation";
import { distributionOf } from "../software";
import { type Move, moveAmong } from "./moves";
import { hasMoved, lastKnownSize, quorumIsLost } from "./recovery";

/** The move that this run deals with. Where restore.survivor takes effect, the user has chosen the data already. */
export function plannedMove({ spec, reachable, cluster }: Situation): Move<ReachableNode> | undefined {
  const members = reachable.filter(holdsEtcdData);
  return spec.restore.survivor && quorumIsLost(members) ? undefined : moveAmong(members, cluster);
}

/** Whether this run resets etcd for a move, to the data of this node or of another. */
export const isResetForMove = (node: ReachableNode, situation: Situation): boolean =>
  holdsEtcdData(node) && plannedMove(situation)?.way === "reset";

export function moveActions(node: ReachableNode, situation: Situation): Action[] {
  const { way, displaced = [], inPlace = [] } = plannedMove(situation) ?? {};
  if (!isResetForMove(node, situation)) {
    const words = "leaves etcd, sets its etcd data aside and joins again";
    return way === "rejoin" && displaced.includes(node) && isDeclaredMember(node, situation.spec)
      ? [{ kind: "forget", words }]
      : [];
  }
  if (displaced.length + inPlace.length === 1)
    return [{ kind: "reset", words: "stopped; etcd is reset to its new address, and keeps its data" }];
  return [
    { kind: "reset", words: "stopped; etcd is reset to its data if that is the newest" },
    { kind: "forget", words: "if not, it sets that data aside and joins again" },
  ];
}

function whatMoved(displaced: ReachableNode[]): string {
  const moved = displaced.filter(({ report }) => !report.superseded || hasMoved(report));
  if (moved.length === 0) return "An earlier run has begun to reset etcd";
  return `${listed(moved.map(({ name }) => name))} ${moved.length === 1 ? "has a new address" : "have new addresses"}`;
}

function refuseStuck({ displaced, inPlace }: Move<ReachableNode>, { spec, cluster }: Situation): Finding {
  const members = [...inPlace, ...displaced];
  const size = cluster?.members.filter(({ voter }) => voter).length ?? lastKnownSize(members);
  const [survivor] = members
    .filter((node) => isDeclaredMember(node, spec))
    .toSorted(
      (a, b) =>
        Number(a.report.superseded) - Number(b.report.superseded) || b.report.revision - a.report.revision,
    );
  return refusal({
    code: "server-moved",
    cause:
      `${whatMoved(displaced)}, which leaves etcd no quorum. ` +
      `A reset needs all of its ${size} members, and only ${namesOf(members)} answered with its data.`,
    remedy: [
      "Bring the others back, and list each with its present `host`.",
      ...(survivor && quorumIsLost(members)
        ? [`If they are lost, delete their entries and set restore.survivor: ${survivor.name}.`]
        : ["If they are lost, give the hosts their addresses back, and first remove the lost ones."]),
    ],
  });
}

/** A reset may have to take any member's data, and a member joins again only through one that stays. */
function checkDemotions({ way, displaced, inPlace }: Move<ReachableNode>, { spec }: Situation): Finding[] {
  const stays = (node: ReachableNode) => isDeclaredMember(node, spec);
  const needed = way === "reset" ? [...displaced, ...inPlace] : inPlace.some(stays) ? [] : inPlace;
  const demoted = needed.filter((node) => !stays(node));
  if (demoted.length === 0) return [];
  return [
    refusal({
      code: "moved-and-demoted",
      cause: `${whatMoved(displaced)}, and etcd needs ${namesOf(demoted)} to mend that.`,
      remedy: `Leave ${namesOf(demoted)} a server for this run, and change its role in the next.`,
    }),
  ];
}

function reportReset({ displaced, inPlace }: Move<ReachableNode>): Finding {
  const members = [...displaced, ...inPlace];
  const how =
    members.length === 1
      ? ", so etcd will be reset to it, with the data that it has."
      : `, which leaves etcd no quorum. Every member is stopped, and etcd will be reset to the one with the newest data.`;
  return warning({
    code: "move-resets-etcd",
    cause:
      `${whatMoved(displaced)}${how} A copy of that data is kept first, as a snapshot. ` +
      "After a power cut, it may lack the writes of the last moments.",
  });
}

/**
 * An upgrade that drains servers, or that changes the minor version, needs a control plane that works. One that has
 * begun cannot be taken back, and so is let through.
 */
function checkUpgrade({ spec, reachable }: Situation): Finding[] {
  const controlPlane = reachable.filter(isInControlPlane);
  const moved = controlPlane.find(({ report }) => hasMoved(report));
  if (!moved || !controlPlane.every((node) => changesVersion(node, spec))) return [];
  const { VERSION = "" } = moved.report.settings;
  if (!distributionOf(spec).drainsServers && minorOf(VERSION) === minorOf(spec.version)) return [];
  return [
    refusal({
      code: "moved-and-upgraded",
      key: "version",
      cause: `${describe(moved)} has a new address, and cannot also be upgraded in the same run.`,
      remedy: `Put ${VERSION} back for this run, and upgrade in the next.`,
    }),
  ];
}

/** A copy of a member's card looks like that member at a new address. Only the original, which still works, gives it away. */
function checkCopies({ spec, reachable }: Situation): Finding[] {
  const listedAddresses = [
    spec.api.vip,
    ...spec.nodes.map(({ host, address }) => address ?? host),
    ...reachable.map(({ report }) => report.address),
  ];
  return reachable
    .filter(({ report }) => report.oldAddressWorks && !listedAddresses.includes(report.joinedAddress))
    .map((node) =>
      refusal({
        code: "copy-of-member",
        node: node.name,
        cause: `${describe(node)} seems to be a copy of ${node.name}, which still works at ${node.report.joinedAddress}.`,
        remedy: [
          `To keep the newer data, set nodes.${node.name}.host to ${node.report.joinedAddress}, and power the copy off.`,
          "To give that up and go on with the copy, power the other host off, and do not power it on again before re-imaging it.",
        ],
      }),
    );
}

export function checkMoves(situation: Situation): Finding[] {
  // Hosts that are listed under each other's names seem to have moved, and are refused for what they are.
  if (
    situation.reachable.some(
      (node) => isInControlPlane(node) && !node.adopted && node.report.name !== node.name,
    )
  )
    return [];
  const copies = checkCopies(situation);
  if (copies.length > 0) return copies;
  const move = plannedMove(situation);
  const upgrade = checkUpgrade(situation);
  if (!move) return upgrade;
  if (move.way === "stuck") return [...upgrade, refuseStuck(move, situation)];
  const refusals = [...upgrade, ...checkDemotions(move, situation)];
  if (move.way === "rejoin") return refusals;
  const reboots = [...move.displaced, ...move.inPlace].some(mayReboot)
    ? ", and may be while its members reboot"
    : "";
  const outage = warning({ code: "api-outage", cause: `The API is down while etcd is reset${reboots}.` });
  return [...refusals, reportReset(move), outage];
}
