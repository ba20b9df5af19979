// Most runs change nothing, or add an agent. They can leave out the operations that look after the cluster as a whole.
import { type Action, has } from "../model/actions";
import { cordonAnnotation, patchingAnnotation } from "../model/labels";
import type { Situation } from "../model/situation";
import type { HostPlan } from "./actions";

const forNewAgent: Action["kind"][] = ["prepare-reboot", "format-disk", "restore-volumes", "join"];

/** The cluster works and every listed host answers. Of those hosts, the run changes only new agents, and the Nodes' labels. */
export const isQuiet = ({ cluster }: Situation, hosts: HostPlan[]): boolean =>
  cluster !== undefined &&
  hosts.every(({ role, newAt, actions }) =>
    actions.every(
      ({ kind }) => kind === "label" || (role === "agent" && newAt && forNewAgent.includes(kind)),
    ),
  );

/** In a quiet run: whether a Node is to get labels or taints, or has a sign that an earlier run left on it. */
export function hasLabelWork({ spec, cluster }: Situation, hosts: HostPlan[]): boolean {
  const added = spec.nodes.filter(({ name }) => hosts.some((host) => host.name === name && host.newAt));
  return (
    hosts.some(({ actions }) => has(actions, "label")) ||
    added.some(({ labels, taints }) => Object.keys(labels).length + taints.length > 0) ||
    (cluster?.nodes ?? []).some(
      ({ annotations }) => annotations[cordonAnnotation] || annotations[patchingAnnotation],
    )
  );
}
