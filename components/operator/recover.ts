import { progress } from "../base/progress";
import { isServer, runsDistribution } from "../config/roles";
import { isBehind } from "../model/applied";
import { clusterView, memberOf } from "../model/cluster-view";
import { wasErased, wasLeftBehind } from "../plan/recovery";
import { visit } from "../remote/visit";
import { type Answered, surveyAnswering } from "./brief-survey";
import type { Jobs } from "./jobs";
import { moveOf, releaseDisplaced } from "./move";
import { tryAgainOnFailure } from "./patience";
import { regainQuorum } from "./regain-quorum";
import { parseRoster } from "./roster";
import { type Api, dropDatastore, forgetNode, removeMember } from "./servers";

/** Leaves a cluster that has a quorum and no dead or stale members, ready for its nodes to be activated. */
export async function recover(job: Jobs["recover"]): Promise<void> {
  if (job.nodes.length === 0) return;
  const inCluster = job.nodes.filter(({ target }) => runsDistribution(target));
  let nodes = await surveyAnswering(inCluster);
  let api = apiAmong(nodes);
  if (!api || moveOf(nodes, api.cluster)?.way === "reset") {
    api = await regainQuorum(job, nodes);
    nodes = await surveyAnswering(inCluster);
  }
  const move = moveOf(nodes, api.cluster);
  if (move) {
    api = await releaseDisplaced(job, api, move);
    nodes = await surveyAnswering(inCluster);
  }

  const { departed, watched = [] } = parseRoster(job.roster);
  const rejoined = watched.filter(
    (old) => !old.superseded && memberOf(api.cluster, old.name)?.address === old.host,
  );
  for (const { name } of [...departed, ...rejoined]) {
    if (!memberOf(api.cluster, name)?.silent) continue;
    progress(`evicting ${name}, which is dead`);
    await removeMember(api, name);
  }
  for (const node of nodes) await evictIfStale(api, node);
  await snapshotBeforeUpgrade(api, nodes);
}

function apiAmong(nodes: Answered[]): Api | undefined {
  const [api] = nodes.flatMap(({ target, report }) => {
    const cluster = isServer(target) && clusterView([report]);
    return cluster ? { server: target, cluster } : [];
  });
  return api;
}

async function evictIfStale(api: Api, node: Answered): Promise<void> {
  const { name, target, report } = node;
  if (wasErased(node, api.cluster)) {
    progress(`evicting the earlier ${name}`);
    if (report.inUse) await visit(target, "stop-node", {});
    await removeMember(api, name, report.address);
    await forgetNode(api, name);
  } else if (wasLeftBehind(node, api.cluster)) {
    progress(`setting ${name}'s old data aside`);
    await dropDatastore(api, target);
  }
}

async function snapshotBeforeUpgrade({ server }: Api, nodes: Answered[]): Promise<void> {
  if (!nodes.some((node) => ["etcd", "server"].includes(node.report.data) && isBehind(node))) return;
  const { file } = await tryAgainOnFailure(() =>
    visit(server, "take-snapshot", { NAME: "before-upgrade", FETCH: false }),
  );
  progress(`snapshot on ${server.name}: ${file}`);
}
