// The block with which `pulumi preview` ends: the plan in plain words.
import { aligned } from "../base/columns";
import type { Finding } from "../base/findings";
import { isServer, memberRole } from "../config/roles";
import type { Spec } from "../config/schema";
import { type Action, has } from "../model/actions";
import type { HostPlan } from "./actions";
import { apiIsDownWhile } from "./check-quorum";
import type { Plan } from "./plan";
import type { SavedState } from "./saved-state";

type Kind = Action["kind"];

/** The actions that go without saying beside another. */
const impliedBy: Partial<Record<Kind, Kind[]>> = {
  forget: ["repair", "start", "restart", "may-restart"],
  reset: ["repair", "start", "restart", "may-restart"],
  restore: ["repair", "start", "restart", "may-restart"],
  restart: ["may-restart"],
  reboot: ["restart", "may-restart", "restart-vip"],
};

/** The actions that disturb nothing that runs. */
const harmless: Kind[] = ["change", "rotate", "inform", "snapshot", "label"];

/** With more lines than this, equal ones are grouped. */
const mostLines = 10;

/** All that happens to a host, on one line. Empty if nothing does. */
export function wordsOf(actions: Action[]): string {
  const implied = actions.flatMap(({ kind }) => impliedBy[kind] ?? []);
  if (actions.some(({ kind }) => kind !== "inform")) implied.push("inform");
  const words = actions.filter(({ kind }) => !implied.includes(kind)).map((action) => action.words);
  const restartsNothing =
    has(actions, "change", "rotate", "inform", "label") &&
    actions.every(({ kind }) => harmless.includes(kind));
  return [...new Set(words), ...(restartsNothing ? ["nothing restarts"] : [])].join("; ");
}

/** Names with consecutive numbers are given as a range, such as "pi-4 to pi-60". */
function briefNames(hosts: HostPlan[]): string {
  const next = (name = "") =>
    name.replace(/\d+$/, (digits) => `${Number(digits) + 1}`.padStart(digits.length, "0"));
  const runs: string[][] = [];
  for (const name of hosts
    .map((host) => host.name)
    .sort(new Intl.Collator("en", { numeric: true }).compare)) {
    const run = runs.at(-1);
    if (run && next(run.at(-1)) === name) run.push(name);
    else runs.push([name]);
  }
  return runs.map((run) => (run.length > 3 ? `${run[0]} to ${run.at(-1)}` : run.join(", "))).join(", ");
}

const rowOf = ({ name, role, newAt, actions }: HostPlan): string[] => [
  name,
  role,
  `${newAt ? `new at ${newAt}; ` : ""}${wordsOf(actions)}`,
];

function groupedRows(hosts: HostPlan[]): string[][] {
  const groups = new Map<string, [HostPlan, ...HostPlan[]]>();
  for (const host of hosts) {
    const key = `${host.role} ${wordsOf(host.actions)}`;
    groups.set(key, [...(groups.get(key) ?? []), host] as [HostPlan]);
  }
  return [...groups.values()].flatMap((group) => {
    const [first] = group;
    if (group.length === 1) return [rowOf(first)];
    return [
      [`${group.length} nodes`, first.role, wordsOf(first.actions)],
      ["", "", `(${briefNames(group)})`],
    ];
  });
}

/** A preview gives these warnings as the block's last lines. */
export const isOutage = ({ code }: Finding): boolean => ["api-outage", "no-working-server"].includes(code);

function outageLines({ nodes, api }: Spec, { findings, hosts, leader }: Plan): string[] {
  const outages = findings.filter(isOutage).flatMap(({ cause, remedy }) => [cause, remedy ?? []].flat());
  if (outages.length > 0) return outages;

  // Only a survey that finds etcd's members gives those findings. The rest goes by the number of servers.
  const servers = hosts.filter(
    (host) => has(host.actions, "demote") || (isServer(host) && !has(host.actions, "join", "promote")),
  );
  const restarting = servers.filter(
    (host) => isServer(host) && has(host.actions, "restart", "patch", "reboot"),
  );
  const enough = memberRole(nodes) === "server" ? 3 : 2;
  if (restarting.length > 0 && servers.length < enough) return [apiIsDownWhile(restarting)];
  if (api.vip || !restarting.some(({ name }) => name === leader.name)) return [];
  return [
    `The kubeconfig names ${leader.name}, so kubectl gets no answer while it restarts. api.vip would avoid that.`,
  ];
}

function noSurveyLines(spec: Spec, { roster, lastRun, awaitsVms }: SavedState): string[] {
  const pending = awaitsVms ? "not every VM is up yet" : "some hosts or tokens are not known yet";
  const why = spec.survey ? pending : "`survey` is false";
  const basis = lastRun ? "the config and the stack's last run" : "the config alone";
  return [
    `No host was asked, because ${why}. This preview goes by ${basis}.`,
    "These checks were left out, and `pulumi up` makes them before it changes a host:",
    "- that each host answers, takes the login, and holds no other cluster unless it has `wipe`;",
    "- its system, memory, disks, clock, ports and firewall;",
    ...(roster && !lastRun
      ? ["- that the version, the tokens and the fixed settings suit the living cluster;"]
      : []),
    "- whether a node needs a repair, or a reboot for its memory cgroup, and whether etcd keeps its quorum.",
    ...(awaitsVms && !spec.survey
      ? [
          "Nor were the VMs looked at. `pulumi up` starts one that is stopped, and purges and replaces one that is deleted.",
        ]
      : []),
    "",
  ];
}

export function previewText(spec: Spec, plan: Plan, saved: SavedState): string {
  const offline = plan.hosts.filter(({ actions }) => has(actions, "offline"));
  const unchanged = plan.hosts.filter(({ actions }) => actions.length === 0);
  const shown = [
    ...plan.hosts.filter((host) => !offline.includes(host) && !unchanged.includes(host)),
    ...offline,
  ];
  const rows = shown.length > mostLines ? groupedRows(shown) : shown.map(rowOf);
  const lines = [
    "What `pulumi up` will do to the nodes, in order:",
    ...aligned(rows, 2).map((line) => `  ${line}`),
    ...(unchanged.length > 0 ? [`  Unchanged: ${briefNames(unchanged)}.`] : []),
    ...outageLines(spec, plan).map((line) => `  ${line}`),
  ];
  return [
    ...(plan.surveyed ? [] : noSurveyLines(spec, saved)),
    ...(shown.length > 0 ? lines : ["No node changes."]),
  ].join("\n");
}
