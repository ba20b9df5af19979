import { parse } from "yaml";
import { formatKubeconfig } from "../kubeconfig";
import { visit } from "../ssh/visit";
import type { Jobs } from "./jobs";
import { workingServer } from "./servers";

/** The administrator's kubeconfig, as it works from the operator's machine. */
export async function kubeconfig({ servers, name }: Jobs["kubeconfig"]): Promise<string> {
  const { server } = await workingServer(servers);
  const { clusters, users } = parse((await visit(server, "read-kubeconfig")).kubeconfig?.join("\n") ?? "");
  const { endpoint, serverName } = process.env;
  const cluster = { ...clusters[0].cluster, server: endpoint, "tls-server-name": serverName || undefined };
  return formatKubeconfig(name, cluster, users[0].user);
}
