// What follows for a node from a change to its bundle, in words. None of this needs a survey.
import { listed } from "../base/lists";
import { restoreSource } from "../config/restore";
import { runsDistribution, runsPods } from "../config/roles";
import type { NodeSpec, Spec } from "../config/schema";
import { featuresOf } from "../features";
import { type Action, has, when } from "../model/actions";
import {
  changedFiles,
  changesVersion,
  type ComparedNode,
  droppedFiles,
  settingsOf,
  stepDigestsOf,
} from "../model/applied";
import type { HostFile, TextSettings } from "../model/bundle";
import { isRequested, type Request } from "../model/requests";
import { distributionOf, softwareOf } from "../software";
import { replacedTokens } from "./tokens";

/** For the settings that every node has. Features give the titles of their own. */
const commonTitles = {
  DECLARED_HOST: "host",
  DECLARED_ADDRESS: "address",
  RELEASE_SOURCE: "source of releases",
  READY_SECONDS: "timeouts.readySeconds",
  STEP_SECONDS: "timeouts.stepSeconds",
};

const mostNamed = 2;

export const informed: Action = { kind: "inform", words: "is told of the changes to other nodes" };

type Values = Record<string, string | undefined>;

/** A key that `before` lacks is one that an earlier release of Bramble did not have, and is no change. */
const differing = (before: Values, now: Values): string[] =>
  Object.keys(now).filter((key) => (before[key] ?? now[key]) !== now[key]);

function settingChanges(node: ComparedNode, spec: Spec, onHost: TextSettings): string[] {
  const titles: Values = Object.assign(
    {},
    commonTitles,
    ...featuresOf(spec, node).map(({ titles }) => titles),
  );
  const before: Values = { ...node.report.settings, ...onHost };
  const now = settingsOf(node.bundle);
  return differing(before, now)
    .filter((key) => titles[key])
    .map((key) => `${titles[key]} ${before[key] || "unset"} -> ${now[key] || "unset"}`);
}

/** `namedApart` are the files that have an action of their own. */
function fileChanges(node: ComparedNode, namedApart: HostFile[]): string[] {
  // The files that cause a restart say most, and then those of the user's own.
  const rank = ({ restarts, title }: { restarts?: boolean; title?: string }) =>
    restarts ? 0 : title?.startsWith("/") ? 1 : 2;
  const files = [
    ...changedFiles(node).filter((file) => !namedApart.includes(file)),
    ...droppedFiles(node).map((path) => ({ path, restarts: true, title: path })),
  ];
  const names = [
    ...new Set(files.toSorted((a, b) => rank(a) - rank(b)).map(({ path, title }) => title ?? path)),
  ];
  if (names.length === 0) return [];
  const shown = names.length > mostNamed ? [names[0] as string, `${names.length - 1} other files`] : names;
  return [`${listed(shown)} ${names.length === 1 ? "changes" : "change"}`];
}

function changedSteps({ bundle, report }: ComparedNode): string[] {
  const now = stepDigestsOf(bundle);
  return Object.keys({ ...report.stepDigests, ...now }).filter(
    (name) => report.stepDigests[name] !== now[name],
  );
}

/** `onHost` has the settings whose real values the host has told. */
export function changeActions(node: ComparedNode, spec: Spec, onHost: TextSettings = {}): Action[] {
  const { report, bundle } = node;
  if (report.bundleDigest === bundle.digest) return [];
  const upgrade = when(
    changesVersion(node, spec),
    "upgrade",
    `${report.settings.VERSION} -> ${spec.version}`,
  );
  const tokens = replacedTokens(node, spec);
  const named = [
    ...settingChanges(node, spec, onHost),
    ...fileChanges(
      node,
      tokens.map(({ file }) => file),
    ),
    ...changedSteps(node).map((name) => `step ${name} changes`),
  ];
  // A new value of `patch` or `reboot` has an action of its own.
  const others = differing(report.settings, settingsOf(bundle));
  const hasOtherWords =
    upgrade.length > 0 ||
    tokens.length > 0 ||
    others.includes("SERVERS") ||
    Object.values(newRequests(node)).includes(true);
  if (named.length === 0 && !hasOtherWords)
    named.push(others.length > 0 ? "its settings change" : "Bramble's own files are updated");
  return [
    ...upgrade,
    ...named.map((words): Action => ({ kind: "change", words })),
    ...when(tokens.length > 0, "rotate", `gets the new ${listed(tokens.map(({ kind }) => `${kind} token`))}`),
    ...(others.includes("SERVERS") ? [informed] : []),
  ];
}

