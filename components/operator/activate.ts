import { progress, reportFailure } from "../base/progress";
import { isServer, runsPods } from "../config/roles";
import { describe } from "../model/describe";
import { visit } from "../remote/visit";
import { drain, LeftDrained, uncordon } from "./drain";
import type { Jobs, Shown } from "./jobs";
import { partitionAround } from "./partition";
import { downloadPatch, installPatch } from "./patch";
import { reboot } from "./reboot";
import { runSteps } from "./run-steps";
import { dropDatastore, removeMember, workingServer } from "./servers";

type Job = Jobs["activate"];

/** Brings a node to its staged bundle, with whatever that takes through the API. */
export async function activate(job: Job, { orders }: Shown["activate"]): Promise<void> {
  const { target } = job;
  if (!orders) return progress(`${describe(target)} is offline, and was left as it is`);

  const apply = async (drained?: boolean) =>
    runSteps(target, { ...job, drained, partition: await partitionAround(target, job.peers) });

  // Looking for a partition takes a visit to every server, and is needed only if this one has to run its steps.
  let needs = await runSteps(target, { ...job, partitionUnknown: isServer(target) });
  if (needs === "partition-check") needs = await apply();
  if (needs === "demotion") {
    await demote(job);
    needs = await apply();
  }
  if (!needs) return;
  if (needs === "patch") await downloadPatch(target);
  // No pod is evicted for a reboot that etcd cannot afford.
  if (needs !== "drain") await requireSpare(job);
  await whileDrained(job, async () => {
    if (needs === "drain") {
      needs = await apply(true);
      if (needs === "patch") await downloadPatch(target);
    }
    if (needs === "patch") await installPatch(target, job.peers.filter(isServer), () => requireSpare(job));
    if (needs === "reboot") await rebootNode(job);
  });
}

async function whileDrained(
  { target, peers, drainSeconds }: Job,
  action: () => Promise<void>,
): Promise<void> {
  if (!runsPods(target)) return action();
  const servers = peers.filter(isServer);
  await drain(await workingServer(servers), target, drainSeconds);
  try {
    await action();
  } catch (error) {
    // The first failure is the one to tell. If this fails too, the next run takes the cordon off.
    if (!(error instanceof LeftDrained)) await uncordon(servers, target).catch(reportFailure);
    throw error;
  }
  await uncordon(servers, target);
}

async function requireSpare({ target, peers }: Job): Promise<void> {
  await visit(target, "before-reboot", { PARTITION: (await partitionAround(target, peers)) ?? "" });
}

async function rebootNode(job: Job): Promise<void> {
  const { target } = job;
  // A drain takes minutes, in which another server may have gone down.
  await requireSpare(job);
  progress(`${target.name}: rebooting`);
  await reboot(target);
  await visit(target, "after-reboot", {});
}

/** The Node goes too, with the roles that it was labelled with. Volumes know their node by name, and stay. */
async function demote({ target, peers, drainSeconds }: Job): Promise<void> {
  const api = await workingServer(peers.filter(isServer));
  await drain(api, target, drainSeconds);
  progress(`taking ${target.name} out of etcd`);
  await removeMember(api, target.name);
  await dropDatastore(api, target);
}
