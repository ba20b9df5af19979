import { progress } from "../base/progress";
import { isToBeRetired } from "../plan/returned";
import type { Target } from "../remote/target";
import { visit } from "../remote/visit";
import { drain } from "./drain";
import { refuseUnlessGivenUp } from "./give-up";
import { type Identified, identify } from "./identify";
import { type Jobs, uninstallSettings } from "./jobs";
import { decommission, warnOfLeftover } from "./decommission";
import {
  followTrace,
  lookForRemoved,
  outcomeOf,
  readRemovalRecords,
  removalId,
  removalRecord,
  removedIn,
} from "./returned";
import { parseRoster } from "./roster";
import { type Api, forgetNode, removeMember, workingServer } from "./servers";
import { startToRetire } from "./vms";

type Job = NonNullable<Jobs["retire"]>;

/** A member that does not work still counts towards the quorum, so etcd may need a working one until that has left. */
async function notReadyFirst<Node extends { name: string }>(leaving: Node[], job: Job): Promise<Node[]> {
  if (leaving.length < 2) return leaving;
  const { cluster } = await workingServer(job.servers);
  const isReady = ({ name }: Node) => cluster.nodes.some((node) => node.name === name && node.ready);
  return leaving.toSorted((a, b) => Number(isReady(a)) - Number(isReady(b)));
}

/** Takes the nodes that are no longer declared out of the cluster, singly, and then those that have come back. */
export async function retire(job: Jobs["retire"]): Promise<void> {
  if (!job) return;
  const roster = parseRoster(job.roster);
  const records = await readRemovalRecords(job.servers);

  const unfinished = roster.departed.filter((each) => !outcomeOf(each, records));
  for (const target of await notReadyFirst(unfinished, job)) {
    await startToRetire(target);
    const atItsAddress = await identify(target);
    const api = await workingServer(job.servers);
    const host = await followTrace(atItsAddress, api.cluster);
    if (host.presence === "unknown")
      refuseUnlessGivenUp([host], `${target.name} was not removed, because it may still run its node.`, "up");
    await takeOut(job, api, host);
  }

  // Only those that a plan has named, whichever others may answer by now.
  const named = removedIn(roster).filter(
    (each) => !unfinished.includes(each) && job.returned?.ids.includes(removalId(each)),
  );
  if (named.length === 0) return;
  const { cluster } = await workingServer(job.servers);
  const found = await lookForRemoved({ roster, records, cluster, patient: true }, named);
  for (const { identified, superseded } of found.filter(isToBeRetired)) {
    if (superseded) await uninstallSuperseded(job, identified.target);
    else await takeOut(job, await workingServer(job.servers), identified);
  }
}

/** The cluster lives on, so its token must not stay behind with the host's snapshots. */
const clean = ({ uninstall }: Job, target: Target) =>
  visit(target, "clean", {
    ...uninstallSettings(uninstall),
    KEEP_TOKEN: false,
    KEEP_DATABASE: false,
    RECORD_DESTROY: false,
  });

/** The cluster is not touched: all that it has under this name is the successor's. */
async function uninstallSuperseded(job: Job, target: Target): Promise<void> {
  progress(`uninstalling the earlier host of ${target.name}, at ${target.host}`);
  if (await decommission(target, "up")) await clean(job, target);
}

/** The Node goes last. */
async function takeOut(job: Job, api: Api, host: Identified): Promise<void> {
  const { target } = host;
  await drain(api, target, job.drainSeconds);
  progress(`retiring ${target.name}`);
  await removeMember(api, target.name);
  if (host.problem) warnOfLeftover(host);
  const isStopped = host.presence === "node" && (await decommission(target, "up"));
  if (isStopped) {
    // Until it was stopped, a k3s server that etcd did not list was trying to join by itself.
    if (target.role === "server") await removeMember(await workingServer(job.servers), target.name);
    await clean(job, target);
  }
  const outcome = isStopped || host.presence === "blank" ? "uninstalled" : "missed";
  await forgetNode(api, target.name, removalRecord(target, outcome));
  if (outcome === "missed" && !target.vm)
    progress(`If ${target.name} comes back on, the next \`pulumi up\` retires it.`);
}
