// Getting etcd a quorum again.
import { setTimeout } from "node:timers/promises";
import { Failure } from "../findings";
import { namesOf } from "../lists";
import { quorumIsLost } from "../plan/recovery";
import { isServer } from "../spec/schema";
import { describe, type Target } from "../ssh/target";
import { visit } from "../ssh/visit";
import type { HostReport } from "../survey/report";
import { survey } from "../survey/survey";
import { establish } from "./found";
import type { Jobs, Staged } from "./jobs";
import { progress } from "./progress";
import { release } from "./release";
import { parseRoster } from "./roster";
import { runSteps } from "./run-steps";
import { type Api, workingServer } from "./servers";

export type Answered = Staged & { name: string; report: HostReport };

/** The nodes whose hosts answer. */
export async function ask(nodes: Staged[]): Promise<Answered[]> {
  const sightings = await survey(nodes);
  return nodes.flatMap((node) => {
    const report = sightings.get(node.target.name)?.report;
    return report ? [{ ...node, name: node.target.name, report }] : [];
  });
}

/** Starts the stopped members together, ungated; or restores, where the config says so and nothing else can. */
export async function revive(job: Jobs["recover"], answered: Answered[]): Promise<Api> {
  const { restore, authority } = job;
  const servers = job.nodes.filter(({ target }) => isServer(target));
  const members = answered.filter(({ report }) => report.data === "etcd");
  const survivor = members.find(({ name }) => name === restore.survivor);

  if (members.length === 0 && restore.snapshot) {
    await establish(servers, servers[0]?.target.name ?? "", { snapshot: restore.snapshot, authority });
  } else if (survivor && quorumIsLost(members)) {
    await resetTo(survivor, members, job);
  } else if (!members.some(({ report }) => report.serving)) {
    await Promise.all(members.map((member) => start(member, authority)));
  }
  return awaitQuorum(servers, job.readySeconds);
}

/** A member whose last activation broke off, or whose card is new, has nothing sound to resume. */
async function start({ target, digest, report }: Answered, authority: string): Promise<void> {
  await (report.applied ? visit(target, "resume") : runSteps(target, { digest, authority }));
}

/** Every other holder of the old data is stopped first, or two of them could go on as a second cluster. */
async function resetTo(survivor: Answered, members: Answered[], job: Jobs["recover"]): Promise<void> {
  const departed = parseRoster(job.roster).departed.filter(isServer);
  await refuseIfServing(departed);
  await Promise.all(departed.map(release));
  for (const { target } of members.filter((member) => member !== survivor)) await visit(target, "stop-node");

  progress(`resetting etcd to ${survivor.name}`);
  await runSteps(survivor.target, { digest: survivor.digest, authority: job.authority, grant: "reset" });
}

async function refuseIfServing(departed: Target[]): Promise<void> {
  const api = await workingServer(departed).catch(() => undefined);
  if (!api) return;
  throw new Failure(
    `restore.survivor: the cluster is alive on ${describe(api.server)}, so it was not reset.\n` +
      "Take the setting out, and run `pulumi up` again.",
  );
}

async function awaitQuorum(servers: Staged[], seconds: number): Promise<Api> {
  const targets = servers.map(({ target }) => target);
  for (const deadline = Date.now() + seconds * 1000; Date.now() < deadline; await setTimeout(1000)) {
    try {
      return await workingServer(targets);
    } catch (error) {
      if (!(error instanceof Failure)) throw error;
    }
  }
  throw new Failure(
    `No server's API came up within timeouts.readySeconds (${seconds}). See the journals of ${namesOf(targets)}.\n` +
      "If most servers are lost for good, name one that is left in restore.survivor.",
  );
}
