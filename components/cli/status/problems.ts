// All that is wrong with a cluster: first the cluster as a whole, then each node.
import { type Finding, warning } from "../../base/findings";
import { namesOf } from "../../base/lists";
import { declaredMembers, isServer } from "../../config/roles";
import { holdsEtcdData } from "../../model/situation";
import { checkSplit, partitionsAmong, reportPartitions } from "../../plan/check-quorum";
import { moveAmong } from "../../plan/moves";
import { lastKnownSize, quorumIsLost } from "../../plan/recovery";
import { checkKubeNode, nodeProblems } from "./node-problems";
import { type Observation, unlistedNodes } from "./observation";
import { membershipOf } from "./rows";

/** No member that answered has a quorum, nor would they have one if all of them were started. */
function lacksQuorum({ reporting, cluster }: Observation): boolean {
  const members = reporting.filter(holdsEtcdData);
  return !cluster && members.length > 0 && quorumIsLost(members);
}

/** For when no server has listed the cluster's nodes. */
function explainSilence(seen: Observation): Finding[] {
  const { listed, reporting, absent, netboot } = seen;
  if (netboot?.problem) return [warning({ code: "api-down", ...netboot.problem })];
  // Its API may well work. The node's own finding says what is left to do.
  if (reporting.some(({ report }) => report.data === "sqlite")) return [];

  const members = reporting.filter(holdsEtcdData);
  if (!seen.cluster && moveAmong(members)?.way === "reset") {
    const cause = "The API is down, because too many of etcd's members have new addresses.";
    return [warning({ code: "quorum-lost", cause, remedy: "Run `pulumi up`." })];
  }
  if (lacksQuorum(seen)) {
    const gone = declaredMembers(listed).filter((node) => !members.some(({ name }) => name === node.name));
    return [
      warning({
        code: "quorum-lost",
        cause: `The API is down, because etcd has no quorum. Of its ${lastKnownSize(members)} members, only ${namesOf(members)} answered with its data.`,
        remedy: [
          `Bring ${namesOf(gone) || "the other members"} back, at the same address. The cluster then goes on by itself.`,
          'If they are lost for good, see "One server of three is left" in docs/recovery.md.',
        ],
      }),
    ];
  }

  const unasked = absent.filter(({ absence }) => absence.code !== "blank-host");
  const mayHoldData = [...unasked, ...reporting.filter(({ report }) => report.data === "unknown")];
  if (
    members.length === 0 &&
    !declaredMembers(listed).some(({ name }) => mayHoldData.some((node) => node.name === name))
  ) {
    return [
      warning({
        code: "no-cluster",
        cause: "No host holds the cluster's data.",
        remedy: [
          "If the stack's first `pulumi up` did not finish, run it again.",
          'If the cluster has worked before, see "Every server is lost" in docs/recovery.md.',
        ],
      }),
    ];
  }
  const silent = unasked.filter(isServer);
  return [
    warning({
      code: silent.length > 0 ? "api-unknown" : "api-down",
      cause:
        silent.length > 0
          ? `It is not known whether the API works, because ${namesOf(silent)} could not be asked.`
          : "The API is down on every server.",
      remedy: "Mend the servers' problems, which follow.",
    }),
  ];
}

/** While the cluster works, but with fewer members than it should have. */
function checkMargin(seen: Observation): Finding[] {
  const voters = seen.cluster?.members.filter(({ voter }) => voter) ?? [];
  const down = voters.filter(({ name, silent }) => {
    const node = seen.listed.find((each) => each.name === name);
    return node ? membershipOf(node, seen) === "down" : silent;
  });
  if (down.length === 0) return [];
  const spare = Math.floor((voters.length - 1) / 2) - down.length;
  const margin = spare > 0 ? `It can afford to lose ${spare} more.` : "The cluster stops if one more fails.";
  return [
    warning({
      code: "members-down",
      cause: `etcd works without ${namesOf(down)}, on ${voters.length - down.length} of its ${voters.length} members. ${margin}`,
      remedy: `Bring ${namesOf(down)} back before you restart any other member.`,
    }),
  ];
}

/** A Ready node that joined by other means is the user's own business, and so is every node of a netboot stack. */
function checkUnlisted(seen: Observation): Finding[] {
  const names = [...unlistedNodes(seen), ...(seen.cluster?.members ?? [])].map(({ name }) => name);
  const { returned = [] } = seen;
  const hasReturned = (name: string) => returned.some(({ node }) => node === name);
  const lingering = seen.departed.filter((name) => names.includes(name) && !hasReturned(name));
  return [
    ...returned,
    ...lingering.map((name) =>
      warning({
        code: "removal-unfinished",
        node: name,
        cause: `${name} is no longer listed, but is still in the cluster.`,
        remedy: "Unless a run is still under way, run `pulumi up`.",
      }),
    ),
    ...unlistedNodes(seen)
      .filter(({ name }) => !lingering.includes(name) && !hasReturned(name))
      .flatMap((node) => checkKubeNode(node, node.address ?? "no address", false))
      .map((finding) =>
        finding.code === "not-ready"
          ? {
              ...finding,
              remedy: `${finding.remedy}\nIf the host is gone for good, run \`kubectl delete node ${finding.node}\`.`,
            }
          : finding,
      ),
  ];
}

export function problemsOf(seen: Observation): Finding[] {
  const { listed, reporting, absent, cluster } = seen;
  const partitions = partitionsAmong(reporting);
  const quorumLost = lacksQuorum(seen);
  const ofNodes = [
    ...absent.map(({ name, absence }) => warning({ node: name, ...absence })),
    ...reporting.flatMap((node) => nodeProblems(node, seen, quorumLost)),
  ];
  return [
    ...(cluster ? checkMargin(seen) : explainSilence(seen)),
    ...checkSplit(reporting.filter(holdsEtcdData)),
    ...(partitions.length > 0 ? [reportPartitions(partitions)] : []),
    ...listed.flatMap(({ name }) => ofNodes.filter(({ node }) => node === name)),
    ...checkUnlisted(seen),
  ];
}
