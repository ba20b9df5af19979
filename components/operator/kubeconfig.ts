import { parse, stringify } from "yaml";
import { visit } from "../ssh/visit";
import type { Jobs } from "./jobs";
import { workingServer } from "./servers";

/** The administrator's kubeconfig, as it works from the operator's machine. */
export async function kubeconfig({ servers, name }: Jobs["kubeconfig"]): Promise<string> {
  const { server } = await workingServer(servers);
  const { clusters, users } = parse((await visit(server, "read-kubeconfig")).kubeconfig?.join("\n") ?? "");
  const { endpoint, serverName } = process.env;
  const cluster = { ...clusters[0].cluster, server: endpoint, "tls-server-name": serverName || undefined };
  const config = {
    apiVersion: "v1",
    kind: "Config",
    clusters: [{ name, cluster }],
    users: [{ name, user: users[0].user }],
    contexts: [{ name, context: { cluster: name, user: name } }],
    "current-context": name,
  };
  return stringify(config, { version: "1.1", lineWidth: 0 });
}
