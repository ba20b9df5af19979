import { isDeepStrictEqual } from "node:util";
import type { NodeSpec } from "../config/schema";
import type { KubeNode } from "./cluster-view";

export type LabelsAndTaints = Pick<NodeSpec, "labels" | "taints">;

/** Lists what Bramble set, so that it takes away its own labels and taints and nobody else's. */
const record = "bramble/managed";

/** Set while Bramble has the node cordoned, so that a run after an interrupted one can undo that. */
export const cordonAnnotation = "bramble/cordoned";

/** On a Node that has cordoned itself while a backup stops its pods. It takes that cordon off by itself. */
export const backupCordonAnnotation = "bramble/cordoned-for-backup";

/** Set from the start of a node's patch until a run has seen the node healthy, whoever has cordoned it. */
export const patchingAnnotation = "bramble/patching";

export const patchingPatch = (patching: boolean): object => ({
  metadata: { annotations: { [patchingAnnotation]: patching ? "true" : null } },
});

export const cordonPatch = (cordoned: boolean): object => ({
  metadata: { annotations: { [cordonAnnotation]: cordoned ? "true" : null } },
  spec: { unschedulable: cordoned || null },
});

export function parseTaint(text: string): KubeNode["taints"][number] {
  const [, key = "", value, effect = ""] = /^([^=:]*)(?:=([^:]*))?:(.*)$/.exec(text) ?? [];
  return { key, ...(value ? { value } : {}), effect };
}

const none = '{"labels":{},"taints":[]}';

/** Whether the declared labels and taints differ from those that Bramble last gave the Node. */
export const needsLabels = (node: KubeNode, wanted: LabelsAndTaints): boolean =>
  !isDeepStrictEqual(JSON.parse(node.annotations[record] ?? none), wanted);

/** The merge patch that gives a Node its declared labels and taints, if it needs one. */
export function labelPatch(node: KubeNode, wanted: LabelsAndTaints): object | undefined {
  const before: LabelsAndTaints = JSON.parse(node.annotations[record] ?? none);
  const slot = ({ key, effect }: KubeNode["taints"][number]) => `${key}:${effect}`;
  const ours = new Set([...before.taints, ...wanted.taints].map(parseTaint).map(slot));
  if (ours.size === 0 && Object.keys({ ...before.labels, ...wanted.labels }).length === 0) return undefined;

  const dropped = Object.fromEntries(Object.keys(before.labels).map((key) => [key, null]));
  return {
    metadata: {
      // The list of taints is replaced whole, so the patch must fail if somebody changed it meanwhile.
      resourceVersion: node.resourceVersion,
      labels: { ...dropped, ...wanted.labels },
      annotations: { [record]: JSON.stringify(wanted) },
    },
    spec: {
      taints: [...node.taints.filter((taint) => !ours.has(slot(taint))), ...wanted.taints.map(parseTaint)],
    },
  };
}
