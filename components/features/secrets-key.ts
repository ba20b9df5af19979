// The key that encrypts Secrets. plan/check-secrets-key.ts has the checks of a living cluster.
import { type Finding, refusal } from "../base/findings";
import { isServer } from "../config/roles";
import type { Spec } from "../config/schema";
import type { Action } from "../model/actions";
import { flag, readFacts, text } from "../model/facts";
import type { Feature } from "../model/feature";
import type { Applied } from "../model/report";
import { holdsEtcdData, type ReachableNode, type Situation } from "../model/situation";
import { distributionOf } from "../software";

const facts = {
  /** The value of rotate.secretsKey for which the key was last replaced. */
  keyRotatedFor: text,
  /** The value for which a rotation has begun, and has not finished. */
  keyRotatingFor: text,
  /** The server is ready to encrypt, but the cluster has yet to get its first key. */
  secretsArePlain: flag,
};

export const keyFactsOf = ({ report }: ReachableNode) => readFacts(facts, report.facts);

function check(spec: Spec): Finding[] {
  const because = (cause: string, remedy = "Take it out.") => [
    refusal({ code: "cannot-rotate", key: "rotate.secretsKey", cause, remedy }),
  ];
  const { encryption } = distributionOf(spec);
  if (spec.rotate.secretsKey === undefined) return [];
  if (spec.netboot) return because("Bramble does not reach netbooted servers.");
  const obstacle = encryption.obstacle(spec);
  if (obstacle) return because(obstacle);
  if (encryption.isOn(spec)) return [];
  return because(
    "this cluster does not encrypt its Secrets, so there is no key.",
    `Set ${encryption.key} to true as well, and the same run encrypts them. That cannot be turned off again.`,
  );
}

/** Whether a server that was last given `before` starts to encrypt in this run. */
export function turnsEncryptionOn(spec: Spec, before: Applied["settings"] | undefined): boolean {
  const { encryption } = distributionOf(spec);
  if (!encryption.key || !encryption.isOn(spec) || before?.ROLE !== "server" || !before.FIXED) return false;
  return JSON.parse(before.FIXED)[encryption.key] !== "true";
}

/** A cluster that this run founds has a new key anyway. One that it restores has the snapshot's. */
export function keyRotationIsDue({ spec, reachable }: Situation): boolean {
  const asked = spec.rotate.secretsKey?.toString();
  if (asked === undefined) return false;
  if (!reachable.some(holdsEtcdData)) return spec.adopt || Object.keys(spec.restore).length > 0;
  return !reachable.some((node) => isServer(node) && keyFactsOf(node).keyRotatedFor === asked);
}

const keyActions = (spec: Spec, isFirst: boolean): Action[] => [
  { kind: "rotate", words: isFirst ? "begins to encrypt Secrets" : "gets a new key for Secrets" },
  { kind: "restart", words: `${distributionOf(spec).encryption.restarts} restarts three times for the key` },
];

export const secretsKey: Feature = {
  facts,
  check,
  settings(spec, node) {
    const { key, isOn } = distributionOf(spec).encryption;
    return {
      SECRETS_ENCRYPTED: isServer(node) && key !== undefined ? isOn(spec) : undefined,
      SECRETS_KEY: isServer(node) ? spec.rotate.secretsKey : undefined,
    };
  },
  titles: { SECRETS_KEY: "rotate.secretsKey" },
  actions(situation, node) {
    if (!isServer(node) || !keyRotationIsDue(situation)) return [];
    const { spec } = situation;
    return keyActions(
      spec,
      turnsEncryptionOn(spec, node.report.settings) || keyFactsOf(node).secretsArePlain,
    );
  },
  actionsWithoutSurvey(spec, node, before) {
    const { secretsKey } = spec.rotate;
    const isNew = before && secretsKey !== undefined && before.SECRETS_KEY !== `${secretsKey}`;
    return isServer(node) && isNew ? keyActions(spec, turnsEncryptionOn(spec, before)) : [];
  },
};
