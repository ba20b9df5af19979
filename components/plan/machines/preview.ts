// The VMs' part in a preview, and what the stack's state shows to be wrong with them.
import type { Finding } from "../../base/findings";
import { restoreSource } from "../../config/restore";
import { declaredMembers } from "../../config/roles";
import type { NodeSpec, Spec } from "../../config/schema";
import { type Action, when } from "../../model/actions";
import { softwareOf } from "../../software";
import type { HostPlan } from "../actions";
import { joinAction } from "../changes";
import { checkStillThere } from "../founding";
import type { LastRun } from "../last-run";
import { isGone, type SeenVm, workOn } from "./vms";

/** A stopped VM cannot tell which address it will get, so a preview names the most that a new one takes. */
function ifItMoves(node: NodeSpec, { nodes }: Spec): string {
  const members = declaredMembers(nodes);
  if (!members.some(({ name }) => name === node.name)) return "the cluster follows if its address changes";
  const way = members.length > 2 ? "it joins etcd again, or etcd is reset" : "etcd is reset";
  return `if its address changes, ${way} and keeps its data`;
}

function actionsWith(actions: Action[], each: SeenVm, spec: Spec, lastRun?: LastRun): Action[] {
  const { node, seen } = each;
  const words = spec.machines && workOn(each, spec.machines);
  if (!words) return actions;
  const work: Action = { kind: "vm", words };
  if (!lastRun?.nodes[node.name]) return [work, ...actions];
  if (isGone(seen)) {
    const forgotten: Action = {
      kind: "forget",
      words: "its earlier self is removed, because its VM was deleted",
    };
    return [work, ...(restoreSource(spec.restore) ? actions : [forgotten, joinAction(node, spec, true)])];
  }
  return [
    work,
    ...when(seen?.state === "stopped" && !node.address, "change", ifItMoves(node, spec)),
    ...actions,
    { kind: "may-restart", words: `${softwareOf(spec, node).serviceName(node)} restarts if it must` },
  ];
}

/** Puts what happens to each VM before what happens to its node. */
export const withVmActions = (hosts: HostPlan[], vms: SeenVm[], spec: Spec, lastRun?: LastRun): HostPlan[] =>
  hosts.map((host) => {
    const vm = vms.find(({ node }) => node.name === host.name);
    return vm ? { ...host, actions: actionsWith(host.actions, vm, spec, lastRun) } : host;
  });

/** New VMs are sure to be blank, so this needs no survey. */
export function checkClusterHasVms(vms: SeenVm[], spec: Spec, lastRun?: LastRun): Finding[] {
  const allGone = declaredMembers(spec.nodes).every(({ name }) =>
    vms.some(({ node, seen }) => node.name === name && isGone(seen)),
  );
  return lastRun && allGone ? checkStillThere(spec, undefined, "any") : [];
}
