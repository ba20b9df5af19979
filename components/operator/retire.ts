import { progress } from "../base/progress";
import { isToBeRetired } from "../plan/returned";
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
  removalRecord,
  removedIn,
} from "./returned";
import { parseRoster } from "./roster";
import { type Api, forgetNode, removeMember, workingServer } from "./servers";

type Job = Jobs["retire"];

/** Takes the nodes that are no longer declared out of the cluster, singly, and then those that have come back. */
export async function retire(job: Job): Promise<void> {
  const roster = parseRoster(job.roster);
  if (removedIn(roster).length === 0) return;
  const records = await readRemovalRecords(job.servers);

  for (const target of roster.departed.filter((each) => !outcomeOf(each, records))) {
    const atItsAddress = await identify(target);
    const api = await workingServer(job.servers);
    const host = await followTrace(atItsAddress, api.cluster);
    if (host.presence === "unknown")
      refuseUnlessGivenUp([host], `${target.name} was not removed, because it may still run its node.`, "up");
    await takeOut(job, api, host);
  }

  if (!job.returned) return;
  const earlier = { ...roster, departed: roster.departed.filter((each) => outcomeOf(each, records)) };
  if (removedIn(earlier).length === 0) return;
  const found = await lookForRemoved(earlier, records, (await workingServer(job.servers)).cluster);
  for (const { identified } of found.filter(isToBeRetired))
    await takeOut(job, await workingServer(job.servers), identified);
}

/** The Node goes last. */
async function takeOut({ servers, uninstall, drainSeconds }: Job, api: Api, host: Identified): Promise<void> {
  const { target } = host;
  await drain(api, target, drainSeconds);
  progress(`retiring ${target.name}`);
  await removeMember(api, target.name);
  if (host.problem) warnOfLeftover(host);
  const isStopped = host.presence === "node" && (await decommission(target, "up"));
  if (isStopped) {
    // Until it was stopped, a k3s server that etcd did not list was trying to join by itself.
    if (target.role === "server") await removeMember(await workingServer(servers), target.name);
    // The cluster lives on, so its token must not stay behind with the host's snapshots.
    await visit(target, "clean", {
      ...uninstallSettings(uninstall),
      KEEP_TOKEN: false,
      KEEP_DATABASE: false,
      RECORD_DESTROY: false,
    });
  }
  const outcome = isStopped || host.presence === "blank" ? "uninstalled" : "missed";
  await forgetNode(api, target.name, removalRecord(target, outcome));
  if (outcome === "missed") progress(`If ${target.name} comes back on, the next \`pulumi up\` retires it.`);
}
