import { Failure } from "../base/findings";
import { namesOf } from "../base/lists";
import { progress } from "../base/progress";
import { describe } from "../model/describe";
import type { Target } from "../remote/target";
import { visit } from "../remote/visit";
import { type Doubt, refuseUnlessGivenUp } from "./give-up";
import { type Identified, identify } from "./identify";
import { type Roster, type RosterJob, uninstallSettings } from "./jobs";
import { decommission, warnOfLeftover } from "./decommission";
import { watchedAndBack } from "./returned";
import { savedRoster } from "./roster";
import { checkDriver } from "./vms";

/** How long a member of etcd gets to write its last snapshot to a slow card. */
const snapshotSeconds = 300;

interface Found {
  hosts: Identified[];
  /** The hosts at whose addresses the node was not found. */
  missing: Identified[];
}

/** The stack's VMs are purged next, so they need no uninstall, and need not run. */
const withoutVms = (roster: Roster): Roster => ({
  ...roster,
  declared: roster.declared.filter(({ vm }) => !vm),
  departed: roster.departed.filter(({ vm }) => !vm),
});

/**
 * Asks whose each host is, and refuses unless the destroy may go on. Undefined means that a later `enrol` has taken
 * this roster's place, as after `pulumi up --replace`, so that this delete is no destroy.
 */
async function findNodes(roster: Roster): Promise<Found | undefined> {
  const { declared, departed, enrolled = "" } = withoutVms(roster);
  const [hosts, back] = await Promise.all([
    Promise.all([...declared, ...departed].map(identify)),
    watchedAndBack(roster),
  ]);
  if ([...hosts, ...back].some((host) => host.markedAs && (host.enrolled ?? "") > enrolled)) return undefined;

  const missing = hosts.filter(
    ({ target, problem }) => problem && !hosts.some(({ markedAs }) => markedAs === target.name),
  );
  // If no node is found at all, it is more likely that this machine is on another network, or that the hosts have moved.
  const doubts = hosts.some(({ markedAs }) => markedAs)
    ? missing.filter((host) => stopsDestroy(host, declared))
    : hosts.filter((host) => declared.includes(host.target) || stopsDestroy(host, declared)).map(withCause);
  refuseUnlessGivenUp(
    doubts,
    "Nothing was uninstalled, because the stack's nodes may still run, and its state is the only record of them.",
    "destroy",
  );
  return { hosts: [...hosts, ...back], missing };
}

/** The host of a removed node may be off, or have another use by now. */
const stopsDestroy = ({ target, presence }: Identified, declared: Target[]): boolean =>
  presence === "unknown" || (presence === "other" && declared.includes(target));

const withCause = ({ target, problem }: Identified): Doubt => ({
  target,
  problem: problem ?? {
    cause: `The host at the address of ${describe(target)} is blank, and may be another machine.`,
  },
});

/** Runs before Pulumi drops anything from the state, so that a destroy that stops leaves the state whole. */
export async function checkDestroy(roster: Roster): Promise<void> {
  await checkDriver(roster.declared);
  try {
    if (await findNodes(roster)) return;
    const problem = {
      cause: "The hosts were set up again after this state was saved.",
      remedy: "Import the latest export of the state.",
    };
    const doubts = roster.declared.map((target, index) => ({
      target,
      problem: index === 0 ? problem : undefined,
    }));
    refuseUnlessGivenUp(
      doubts,
      "Nothing was uninstalled, because this state is older than the hosts.",
      "destroy",
    );
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    throw new Failure(
      error.message,
      "This goes by the hosts of the last `pulumi up` that reached its end. If a later one gave a node another address\n" +
        "or login, run `pulumi up` again first: a node that answers there is uninstalled even if you give it up.",
    );
  }
}

/** Stops every node that it finds for good, and then uninstalls them. It needs neither the API nor a token. */
export async function destroy({ uninstall }: RosterJob): Promise<void> {
  const roster = savedRoster();
  const found = await findNodes(roster);
  if (!found)
    return progress("warning: nothing was uninstalled, because a later `enrol` has taken these hosts over.");
  const { hosts, missing } = found;
  missing.forEach(warnOfLeftover);

  const nodes = nodesAmong(hosts, [...roster.declared, ...roster.departed]);
  if (nodes.length === 0) return;
  const targets = nodes.map(({ target }) => target);
  announce(targets, uninstall);
  const members = nodes.filter(({ holdsEtcdData }) => holdsEtcdData).map(({ target }) => target);
  const unsaved = uninstall.deleteSnapshots ? [] : await takeLastSnapshots(members);

  const decommissioned = await Promise.all(targets.map((target) => decommission(target, "destroy")));
  const settings = {
    ...uninstallSettings(uninstall),
    KEEP_TOKEN: true,
    RECORD_DESTROY: missing.length > 0 || decommissioned.includes(false),
  };
  const results = await Promise.allSettled(
    targets
      .filter((_, index) => decommissioned[index])
      .map((target) => visit(target, "clean", { ...settings, KEEP_DATABASE: unsaved.includes(target) })),
  );
  const problems = results.flatMap((result) => (result.status === "rejected" ? [result.reason.message] : []));
  if (problems.length > 0) throw new Failure(problems.join("\n"), "Run `pulumi destroy` again.");
}

/** The hosts that have this stack's mark, each under the name in its mark, whichever node's address it has now. */
function nodesAmong(hosts: Identified[], recorded: Target[]): Identified[] {
  const nodes = hosts.flatMap((host) => {
    if (!host.markedAs) return [];
    const { distribution } = recorded.find(({ name }) => name === host.markedAs) ?? host.target;
    return { ...host, target: { ...host.target, name: host.markedAs, distribution } };
  });
  return [...new Map(nodes.map((node) => [describe(node.target), node])).values()];
}

function announce(targets: Target[], { deleteVolumes, deleteSnapshots }: RosterJob["uninstall"]): void {
  const fate = (deleted: boolean) => (deleted ? "are deleted" : "stay");
  progress(
    `uninstalling ${namesOf(targets)}, which erases the cluster's datastore, keys and containers. ` +
      `Local volumes ${fate(deleteVolumes)}, and snapshots ${fate(deleteSnapshots)}.`,
  );
}

/** Returns the members that could not take one. */
async function takeLastSnapshots(members: Target[]): Promise<Target[]> {
  const saved = await Promise.all(members.map(takeLastSnapshot));
  return members.filter((_, index) => !saved[index]);
}

async function takeLastSnapshot(target: Target): Promise<boolean> {
  try {
    const { file } = await visit(target, "last-snapshot", {}, { seconds: snapshotSeconds });
    progress(`last snapshot on ${target.name}: ${file}`);
    return true;
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    progress(`warning: ${target.name} gets no last snapshot, so it keeps etcd's database. ${error.message}`);
    return false;
  }
}
