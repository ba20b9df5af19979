// The part of a preview's plan that rests on the stack's state: the removals and, with no survey, everything else.
import { isDeepStrictEqual } from "node:util";
import type { Finding } from "../base/findings";
import { restoreSource } from "../config/restore";
import {
  declaredMembers,
  isDeclaredMember,
  isServer,
  runsDistribution,
  traitsOf,
  vipRole,
} from "../config/roles";
import type { NodeSpec, Spec } from "../config/schema";
import { featuresOf } from "../features";
import { type Action, has, inOrder, when } from "../model/actions";
import { changeRestarts, type ComparedNode, isBehind, settingsOf } from "../model/applied";
import type { Bundle } from "../model/bundle";
import type { ClusterView } from "../model/cluster-view";
import type { Applied } from "../model/report";
import { softwareOf } from "../software";
import type { HostPlan } from "./actions";
import {
  changeActions,
  demoted,
  drainActions,
  fateOfData,
  foundingAction,
  joinAction,
  maintenanceActions,
  newRequests,
  promoted,
  relabelled,
  restartAction,
  snapshotFirst,
  stepActions,
} from "./changes";
import { checkFixedValues, checkKind } from "./check-fixed";
import { checkVersionStep } from "./check-version";
import type { LastRun, LastStart } from "./last-run";
import type { Plan } from "./plan";
import { type Listed, removals } from "./removals";
import type { Sighting } from "./returned";
import { checkNewTokens } from "./rotation";

export interface SavedState {
  /** Missing in a new stack. */
  roster?: Listed;
  /** Missing until a run has reached its end. */
  lastRun?: LastRun;
  lastStart?: LastStart;
  /** The names of the departed nodes whose hosts answer, and still hold them. Missing with no survey. */
  stillInstalled?: string[];
  /** The removed nodes that have turned up again, and are to be retired. */
  returned?: Sighting[];
  /** False while a host or a token is some other resource's output that is not known yet. */
  settled: boolean;
  /** A VM has yet to be launched or started, which is why there was no survey. */
  awaitsVms?: boolean;
}

export interface Planned {
  spec: Spec;
  plan: Plan;
  bundleOf(node: NodeSpec): Bundle;
  situation?: { cluster?: ClusterView };
}

type RecordedNode = ComparedNode & { report: NonNullable<LastRun["nodes"][string]> };

const wasInControlPlane = ({ report }: ComparedNode): boolean =>
  ["server", "etcd"].includes(report.settings.ROLE ?? "");

const hasNewAddress = ({ report: { settings }, address, host }: ComparedNode): boolean =>
  (settings.DECLARED_ADDRESS || settings.DECLARED_HOST) !== (address ?? host);

const mayMove: Action = {
  kind: "may-restart",
  words: "if that gives it another address, it joins etcd anew, or etcd is reset; a survey tells which",
};

/** A restore goes onto blank servers, which may take any version and any of the fixed values. */
function checkAgainstLastRun(nodes: RecordedNode[], spec: Spec, settled: boolean): Finding[] {
  if (restoreSource(spec.restore)) return [];
  const leftNetwork = nodes.some((node) => node.role === vipRole(spec.nodes) && hasNewAddress(node));
  const misfits = nodes.flatMap((node) => checkKind(node, spec));
  const findings =
    misfits.length > 0
      ? misfits
      : [
          ...checkVersionStep(nodes, spec, wasInControlPlane),
          ...(settled
            ? [
                ...nodes.flatMap((node) => checkFixedValues(node, spec, leftNetwork)),
                ...checkNewTokens(nodes, spec),
              ]
            : []),
        ];
  const caveat =
    "This goes by the stack's last run. If the hosts have been re-imaged since, preview with a survey.";
  return findings.map((finding) =>
    finding.code === "tokens-rotate"
      ? finding
      : { ...finding, remedy: [finding.remedy ?? [], caveat].flat().join("\n") },
  );
}

const featureActions = (node: NodeSpec, spec: Spec, before?: Applied["settings"]): Action[] =>
  featuresOf(spec, node).flatMap((feature) => feature.actionsWithoutSurvey?.(spec, node, before) ?? []);

const actionsOfNewNode = (node: NodeSpec, spec: Spec, founds: boolean): Action[] => [
  ...when(node.wipe, "erase", `any other cluster is erased from it, ${fateOfData(spec)}`),
  ...featureActions(node, spec),
  founds ? foundingAction(node, spec) : joinAction(node, spec),
];

