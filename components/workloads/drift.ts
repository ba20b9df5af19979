// What has become of an object since it was applied, where `kubectl apply` would act and Pulumi's saved state cannot know.
import type { LiveMetadata } from "./live";
import { isKind, type KubeObject, valueAt } from "./objects";

/** Only an object that `needsBody` has more than its metadata. */
export interface Live {
  metadata: LiveMetadata;
  [key: string]: unknown;
}

/** Undefined if that could not be told. */
export type Sighting = Live | "absent" | undefined;

/** The key under which each kind has its strategy, and the one that forbids `rollingUpdate`. */
const strategies = [
  { kind: "Deployment", key: "strategy", type: "Recreate" },
  { kind: "StatefulSet", key: "updateStrategy", type: "OnDelete" },
];

const strategyOf = (object: KubeObject) =>
  strategies.find(
    ({ kind, key, type }) => isKind(object, kind) && valueAt(object, ["spec", key, "type"]) === type,
  );

export const needsBody = (object: KubeObject): boolean =>
  isKind(object, "Job") || Boolean(strategyOf(object));

/**
 * The API server fills in `rollingUpdate` by itself, so applying cannot take it out, and then refuses it beside the new
 * strategy. This is the change that must come first, if one must.
 */
export function strategyChange(
  object: KubeObject,
  live: Sighting,
): { key: string; type: string } | undefined {
  const strategy = strategyOf(object);
  return strategy && valueAt(live, ["spec", strategy.key, "rollingUpdate"]) ? strategy : undefined;
}

export function hasFailed(object: KubeObject, live: Sighting): boolean {
  const conditions = (valueAt(live, ["status", "conditions"]) ?? []) as { type: string; status: string }[];
  return (
    isKind(object, "Job") &&
    conditions.some(({ type, status }) => ["Failed", "FailureTarget"].includes(type) && status === "True")
  );
}

/** Kubernetes deletes such a Job once it has ended, so that its absence is no reason to run it again. */
export const expires = (object: KubeObject): boolean =>
  isKind(object, "Job") && typeof valueAt(object, ["spec", "ttlSecondsAfterFinished"]) === "number";
