import { distributionOf } from "../distributions";
import { type Finding, refusal } from "../findings";
import { namesOf } from "../lists";
import { describe } from "../ssh/target";
import { changedFiles, hasJoined, type Seen, type Situation } from "./situation";

const rejoin = (name: string) =>
  `delete its entry and run \`pulumi up\`; then add it as ${name} and run it again.`;

function checkIdentity(node: Seen, { spec }: Situation): Finding[] {
  const { report } = node;
  if (report.name !== node.name) {
    return [
      refusal(
        `${describe(node)} is this cluster's node ${report.name}, and a node cannot be renamed.`,
        `Call it ${report.name} again. To rename it, ${rejoin(node.name)}`,
      ),
    ];
  }
  const changes = [
    ["role", report.settings.ROLE, node.role],
    ["address", report.joinedAddress, report.address],
    ["version", report.settings.VERSION, spec.version],
  ].filter(([, was, now]) => was !== now);
  return changes.map(([what, was, now]) =>
    refusal(
      `${describe(node)} would change its ${what} from ${was} to ${now}, which cannot be done in place.`,
      `Put ${was} back.`,
    ),
  );
}

function checkTokens({ spec, seen }: Situation): Finding[] {
  const { server, agent } = distributionOf(spec).tokenPaths;
  return Object.entries({ token: server, agentToken: agent }).flatMap(([key, path]) => {
    const holders = seen.filter(
      (node) =>
        hasJoined(node) && node.report.digests[path] && changedFiles(node).some((file) => file.path === path),
    );
    if (holders.length === 0) return [];
    return refusal(
      `${key}: it is not the token that the cluster has (on ${namesOf(holders)}), and the servers would refuse it.`,
      `Put the earlier value back, or take \`${key}\` out if there was none. It is in ${path} on those nodes.`,
    );
  });
}

/** A name that a living node holds cannot go to another host. */
function checkNameIsFree(node: Seen, { cluster }: Situation): Finding[] {
  const holder = cluster?.nodes.find(({ name }) => name === node.name);
  if (!holder?.ready || holder.address === node.report.address) return [];
  return [
    refusal(
      `${describe(node)} is a new host, but node ${node.name} is alive at ${holder.address}.`,
      "Put its host back. To move to the new host, add that under another name, and delete the old entry.",
    ),
  ];
}

/** Edits that a living cluster cannot follow. */
export function checkChanges(situation: Situation): Finding[] {
  return [
    ...situation.seen.flatMap((node) => (hasJoined(node) ? checkIdentity : checkNameIsFree)(node, situation)),
    ...checkTokens(situation),
  ];
}
