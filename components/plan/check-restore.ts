import { type Finding, refusal, warning } from "../base/findings";
import { namesOf } from "../base/lists";
import { restoreSource } from "../config/restore";
import { isDeclaredMember } from "../config/roles";
import { hasJoined, holdsEtcdData, type Situation } from "../model/situation";
import { distributionOf } from "../software";
import { plannedMove } from "./check-moves";
import { checkAllAnswered, lastKnownSize, quorumIsLost } from "./recovery";

const unused = (key: string, why: string) =>
  warning({
    code: "restore-unused",
    key: `restore.${key}`,
    cause: `it is not used, since ${why}.`,
    remedy: "Take it out.",
  });

function checkSurvivor({ spec, reachable }: Situation, survivor: string): Finding[] {
  const members = reachable.filter(holdsEtcdData);
  const candidates = members.filter((node) => isDeclaredMember(node, spec));
  if (!candidates.some(({ name }) => name === survivor)) {
    return [
      refusal({
        code: "survivor-has-no-data",
        key: "restore.survivor",
        cause: `${survivor} is not a server that holds this cluster's data.`,
        remedy:
          candidates.length > 0
            ? `Name one that is (${namesOf(candidates)}), or take the setting out.`
            : "No listed server that answers holds it. Bring one back, or take the setting out.",
      }),
    ];
  }
  if (!quorumIsLost(members)) return [unused("survivor", "the servers can make a quorum")];
  const doubts = checkAllAnswered(spec.nodes, reachable);
  if (doubts.length > 0) return doubts;
  const [newest] = candidates.toSorted((a, b) => b.report.revision - a.report.revision);
  const isBehind = candidates.some(
    ({ name, report }) => name === survivor && report.revision < (newest?.report.revision ?? 0),
  );
  return [
    warning({
      code: "etcd-reset",
      node: survivor,
      cause: `etcd will be reset to ${survivor} alone. Writes that never reached its database are lost.`,
      remedy: isBehind
        ? `${newest?.name} has more writes. To keep those, name it as the survivor instead.`
        : undefined,
    }),
  ];
}

/** What happens where the servers cannot carry the cluster: a founding, a restore, or a refusal. */
export function checkRestore(situation: Situation): Finding[] {
  const { spec } = situation;
  const { snapshot, survivor } = spec.restore;
  const members = situation.reachable.filter(holdsEtcdData);
  const source = restoreSource(spec.restore);
  if (survivor) return checkSurvivor(situation, survivor);
  if (members.length === 0) {
    return source
      ? [warning({ code: "restore", cause: `The cluster will be restored from ${source}.` })]
      : distributionOf(spec).checkFounding(spec);
  }

  // A backup's time also counts for the volumes of a host that has yet to join.
  const isUnused = snapshot || (source && situation.reachable.every(hasJoined));
  const findings = isUnused
    ? [unused(snapshot ? "snapshot" : "backup", `${namesOf(members)} holds the cluster`)]
    : [];
  if (plannedMove(situation)) return findings;
  // A stopped member may be all that hides living servers that are no longer declared.
  // A founder whose API has never worked is the whole of etcd, and this run may bring the change that mends it.
  if (quorumIsLost(members) && members.every(({ report }) => report.running && !report.founding)) {
    findings.push(
      refusal({
        code: "no-quorum",
        cause: `etcd has no quorum: of ${lastKnownSize(members)} servers, only ${namesOf(members)} answers with its data.`,
        remedy: `Bring the others back. If they are lost, set restore.survivor: ${members[0]?.name}.`,
      }),
    );
  }
  return findings;
}