export const demoted: Action = { kind: "demote", words: "leaves etcd, and becomes an agent" };

export const promoted: Action = { kind: "promote", words: "becomes a server" };

export const relabelled: Action = { kind: "label", words: "its labels or taints change" };

/** One reboot serves both. */
export const maintenanceActions = ({ patch, reboot }: Record<Request, boolean>): Action[] => [
  ...when(patch, "patch", `its packages are upgraded${reboot ? "" : "; rebooted if that is needed"}`),
  ...when(reboot, "reboot", "rebooted"),
];

/** What the node's bundle asks for, and the one that it was last given did not. */
export const newRequests = ({ report, bundle }: ComparedNode): Record<Request, boolean> => ({
  patch: isRequested("patch", report.settings, settingsOf(bundle)),
  reboot: isRequested("reboot", report.settings, settingsOf(bundle)),
});

export const snapshotFirst: Action = { kind: "snapshot", words: "snapshot first" };

/** A k3s server's containers outlive its upgrade, so it is not drained for one. */
export function drainActions(node: NodeSpec, spec: Spec, others: Action[]): Action[] {
  const drainsForUpgrade = node.role === "agent" || distributionOf(spec).drainsServers;
  // A node that is stopped has no pods to move.
  const upgrades = drainsForUpgrade && has(others, "upgrade") && !has(others, "start");
  return when(runsPods(node) && (upgrades || has(others, "demote", "patch", "reboot")), "drain", "drained");
}

/** `others` are the node's other actions, which decide whether its pods go on. */
export function restartAction(node: NodeSpec, spec: Spec, others: Action[]): Action {
  const keepsPods = runsPods(node) && !has(others, "drain", "move-data", "forget", "reset", "restore");
  const service = softwareOf(spec, node).serviceName(node);
  return { kind: "restart", words: `${service} restarts${keepsPods ? ", pods keep running" : ""}` };
}

/** A step of the user's may write flags, and only the host can tell whether they differ. */
export const stepActions = (node: ComparedNode, spec: Spec): Action[] =>
  when(
    changedSteps(node).length > 0,
    "may-restart",
    `${softwareOf(spec, node).serviceName(node)} restarts if a step changes its flags`,
  );

export function joinAction(node: NodeSpec, spec: Spec, anew = false): Action {
  const joins = anew ? "joins anew" : "joins";
  if (runsPods(node)) return { kind: "join", words: `${joins} with ${spec.version}` };
  const service = softwareOf(spec, node).serviceName(node);
  return { kind: "join", words: runsDistribution(node) ? `${joins} ${service}` : `${service} is set up` };
}

/** For the first member of etcd. */
export function foundingAction(node: NodeSpec, spec: Spec): Action {
  const source = restoreSource(spec.restore);
  if (spec.restore.survivor) return { kind: "reset", words: "etcd is reset to this member alone" };
  if (source) return { kind: "restore", words: `restores the cluster from ${source}` };
  return { kind: "found", words: runsPods(node) ? `founds the cluster with ${spec.version}` : "founds etcd" };
}

/** The kinds of data that an uninstall deletes. */
export const deletedData = ({ uninstall }: Spec): string[] => [
  ...(uninstall.deleteVolumes ? ["volumes"] : []),
  ...(uninstall.deleteSnapshots ? ["snapshots"] : []),
];

/** What `wipe` does with the other cluster's data. It follows this stack's `uninstall`. */
export function fateOfData(spec: Spec): string {
  const deleted = deletedData(spec);
  return deleted.length > 0 ? `with its ${listed(deleted)}` : "but for its volumes and snapshots";
}
