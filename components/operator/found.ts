import { createReadStream } from "node:fs";
import { stat } from "node:fs/promises";
import { Readable } from "node:stream";
import { Failure, refuseIfAny } from "../base/findings";
import { progress } from "../base/progress";
import { restoreSource } from "../config/restore";
import { declaredMembers, isServer } from "../config/roles";
import type { Spec } from "../config/schema";
import { describe } from "../model/describe";
import { decideFounding } from "../plan/founding";
import { briefSurvey } from "../remote/survey";
import type { Target } from "../remote/target";
import { questionSeconds, visit } from "../remote/visit";
import { refuseSecondCluster } from "./fence";
import type { Jobs, Shown, Staged } from "./jobs";
import { parseRoster } from "./roster";
import { runSteps } from "./run-steps";
import { firstAnswer } from "./servers";

/** The result of founding, which the stack keeps for as long as it has a cluster. */
export interface Founded {
  /** The cluster's id. Stacks have stored it under this name. */
  authority: string;
  /** The run that founded it. */
  run: string;
  /** The stack began by restoring a cluster, which may have what the stack is about to install. */
  restored?: true;
  /** The founder, if that run went on as soon as the founder voted in etcd. */
  underWay?: string;
}

export async function found(
  { servers, restore, roster, refusals = [], untilVoter }: Jobs["found"],
  { leader, run }: Shown["found"],
): Promise<string> {
  refuseIfAny(refusals);
  if (roster) await refuseSecondCluster(parseRoster(roster));
  const { founder, isUnderWay } = await establish(servers, leader, { restore, untilVoter });
  const { clusterId, dataProblem } = await visit(
    founder.target,
    "read-cluster-id",
    {},
    { seconds: questionSeconds },
  );
  if (!clusterId)
    throw new Failure(
      `${describe(founder.target)} did not say which cluster it is in.\n${dataProblem}`.trim(),
      "Run `pulumi up` again.",
    );
  const restored = restoreSource(restore) ? true : undefined;
  const underWay = isUnderWay ? founder.target.name : undefined;
  return JSON.stringify({ authority: clusterId, run, restored, underWay } satisfies Founded);
}

/**
 * Finds a member of etcd. If every declared member is blank, it first founds the cluster on one of them, or restores
 * the snapshot there. It asks the hosts again, since the survey may be old.
 */
export async function establish(
  nodes: Staged[],
  preferred: string,
  { restore, clusterId, untilVoter }: { restore: Spec["restore"]; clusterId?: string; untilVoter?: boolean },
): Promise<{ founder: Staged; isUnderWay: boolean }> {
  const peers = declaredMembers(nodes.map(({ target }) => target));
  const surveyed = await briefSurvey(nodes.filter(({ target }) => peers.includes(target)));
  const candidates = peers.map(({ name }) => ({ name, ...surveyed.get(name) }));
  const { name, permit } = decideFounding(candidates, preferred);
  const founder = nodes.find(({ target }) => target.name === name) as Staged;
  if (!permit) return { founder, isUnderWay: false };

  const source = restoreSource(restore);
  progress(source ? `restoring ${source} on ${name}` : `founding the cluster on ${name}`);
  if (restore.snapshot) await uploadSnapshot(founder.target, restore.snapshot);
  if (restore.backup) await uploadBackup(founder.target, nodes);
  const isUnderWay = untilVoter === true && surveyed.get(name)?.report?.data === "none";
  await runSteps(founder.target, {
    digest: founder.digest,
    peers,
    clusterId,
    grant: source ? "restore" : "found",
    untilVoter: isUnderWay,
  });
  return { founder, isUnderWay };
}

async function uploadSnapshot(target: Target, file: string): Promise<void> {
  const settings = { SIZE: (await stat(file)).size };
  await visit(target, "upload-snapshot", settings, { input: createReadStream(file) });
}

/** etcd's snapshot from the backup. It passes through this machine, because an etcd host may not open the repository. */
async function fetchSnapshot(server: Target): Promise<Buffer[]> {
  const { content } = await visit(server, "fetch-backup", {});
  return content.map((chunk) => Buffer.from(chunk, "base64"));
}

async function uploadBackup(founder: Target, nodes: Staged[]): Promise<void> {
  const servers = nodes.map(({ target }) => target).filter(isServer);
  const chunks = await firstAnswer(
    servers,
    fetchSnapshot,
    "No server could fetch etcd's snapshot from the backup.",
  );
  const settings = { SIZE: chunks.reduce((size, chunk) => size + chunk.length, 0) };
  await visit(founder, "upload-snapshot", settings, { input: Readable.from(chunks) });
}
