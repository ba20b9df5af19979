// The `rotate` settings. plan/rotation.ts has the checks of a living cluster, and docs/rotation.md the whole story.
import { type Finding, refusal } from "../base/findings";
import { isServer } from "../config/roles";
import type { Spec } from "../config/schema";
import type { Action } from "../model/actions";
import { list, readFacts, text } from "../model/facts";
import type { Feature } from "../model/feature";
import { holdsEtcdData, type ReachableNode, type Situation } from "../model/situation";
import { tokenKeys, tokenKinds } from "../model/token-log";
import { distributionOf } from "../software";

const facts = {
  /** The SHA-256 of each token that this server has seen replaced, or keeps for older snapshots. */
  retiredTokens: list,
  /** The value of rotate.secretsKey for which the key was last replaced. */
  keyRotatedFor: text,
  /** The value for which a rotation has begun, and has not finished. */
  keyRotatingFor: text,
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

function checkSecretsKey({ rotate, netboot, distribution, serverConfig }: Spec): Finding[] {
  const because = (cause: string, remedy = "Take it out.") => cannotRotate("secretsKey", cause, remedy);
  if (rotate.secretsKey === undefined) return [];
  if (distribution === "kubeadm")
    return because(`Bramble encrypts no Secrets under ${distribution}, so there is no key.`);
  if (netboot) return because("Bramble does not reach netbooted servers.");
  if (distribution === "k3s" && String(serverConfig["secrets-encryption"]) !== "true") {
    const remedy = "Take it out. A new cluster gets a key with `secrets-encryption: true` in serverConfig.";
    return because("this cluster does not encrypt its Secrets, so there is no key.", remedy);
  }
  if (serverConfig["secrets-encryption-provider"] === "secretbox")
    return because(`${distribution} cannot bring a secretbox key to every server before it uses it.`);
  return [];
}

/** A cluster that this run founds has a new key anyway. One that it restores has the snapshot's. */
export function keyRotationIsDue({ spec, reachable }: Situation): boolean {
  const asked = spec.rotate.secretsKey?.toString();
  if (asked === undefined) return false;
  const servers = reachable.filter(holdsEtcdData);
  if (servers.length > 0) return !servers.some((node) => rotationFactsOf(node).keyRotatedFor === asked);
  return spec.adopt || Object.keys(spec.restore).length > 0;
}

const keyActions = ({ distribution }: Spec): Action[] => [
  { kind: "rotate", words: "gets a new key for Secrets" },
  { kind: "restart", words: `${distribution} restarts three times for that key` },
];

export const rotation: Feature = {
  facts,
  check: (spec) => [...tokenKinds.flatMap((kind) => checkToken(spec, kind)), ...checkSecretsKey(spec)],
  settings: ({ rotate }, node) => ({ SECRETS_KEY: isServer(node) ? rotate.secretsKey : undefined }),
  titles: { SECRETS_KEY: "rotate.secretsKey" },
  actions: (situation, node) =>
    isServer(node) && keyRotationIsDue(situation) ? keyActions(situation.spec) : [],
  actionsWithoutSurvey(spec, node, before) {
    const { secretsKey } = spec.rotate;
    const isNew = before && secretsKey !== undefined && before.SECRETS_KEY !== `${secretsKey}`;
    return isServer(node) && isNew ? keyActions(spec) : [];
  },
};
