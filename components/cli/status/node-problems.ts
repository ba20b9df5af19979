// What is wrong with one node. Where the plan has a check for it, this is the plan's own finding.
import { type Finding, warning } from "../../base/findings";
import { checkHalfUpgraded } from "../../features/patch";
import { checkClock } from "../../features/preflight/clock";
import { checkStorage } from "../../features/preflight/storage";
import type { KubeNode } from "../../model/cluster-view";
import { describe } from "../../model/describe";
import { cordonAnnotation } from "../../model/labels";
import { hasJoined, isInControlPlane } from "../../model/situation";
import { reasonToRepair } from "../../plan/actions";
import { checkSameCluster, reportApiProblem, reportDrift } from "../../plan/check-changes";
import { hasMoved, wasLeftBehind } from "../../plan/recovery";
import { checkBackups } from "./backups";
import { type Observation, registered, type ReportingNode } from "./observation";
import { boardOf } from "./readings";

const about = (
  node: { name: string; host: string },
  code: string,
  cause: string,
  remedy: string,
): Finding[] => [warning({ code, node: node.name, cause: `${describe(node)} ${cause}`, remedy })];

/** A preview gives some warnings no remedy, because the run that follows deals with them. */
const withRemedy = (findings: Finding[], remedy: string): Finding[] =>
  findings.map((finding) => ({ ...finding, remedy: finding.remedy ?? remedy }));

/** Before all else that could be said of it: the node does not hold what a node should. */
function checkData(node: ReportingNode, { cluster }: Observation): Finding[] {
  const { data, dataProblem } = node.report;
  if (data === "unknown") {
    const remedy =
      "Check the disk's cable and power, and reboot the host. If the disk is dead, see docs/data-disk.md.";
    return about(node, "data-unreadable", `cannot read its data disk: ${dataProblem}`, remedy);
  }
  if (data === "sqlite") {
    const cause = "still keeps the cluster's data in SQLite, so its adoption has not finished.";
    return about(node, "adoption-unfinished", cause, "Run `pulumi up`, with adopt: true.");
  }
  if (!hasJoined(node)) return about(node, "not-joined", "has not joined the cluster.", "Run `pulumi up`.");
  if (cluster && wasLeftBehind(node, cluster)) {
    const remedy = "`pulumi up` sets that data aside, and has the host join again.";
    return about(node, "left-behind", "holds etcd's data, but etcd has gone on without it.", remedy);
  }
  return [];
}

function checkMove(node: ReportingNode): Finding[] {
  const { joinedAddress, address } = node.report;
  if (!isInControlPlane(node) || !hasMoved(node.report)) return [];
  const cause = `has moved from ${joinedAddress} to ${address}, and the cluster knows it only by the old address.`;
  return about(node, "server-moved", cause, "`pulumi up` mends that, and `pulumi preview` says how.");
}

/** Whatever would make `pulumi up` run the node's steps again. */
function checkRepairs(node: ReportingNode, seen: Observation, quorumLost: boolean): Finding[] {
  const { applied, apiProblem, drift } = node.report;
  if (drift.length > 0) return reportDrift(node);
  const reason = reasonToRepair(node, seen);
  if (!reason) {
    const remedy = `The host may be overloaded, so ask again. If this stays, \`bramble logs ${node.name}\` says more.`;
    return withRemedy(reportApiProblem(node), remedy);
  }
  // Without a quorum no member works, and nothing on this host would mend that.
  if (applied && quorumLost) return [];
  const remedy = applied
    ? `\`pulumi up\` repairs it. If the host has just started, wait a minute first.`
    : "Unless a run is still under way, run `pulumi up`.";
  return about(
    node,
    "needs-repair",
    `needs a repair, because ${reason}.${apiProblem && ` It said: ${apiProblem}`}`,
    remedy,
  );
}

function checkPending(node: ReportingNode): Finding[] {
  const { bundleDigest, rebootDue, patchDue } = node.report;
  if (!rebootDue && !patchDue && (node.digest ?? bundleDigest) === bundleDigest) return [];
  const cause = "lacks changes that the last `pulumi up` had for it. That run failed, or the host was off.";
  return about(node, "changes-pending", cause, "Unless a run is still under way, run `pulumi up`.");
}

/** From here on, a Pi slows its processor down. */
const throttlingCelsius = 80;

function checkBoard(node: ReportingNode): Finding[] {
  const { celsius, underVoltage } = boardOf(node.report) ?? {};
  const findings: Finding[] = [];
  if (underVoltage === "now" || underVoltage === "since-boot") {
    const cause =
      underVoltage === "now" ? "gets too low a voltage" : "has had too low a voltage since it booted";
    const remedy =
      "Use a stronger power supply and a short cable, and give USB disks a powered hub. A reboot clears the record.";
    findings.push(...about(node, "under-voltage", `${cause}, which can corrupt its card or disk.`, remedy));
  }
  if (celsius && celsius >= throttlingCelsius) {
    const cause = `is at ${Math.floor(celsius)} °C, and a Pi slows down from ${throttlingCelsius} °C on.`;
    findings.push(...about(node, "too-hot", cause, "Give it a heat sink, a fan or more air."));
  }
  return findings;
}

const pressures: Record<string, [lacks: string, remedy: string] | undefined> = {
  DiskPressure: ["disk space", "Delete files there, or use a larger card or disk."],
  MemoryPressure: ["memory", "Move pods to other nodes, or give them memory limits."],
  PIDPressure: ["process ids", "Find the pod that starts so many processes, and stop it."],
};

/** What the kubelet says of its Node. With `explained`, another finding already says why it is not Ready. */
export function checkKubeNode(kube: KubeNode, host: string, explained: boolean): Finding[] {
  const node = { name: kube.name, host };
  const findings = kube.conditions.flatMap(({ type, status }) => {
    const [lacks, remedy] = (status === "True" && pressures[type]) || [];
    return remedy ? about(node, "pressure", `is so short of ${lacks} that it evicts pods.`, remedy) : [];
  });
  if (!kube.ready && !explained) {
    const said = kube.conditions.find(({ type }) => type === "Ready")?.message?.replace(/\.$/, "");
    const remedy = `If the host has just started, wait a minute. Otherwise \`kubectl describe node ${kube.name}\` and the host's journal say more.`;
    findings.push(...about(node, "not-ready", `is not Ready${said ? `: ${said}` : ""}.`, remedy));
  }
  if (kube.unschedulable && kube.annotations[cordonAnnotation]) {
    const cause = "was cordoned by a `pulumi up` that has not finished, and takes no new pods.";
    findings.push(
      ...about(node, "left-cordoned", cause, "Unless that run is still under way, run `pulumi up`."),
    );
  }
  return findings;
}

export function nodeProblems(node: ReportingNode, seen: Observation, quorumLost: boolean): Finding[] {
  // Each of these would bring on the later ones, so only the first that holds is named.
  const [faults = []] = [
    checkData(node, seen),
    checkMove(node),
    checkSameCluster(node, { reachable: seen.reporting }),
    checkRepairs(node, seen, quorumLost),
    checkPending(node),
  ].filter((findings) => findings.length > 0);
  const kube = registered(seen, node.name);
  const version = node.report.settings.VERSION ?? "";
  return [
    ...faults,
    ...(kube ? checkKubeNode(kube, node.host, faults.length > 0) : []),
    ...checkStorage(node, { spec: { version, nodes: seen.listed } }),
    ...withRemedy(checkClock(node), "If this stays, check that the host reaches its time server."),
    ...checkHalfUpgraded(node),
    ...checkBoard(node),
    ...checkBackups(node),
  ];
}
