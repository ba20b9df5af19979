// What is asked of the cluster's API, by way of a server.
import { Failure } from "../base/findings";
import { reportFailure } from "../base/progress";
import { type ClusterView, clusterView, memberOf } from "../model/cluster-view";
import { describe } from "../model/describe";
import type { Target } from "../remote/target";
import { questionSeconds, visit } from "../remote/visit";
import { NoAnswer, patienceSeconds, tryAgainOnFailure, waitOutStall } from "./patience";

/** Runs a command that is safe to repeat. `seconds` is its own deadline, if it has one. */
export async function kubectl(server: Target, args: string[], seconds = 0): Promise<void> {
  const input = args.map((arg) => `${arg}\n`).join("");
  await visit(server, "run-kubectl", {}, { input, seconds: seconds + 2 * patienceSeconds });
}

export const patchNode = (server: Target, name: string, patch: object): Promise<void> =>
  kubectl(server, ["patch", "node", name, "--type=merge", `--patch=${JSON.stringify(patch)}`]);

export interface Api {
  server: Target;
  cluster: ClusterView;
}

/** Asks the hosts in turn, until one has an answer. If none has, fails with `otherwise` and what each said. */
export async function firstAnswer<T>(
  targets: Target[],
  question: (target: Target) => Promise<T>,
  otherwise: string,
): Promise<T> {
  const problems: Failure[] = [];
  for (const target of targets) {
    try {
      return await question(target);
    } catch (error) {
      if (!(error instanceof Failure)) throw error;
      problems.push(error);
    }
  }
  throw new NoAnswer(otherwise, problems);
}

export async function apiOf(server: Target): Promise<Api> {
  const cluster = clusterView([await visit(server, "read-cluster", {}, { seconds: questionSeconds })]);
  if (!cluster) throw new Failure(`${describe(server)} did not list the cluster's nodes and members.`);
  return { server, cluster };
}

/** The first of the servers whose API works just now, and what it sees. Each server is asked once. */
export const serverWorkingNow = (servers: Target[]): Promise<Api> =>
  firstAnswer(servers, apiOf, "No server's API works.");

/** The same, for a cluster that is expected to work: a stall or a restart is waited out. */
export const workingServer = (servers: Target[]): Promise<Api> =>
  waitOutStall(() => serverWorkingNow(servers));

/** Takes a node's etcd member out, if it has one and the quorum can do without it. */
export async function removeMember({ server, cluster }: Api, name: string, address?: string): Promise<void> {
  const member = memberOf(cluster, name, address);
  if (!member) return;
  const settings = { LEAVING: name, MEMBER: member.id, ADDRESS: member.address };
  await tryAgainOnFailure(() => visit(server, "remove-member", settings));
}

/** Deletes a node's Node, and whatever would turn away the next host of that name. The server keeps the `record`. */
export async function forgetNode({ server }: Api, name: string, record = ""): Promise<void> {
  await tryAgainOnFailure(() => visit(server, "forget-node", { LEAVING: name, RECORD: record }));
}

/** Readies a host that etcd no longer lists to join again. */
export async function dropDatastore(api: Api, target: Target): Promise<void> {
  await visit(target, "stop-node", {});
  await forgetNode(api, target.name);
  await visit(target, "drop-datastore", { KEEP_NODE: false });
}

/** The first of the servers whose API works just now, or of the etcd hosts that has a quorum. Fails if none does. */
export const servingOne = (targets: Target[]): Promise<Target> =>
  firstAnswer(
    targets,
    (target) => visit(target, "check-api", {}, { seconds: questionSeconds }).then(() => target),
    "None of them serves.",
  );

/** The same, or undefined. This question is asked only once, so each host waits out a stall before it says no. */
export async function firstServing(targets: Target[]): Promise<Target | undefined> {
  for (const target of targets) {
    const facts = await visit(target, "status", {}, { seconds: questionSeconds }).catch(reportFailure);
    if (facts?.serving) return target;
  }
  return undefined;
}