function actionsSinceLastRun(node: RecordedNode, spec: Spec): Action[] {
  const { settings, labels, taints } = node.report;
  const actions = [
    ...(settings.ROLE === "server" && !isServer(node) ? [demoted] : []),
    ...(settings.ROLE === "agent" && isServer(node) ? [promoted] : []),
    ...changeActions(node, spec),
    ...maintenanceActions(newRequests(node)),
    ...(isDeepStrictEqual([labels, taints], [node.labels, node.taints]) ? [] : [relabelled]),
    ...stepActions(node, spec),
    ...featureActions(node, spec, settings),
  ];
  actions.push(...drainActions(node, spec, actions));
  const moves = runsDistribution(node) && hasNewAddress(node);
  if (changeRestarts(node) || has(actions, "upgrade")) actions.push(restartAction(node, spec, actions));
  const service = softwareOf(spec, node).serviceName(node);
  if (moves && wasInControlPlane(node) && isDeclaredMember(node, spec)) return [...actions, mayMove];
  return [...actions, ...when(moves, "may-restart", `${service} restarts if that gives it another address`)];
}

const notKnown: Action = { kind: "unknown", words: "what changes is not known without a survey" };

const unfinished: Action = { kind: "unknown", words: `the last run did not finish, so ${notKnown.words}` };

function hostsWithoutSurvey(
  { spec, plan }: Planned,
  saved: SavedState,
  recorded: RecordedNode[],
): HostPlan[] {
  const [founder] = declaredMembers(spec.nodes);
  const upgrades = recorded.some(
    (node) => wasInControlPlane(node) && isBehind({ report: node.report, settings: settingsOf(node.bundle) }),
  );
  const snapshots = upgrades ? recorded.find((node) => isServer(node) && wasInControlPlane(node)) : undefined;

  function actionsOf(node: NodeSpec): Action[] {
    const known = recorded.find(({ name }) => name === node.name);
    const restores = restoreSource(spec.restore) ?? spec.restore.survivor;
    if (spec.adopt && !saved.lastRun) return [notKnown];
    if (!saved.roster) return actionsOfNewNode(node, spec, node === founder);
    if (!saved.roster.declared.some(({ name }) => name === node.name))
      return actionsOfNewNode(node, spec, false);
    if (!known || !saved.settled || (restores && traitsOf(node).phase === "control-plane")) return [notKnown];
    if ((saved.lastStart?.[node.name] ?? known.report.bundleDigest) !== known.report.bundleDigest)
      return [unfinished];
    return inOrder([...actionsSinceLastRun(known, spec), ...(known === snapshots ? [snapshotFirst] : [])]);
  }
  const hosts = [...plan.beforeFounding, ...plan.waves]
    .flat()
    .map((node) => ({ name: node.name, role: node.role, actions: actionsOf(node) }));
  // As in waves.ts, the new come last in the control plane, and the drained come last among the workers.
  const comesLate = (host: HostPlan) =>
    has(
      host.actions,
      ...(traitsOf(host).phase === "workers" ? (["drain"] as const) : (["join", "promote"] as const)),
    );
  const place = (host: HostPlan) =>
    2 * hosts.findIndex(({ role }) => role === host.role) + Number(comesLate(host));
  return hosts.toSorted((a, b) => place(a) - place(b));
}

/** The plan with what the state adds, and what the state shows to be wrong. */
export function withSavedState(planned: Planned, saved: SavedState): { plan: Plan; findings: Finding[] } {
  const { spec, plan, bundleOf, situation } = planned;
  const removed = saved.roster
    ? removals(spec, saved.roster, saved.lastRun, {
        cluster: situation?.cluster,
        stillInstalled: saved.stillInstalled,
        returned: saved.returned,
      })
    : [];
  if (plan.surveyed) return { plan: { ...plan, hosts: [...plan.hosts, ...removed] }, findings: [] };

  const recorded = spec.nodes.flatMap((node) => {
    const report = saved.lastRun?.nodes[node.name];
    return report ? { ...node, report, bundle: bundleOf(node) } : [];
  });
  return {
    plan: { ...plan, hosts: [...hostsWithoutSurvey(planned, saved, recorded), ...removed] },
    findings: checkAgainstLastRun(recorded, spec, saved.settled),
  };
}
