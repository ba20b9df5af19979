// What is asked of the cluster's API, by way of a server.
import { Failure, ignoreFailure } from "../findings";
import type { Target } from "../ssh/target";
import { visit } from "../ssh/visit";
import { clusterView, type ClusterView, memberOf } from "../survey/cluster-view";
import { viewFacts } from "../survey/report";

export async function kubectl(server: Target, ...args: string[]): Promise<void> {
  await visit(server, "run-kubectl", { input: args.map((arg) => `${arg}\n`).join("") });
}

export const patchNode = (server: Target, name: string, patch: object): Promise<void> =>
  kubectl(server, "patch", "node", name, "--type=merge", `--patch=${JSON.stringify(patch)}`);

export interface Api {
  server: Target;
  cluster: ClusterView;
}

/** Asks the hosts in turn, until one has an answer. If none has, fails with `otherwise` and what each said. */
export async function firstAnswer<T>(
  targets: Target[],
  question: (target: Target) => Promise<T | undefined>,
  otherwise: string,
): Promise<T> {
  const problems: string[] = [];
  for (const target of targets) {
    try {
      const answer = await question(target);
      if (answer !== undefined) return answer;
    } catch (error) {
      if (!(error instanceof Failure)) throw error;
      problems.push(error.message);
    }
  }
  throw new Failure([otherwise, ...problems, "Run `pulumi up` again."].join("\n"));
}

async function apiOf(server: Target): Promise<Api | undefined> {
  const cluster = clusterView([viewFacts.parse(await visit(server, "read-cluster", { seconds: 60 }))]);
  return cluster && { server, cluster };
}

/** The first of the servers whose API works, and what it sees. */
export const workingServer = (servers: Target[]): Promise<Api> =>
  firstAnswer(servers, apiOf, "No server's API works.");

/** Takes a node's etcd member out, if it has one and the quorum can do without it. */
export async function removeMember({ server, cluster }: Api, name: string, address?: string): Promise<void> {
  const member = memberOf(cluster, name, address);
  if (!member) return;
  await visit(server, "remove-member", {
    settings: { LEAVING: name, MEMBER: member.id, ADDRESS: member.address },
  });
}

/** Deletes a node's Node, and whatever would turn away the next host of that name. */
export async function forgetNode({ server }: Api, name: string): Promise<void> {
  await visit(server, "forget-node", { settings: { LEAVING: name } });
}

/** Readies a host that etcd no longer lists to join again. */
export async function dropDatastore(api: Api, target: Target): Promise<void> {
  await visit(target, "stop-node");
  await forgetNode(api, target.name);
  await visit(target, "drop-datastore");
}

/** The first of the servers whose API works, or of the etcd hosts that has a quorum. */
export async function firstServing(targets: Target[]): Promise<Target | undefined> {
  for (const target of targets) if (await says(target, "serving")) return target;
  return undefined;
}

/** False too if the host does not answer. */
export async function says(target: Target, fact: "ours" | "serving"): Promise<boolean> {
  const facts = await visit(target, "status", { seconds: 60 }).catch(ignoreFailure);
  return facts?.[fact] !== undefined;
}
