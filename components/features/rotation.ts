// The settings that ask for new tokens. plan/rotation.ts has the checks of a living cluster, and docs/rotation.md the whole story.
import { type Finding, refusal } from "../base/findings";
import type { Spec } from "../config/schema";
import { list, readFacts } from "../model/facts";
import type { Feature } from "../model/feature";
import type { ReachableNode } from "../model/situation";
import { tokenKeys, tokenKinds } from "../model/token-log";
import { distributionOf } from "../software";

const facts = {
  /** The SHA-256 of each token that this server has seen replaced, or keeps for older snapshots. */
  retiredTokens: list,
};

export const rotationFactsOf = ({ report }: ReachableNode) => readFacts(facts, report.facts);

const cannotRotate = (key: string, cause: string, remedy: string): Finding[] => [
  refusal({ code: "cannot-rotate", key: `rotate.${key}`, cause, remedy }),
];

function checkToken(spec: Spec, kind: (typeof tokenKinds)[number]): Finding[] {
  const key = tokenKeys[kind];
  if (spec.rotate[key] === undefined) return [];
  if (!distributionOf(spec).tokenPaths[kind]) {
    const cause = `${spec.distribution} has no ${kind} token. Each join gets a token of its own, which ends after 30 minutes.`;
    return cannotRotate(key, cause, "Take it out.");
  }
  if (spec[key] !== undefined) {
    const remedy = `Take it out, and give \`${key}\` a new value. Or take \`${key}\` out, for a generated one.`;
    return cannotRotate(key, `it asks for a generated token, but \`${key}\` is set.`, remedy);
  }
  if (spec.adopt) {
    const remedy = "Take it out until the cluster is adopted. Then take `adopt` out, and put it back.";
    return cannotRotate(key, "`adopt` keeps the tokens that the cluster has.", remedy);
  }
  if (spec.netboot?.candidateDisk) {
    const remedy = "Take it out. docs/rotation.md says how to start anew and keep the volumes.";
    return cannotRotate(key, "netbooted servers keep the old tokens on their disks.", remedy);
  }
  return [];
}

export const rotation: Feature = {
  facts,
  check: (spec) => tokenKinds.flatMap((kind) => checkToken(spec, kind)),
};
