// Whether a living cluster can take a first key for its Secrets, or a new one.
import { type Finding, refusal, warning } from "../base/findings";
import { namesOf } from "../base/lists";
import { isServer } from "../config/roles";
import { keyFactsOf, keyRotationIsDue, turnsEncryptionOn } from "../features/secrets-key";
import type { Encryption } from "../model/distribution";
import { holdsEtcdData, type Situation } from "../model/situation";
import { distributionOf } from "../software";
import { partitionsAmong } from "./check-quorum";
import { moveAmong } from "./moves";
import { describePartitions, mendPartition } from "./partitions";
import { checkAllThere } from "./rotation";

/** Without rotate.secretsKey, no run goes on with what an earlier one has begun. */
function reportUnfinished({ reachable }: Situation): Finding[] {
  const records = reachable.filter(isServer).map(keyFactsOf);
  const asked = records.map(({ keyRotatingFor }) => keyRotatingFor).find(Boolean);
  const unfinished = (cause: string, remedy: string) => [
    warning({ code: "key-rotation-unfinished", key: "rotate.secretsKey", cause, remedy }),
  ];
  if (asked) {
    const cause =
      "an earlier run did not finish replacing the key for Secrets, so the old key may still be in use.";
    return unfinished(cause, `Set it to ${asked} again, and run \`pulumi up\`.`);
  }
  if (!records.some(({ secretsArePlain }) => secretsArePlain)) return [];
  return unfinished(
    "the cluster has no key yet, so its Secrets are not encrypted.",
    "Give it a value, and run `pulumi up`.",
  );
}

/** A server that has moved joins again before the others restart, and k3s turns away one whose flags differ. */
function checkNoneRejoins({ spec, reachable, cluster }: Situation, { key }: Encryption): Finding[] {
  const move = moveAmong(reachable.filter(holdsEtcdData), cluster);
  const moved = move?.way === "rejoin" ? move.displaced.filter(isServer) : [];
  const lacksFlag = move?.inPlace.some(
    (node) => isServer(node) && turnsEncryptionOn(spec, node.report.settings),
  );
  if (moved.length === 0 || !lacksFlag) return [];
  return [
    refusal({
      code: "rotation-while-moving",
      cause: `${namesOf(moved)} has a new address, and cannot join again in the run that begins to encrypt Secrets.`,
      remedy: [
        `Take ${key} and rotate.secretsKey out for this run, and put them back in the next.`,
        `If a server already has that setting, delete the entry of ${namesOf(moved)} for this run instead.`,
      ],
    }),
  ];
}

function checkQuorum({ reachable }: Situation): Finding[] {
  const partitions = partitionsAmong(reachable);
  if (partitions.length === 0) return [];
  const cause = `A new key for Secrets restarts every server, which etcd cannot afford while ${describePartitions(partitions)}.`;
  return [refusal({ code: "quorum-at-risk", cause, remedy: mendPartition })];
}

export function checkSecretsKey(situation: Situation): Finding[] {
  const { spec } = situation;
  const { encryption } = distributionOf(spec);
  if (!encryption.isOn(spec)) return [];
  if (spec.rotate.secretsKey === undefined) return reportUnfinished(situation);
  if (!keyRotationIsDue(situation)) return [];
  const { restartsEtcd } = encryption;
  const isOutage = spec.nodes.filter(isServer).length < (restartsEtcd ? 3 : 2);
  return [
    ...checkAllThere(situation, "the new key for Secrets"),
    ...(restartsEtcd ? [...checkQuorum(situation), ...checkNoneRejoins(situation, encryption)] : []),
    ...(isOutage
      ? [warning({ code: "api-outage", cause: "The API is down while a server restarts for the new key." })]
      : []),
  ];
}
