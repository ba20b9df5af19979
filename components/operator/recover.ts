import { setTimeout } from "node:timers/promises";
import { Failure } from "../findings";
import { visit } from "../ssh/visit";
import { clusterView, type ClusterView } from "../survey/cluster-view";
import { type Stop, survey, surveyHost } from "../survey/survey";
import type { Jobs } from "./jobs";
import { progress } from "./progress";
import { forgetNode, removeMember, workingServer } from "./servers";

/** Starts stopped members together, then evicts what is left of nodes whose host is now blank. */
export async function recover({ servers, agents, readySeconds }: Jobs["recover"]): Promise<void> {
  const sightings = await survey(servers);
  const members = servers.filter(({ target }) => sightings.get(target.name)?.report?.data === "etcd");
  const stopped = members.filter(({ target }) => !sightings.get(target.name)?.report?.running);
  await Promise.all(stopped.map(({ target }) => visit(target, "resume")));

  const reports = [...sightings.values()].flatMap(({ report }) => report ?? []);
  const cluster = clusterView(reports) ?? (await awaitQuorum(members, readySeconds));

  for (const stop of [...servers, ...agents]) {
    const { name } = stop.target;
    if (!cluster.nodes.some((node) => node.name === name)) continue;
    const { report } = sightings.get(name) ?? (await surveyHost(stop));
    if (report?.data !== "none" || report.running) continue;
    progress(`evicting the earlier ${name}`);
    const { server } = await workingServer(members.map(({ target }) => target));
    await removeMember(server, name);
    await forgetNode(server, name);
  }
}

async function awaitQuorum(members: Stop[], seconds: number): Promise<ClusterView> {
  progress("waiting for etcd's quorum");
  for (const deadline = Date.now() + seconds * 1000; Date.now() < deadline; await setTimeout(1000)) {
    const cluster = clusterView([...(await survey(members)).values()].flatMap(({ report }) => report ?? []));
    if (cluster) return cluster;
  }
  throw new Failure(
    `No server's API came up within timeouts.readySeconds (${seconds}).\n` +
      `See \`journalctl -u k3s\` on ${members.map(({ target }) => target.name).join(", ")}, then run \`pulumi up\` again.`,
  );
}
