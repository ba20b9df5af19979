// Getting etcd a quorum again, and an API in front of it.
import { setTimeout } from "node:timers/promises";
import { Failure, refuseIfAny } from "../base/findings";
import { namesOf } from "../base/lists";
import { progress } from "../base/progress";
import { restoreSource } from "../config/restore";
import { isServer, memberRole, declaredMembers } from "../config/roles";
import { isBehind } from "../model/applied";
import { clusterView } from "../model/cluster-view";
import { checkAllAnswered, hasMoved, quorumIsLost, toldMembers } from "../plan/recovery";
import type { Target } from "../remote/target";
import { visit } from "../remote/visit";
import type { Answered } from "./brief-survey";
import { fenceFormerMembers, refuseUnknownMembers } from "./fence";
import { establish } from "./found";
import type { Jobs } from "./jobs";
import { changedSinceSurvey, moveOf, prepareReset } from "./move";
import { NoAnswer } from "./patience";
import { parseRoster } from "./roster";
import { runSteps } from "./run-steps";
import { type Api, firstServing, serverWorkingNow, servingOne } from "./servers";

type Job = Jobs["recover"];

/** With no API to ask, nothing shows that a host's data is that of a member which etcd has removed. */
const ifOneWasRemoved =
  "If you have listed a member again that an earlier run removed, run the uninstall script on that host first.";

const targetsOf = (nodes: { target: Target }[]) => nodes.map(({ target }) => target);

const activate = ({ target, digest }: Answered, { nodes, clusterId }: Job, grant?: "reset") =>
  runSteps(target, { digest, clusterId, grant, peers: targetsOf(nodes) });

export async function regainQuorum(job: Job, answered: Answered[]): Promise<Api> {
  const restored = await startMembers(job, answered);
  const servers = targetsOf(job.nodes).filter(isServer);
  if (memberRole(targetsOf(job.nodes)) === "etcd") await startServers(job, answered, restored);
  return awaitOrFail(() => serverWorkingNow(servers), servers, job, "No server's API came up");
}

/**
 * Starts all stopped members at once, since each needs the others for a quorum. Where that cannot help, it restores a
 * snapshot or resets etcd, and resolves to true. A setting that was forgotten in the config is not enough for that:
 * this run's plan must have chosen it, and so told the user.
 */
async function startMembers(job: Job, answered: Answered[]): Promise<boolean> {
  const { restore, clusterId } = job;
  const members = answered.filter(({ report }) => report.data === "etcd");
  const survivor = members.find(({ name }) => name === restore.survivor);

  const move = moveOf(answered, clusterView(answered.map(({ report }) => report)));

  const restoring = answered.find(({ report }) => report.restorePlanned);
  if (members.length === 0 && restoreSource(restore) && restoring) {
    await fenceFormerMembers(parseRoster(job.roster), restoring.target);
    await establish(job.nodes, "", { restore, clusterId });
    return true;
  }
  if (survivor?.report.restorePlanned && quorumIsLost(members)) {
    refuseIfAny(checkAllAnswered(targetsOf(job.nodes), answered));
    const roster = parseRoster(job.roster);
    await fenceFormerMembers(roster, survivor.target);
    const known = [
      ...answered.flatMap(({ report }) => [report.address, report.joinedAddress]),
      ...[...roster.departed, ...roster.replaced].map(({ host }) => host),
    ];
    await refuseUnknownMembers(
      survivor.target,
      toldMembers(survivor.report).filter((address) => !known.includes(address)),
    );
    await visit(survivor.target, "check-room", {});
    for (const { target } of members.filter((member) => member !== survivor))
      await visit(target, "stop-node", {});
    if (move) await prepareReset(move, survivor);
    progress(`resetting etcd to ${survivor.name}`);
    await activate(survivor, job, "reset");
    return true;
  }
  if (move?.way === "reset" && members.every(({ report }) => report.movePlanned)) {
    const newest = await prepareReset(move);
    progress(`resetting etcd to ${newest.name}`);
    await activate(newest, job, "reset");
    return true;
  }
  if (move && move.way !== "rejoin") throw changedSinceSurvey(move);
  // A server that is to become an agent may be the only one that works, and the run cannot go through that one.
  const working = members.filter(({ report }) => report.serving);
  if (!working.some(({ target }) => target.role === memberRole(targetsOf(job.nodes)))) {
    await startTogether(
      (move?.inPlace ?? members).filter((member) => !working.includes(member)),
      job,
      !quorumIsLost(members),
    ).catch((error: unknown) => {
      if (!(error instanceof Failure) || members.length < 2) throw error;
      throw new Failure(error.message, ifOneWasRemoved);
    });
  }
  // A run that was killed may have reset etcd, and got no further.
  return members.some(({ report }) => report.superseded);
}

/** Where etcd has hosts of its own. One server is enough: the others are activated in their turn. */
async function startServers(job: Job, answered: Answered[], restored: boolean): Promise<void> {
  const members = declaredMembers(targetsOf(job.nodes));
  const servers = answered.filter(({ target }) => isServer(target));
  const joined = servers.filter(({ report }) => report.data !== "none");
  await awaitOrFail(() => servingOne(members), members, job, "etcd got no quorum");
  if (await firstServing(targetsOf(joined))) return;
  // A restored etcd has a new certificate authority, so a server that was merely started would not get in.
  if (joined.length > 0 && !restored) return startTogether(joined, job, true);
  const [first] = [...joined, ...servers];
  if (first) await activate(first, job);
}

/** Starts the nodes on their active bundles. If none then serves, tries the staged ones, which may be what mends them. */
async function startTogether(nodes: Answered[], job: Job, mayActivate: boolean): Promise<void> {
  await Promise.all(nodes.map((node) => rerunSteps(node, job)));
  const outcome = await poll(() => servingOne(targetsOf(nodes)), job.readySeconds / 3);
  if (!(outcome instanceof NoAnswer) || !mayActivate) return;
  await Promise.all(nodes.filter((node) => !isBehind(node)).map((node) => activate(node, job)));
}

/**
 * A node has no sound steps to run again if its last activation broke off, its card or its address is new, or its bundle
 * is damaged.
 */
async function rerunSteps(node: Answered, job: Job): Promise<void> {
  const reran =
    node.report.applied && !hasMoved(node.report) && !(await visit(node.target, "rerun-steps", {})).damaged;
  if (!reran) await activate(node, job);
}

/** Resolves to the answer, or at the deadline to the reasons why the last attempt had none. */
async function poll<T>(attempt: () => Promise<T>, seconds: number): Promise<T | NoAnswer> {
  for (const deadline = Date.now() + seconds * 1000; ; await setTimeout(1000)) {
    try {
      return await attempt();
    } catch (error) {
      if (!(error instanceof NoAnswer)) throw error;
      if (Date.now() >= deadline) return error;
    }
  }
}

async function awaitOrFail<T>(
  attempt: () => Promise<T>,
  targets: Target[],
  { readySeconds }: Job,
  otherwise: string,
): Promise<T> {
  const outcome = await poll(attempt, readySeconds);
  if (!(outcome instanceof NoAnswer)) return outcome;
  throw new Failure(
    [
      `${otherwise} within timeouts.readySeconds (${readySeconds}).`,
      ...outcome.problems.map(({ message }) => message),
      `See the journals of ${namesOf(targets)}.`,
      ifOneWasRemoved,
      "If most of etcd's members are lost for good, name one that is left in restore.survivor.",
    ].join("\n"),
  );
}
