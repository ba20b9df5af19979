import { Failure, refuseIfAny, textOf } from "../base/findings";
import { reportFailure } from "../base/progress";
import { isServer, declaredMembers } from "../config/roles";
import { describe } from "../model/describe";
import { checkStillVms } from "../plan/machines/still-vms";
import type { Target } from "../remote/target";
import { identify } from "./identify";
import type { Removed, Roster, RosterJob, Shown } from "./jobs";
import { identifyIfOn, isListedAgain, outcomeOf, readRemovalRecords, removedIn } from "./returned";
import { serverWorkingNow } from "./servers";

export const parseRoster = (json: string): Roster => JSON.parse(json);

export function savedRoster(): Roster {
  const saved = process.env.PULUMI_COMMAND_STDOUT;
  return saved ? parseRoster(saved) : { format: 1, declared: [], departed: [], replaced: [] };
}

/** Runs before any host is touched, so that a run that fails halfway can still be destroyed. */
export async function enrol({ targets }: RosterJob, { adopt }: Shown["enrol"]): Promise<string> {
  const isNew = !process.env.PULUMI_COMMAND_STDOUT;
  if (isNew) await refuseReplacement(targets, adopt !== undefined);
  const saved = savedRoster();
  refuseIfAny(checkStillVms(saved.declared, targets));
  const isListed = (old: Target) => targets.some(({ name }) => name === old.name);
  // A VM is found by its name, so its earlier address leads to no other host.
  const hasNewHost = (old: Target) =>
    !old.vm && targets.some(({ name, host }) => name === old.name && host !== old.host);

  const nodes =
    saved.departed.length + saved.replaced.length > 0 ? await registeredNodes(targets) : undefined;
  const removed = new Date().toISOString();
  const { pending, watched } = await sortRemoved(saved, targets, nodes);
  watched.push(...(await supersededAgents(saved, targets, removed)));
  const unlisted = saved.declared.filter((old) => !isListed(old)).map((old) => ({ ...old, removed }));
  const earlier = [...(nodes ? [] : saved.replaced), ...declaredMembers(saved.declared)].filter(hasNewHost);
  const moved = await Promise.all(earlier.map((old) => hasTakenItsData(old, targets)));
  return JSON.stringify({
    format: 1,
    enrolled: isNew ? new Date().toISOString() : saved.enrolled,
    declared: targets,
    departed: [...pending, ...unlisted],
    ...(watched.length > 0 && { watched }),
    replaced: earlier.filter((_, index) => !moved[index]),
  } satisfies Roster);
}

/**
 * With no earlier result, this is the stack's first run, or the first half of `pulumi up --replace`. The second
 * half would delete the earlier resource, and that is the destroy.
 */
async function refuseReplacement(targets: Target[], adopt: boolean): Promise<void> {
  const hosts = await Promise.all(targets.map(identify));
  const staged = hosts.find((host) => host.staged);
  if (staged) {
    throw new Failure(
      [
        `This stack has already set up ${describe(staged.target)}, and replacing \`enrol\` would uninstall the cluster.`,
        "Nothing was changed. Run `pulumi up` without `--replace`: it repeats whatever is needed.",
        "If you gave no such flag, the state has lost `enrol`. Import its latest export, or finish `pulumi destroy`.",
      ].join("\n"),
    );
  }
  // A cluster that is being adopted is not this stack's yet, and some of its nodes may be off.
  const isAdoption = adopt && hosts.some((host) => host.presence === "other" && host.staged === false);
  const silent = hosts.filter((host) => host.staged === undefined);
  if (silent.length === 0 || isAdoption) return;
  const causes = silent.flatMap(({ problem }) => (problem ? textOf(problem) : []));
  throw new Failure(["Every host must answer before a stack first records them.", ...causes].join("\n"));
}

/** Whether a member's new `host` has that member's data. It has then moved, and its old address is not the stack's concern. */
async function hasTakenItsData(old: Target, targets: Target[]): Promise<boolean> {
  const { presence, holdsEtcdData } = await identify(targets.find(({ name }) => name === old.name) as Target);
  return presence === "node" && holdsEtcdData === true;
}

/**
 * Which of the nodes that were removed earlier the roster keeps. One is forgotten once it is listed again, a run has
 * uninstalled it, or the host that has its key turns out to hold something else. `nodes` are those in the cluster.
 */
async function sortRemoved(
  saved: Roster,
  declared: Target[],
  nodes?: string[],
): Promise<Record<"pending" | "watched", Removed[]>> {
  const earlier = removedIn(saved).filter((old) => !isListedAgain(old, declared));
  const records = earlier.length > 0 ? await readRemovalRecords(declared) : [];
  async function fateOf(old: Removed): Promise<"pending" | "watched" | "forgotten"> {
    if (outcomeOf(old, records) === "uninstalled") return "forgotten";
    const isDeparted = saved.departed.includes(old);
    if (isDeparted && (nodes?.includes(old.name) ?? true)) return "pending";
    // Its VM is purged, so it cannot come back.
    if (old.vm) return "forgotten";
    const host = await (isDeparted ? identify(old) : identifyIfOn(old));
    // The cluster does not list it, so it was retired while it was off, or it never joined.
    if (host?.presence === "node") return isDeparted ? "pending" : "watched";
    return host?.staged === undefined ? "watched" : "forgotten";
  }
  const fates = await Promise.all(earlier.map(fateOf));
  const withFate = (fate: string) => earlier.filter((_, index) => fates[index] === fate);
  return { pending: withFate("pending"), watched: withFate("watched") };
}

/** The hosts of agents whose names go to other hosts with this edit. An agent that has only moved is none of them. */
async function supersededAgents(saved: Roster, declared: Target[], removed: string): Promise<Removed[]> {
  const found = [...saved.declared, ...removedIn(saved)].map(async (old: Removed): Promise<Removed[]> => {
    const successor = declared.find(({ name }) => name === old.name);
    if (!successor || old.role !== "agent" || old.superseded || old.vm) return [];
    const earlier: Removed = { ...old, removed, superseded: true };
    if (isListedAgain(earlier, declared) || (await identify(successor)).presence === "node") return [];
    return outcomeOf(old, await readRemovalRecords(declared)) === "uninstalled" ? [] : [earlier];
  });
  return (await Promise.all(found)).flat();
}

/** Undefined if none of the declared servers works. */
async function registeredNodes(declared: Target[]): Promise<string[] | undefined> {
  const api = await serverWorkingNow(declared.filter(isServer)).catch(reportFailure);
  return api && [...api.cluster.nodes, ...api.cluster.members].map(({ name }) => name);
}
