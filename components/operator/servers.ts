import { Failure } from "../findings";
import type { Target } from "../ssh/target";
import { visit } from "../ssh/visit";
import { type KubeNode, parseNodes } from "../survey/cluster-view";

export async function kubectl(server: Target, ...args: string[]): Promise<string> {
  const facts = await visit(server, "run-kubectl", { input: args.map((arg) => `${arg}\n`).join("") });
  return facts.output?.join("\n") ?? "";
}

/** The first of the servers whose API works, and the Nodes that it lists. */
export async function workingServer(servers: Target[]): Promise<{ server: Target; nodes: KubeNode[] }> {
  const problems: string[] = [];
  for (const server of servers) {
    try {
      return {
        server,
        nodes: parseNodes(await kubectl(server, "get", "--raw=/api/v1/nodes", "--request-timeout=10s")),
      };
    } catch (error) {
      if (!(error instanceof Failure)) throw error;
      problems.push(error.message);
    }
  }
  throw new Failure(["No server's API works.", ...problems].join("\n"));
}

/** Takes a node's etcd member, if it has one, out of the cluster. */
export async function removeMember(server: Target, name: string): Promise<void> {
  await visit(server, "remove-member", { settings: { LEAVING: name } });
}

/** Deletes a node's Node, and whatever would turn away the next host of that name. */
export async function forgetNode(server: Target, name: string): Promise<void> {
  await visit(server, "forget-node", { settings: { LEAVING: name } });
}
