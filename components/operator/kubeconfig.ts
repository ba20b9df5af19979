import { z } from "zod";
import { Failure } from "../base/findings";
import { formatKubeconfig } from "../base/kubeconfig";
import { readYaml } from "../config/yaml";
import { describe } from "../model/describe";
import { serverUnitOf, type Target } from "../remote/target";
import { visit } from "../remote/visit";
import type { Jobs, Shown } from "./jobs";
import { workingServer } from "./servers";

const withText = (...keys: string[]) =>
  z.looseObject(Object.fromEntries(keys.map((key) => [key, z.string()])));

const whole = z.object({
  clusters: z.array(z.object({ cluster: withText("certificate-authority-data") })).min(1),
  users: z.array(z.object({ user: withText("client-certificate-data", "client-key-data") })).min(1),
});

/** No message quotes the file, which holds a key. */
export function parseAdminConfig(server: Target, text: string): { cluster: object; user: object } {
  const { document, fault } = readYaml(text, {});
  const config = fault ? undefined : document.toJS();
  // From the file itself, whose order of keys the stack's output keeps.
  if (whole.safeParse(config).success)
    return { cluster: config.clusters[0].cluster, user: config.users[0].user };
  const cause = fault ? `its line ${fault.line} is not valid YAML` : "it lacks its certificates";
  const remedy =
    server.distribution === "kubeadm"
      ? "Copy /etc/kubernetes/admin.conf from another server"
      : `Run \`sudo systemctl restart ${serverUnitOf(server)}\` there, which writes it anew`;
  throw new Failure(
    `The administrator's kubeconfig on ${describe(server)} is damaged: ${cause}.`,
    `${remedy}.`,
  );
}

async function readFrom(server: Target): Promise<{ cluster: object; user: object }> {
  const { kubeconfig: lines } = await visit(server, "read-kubeconfig", {});
  return parseAdminConfig(server, lines.join("\n"));
}

/** The administrator's kubeconfig, as it works from the operator's machine. */
export async function kubeconfig(
  { servers, name }: Jobs["kubeconfig"],
  { endpoint, serverName }: Shown["kubeconfig"],
): Promise<string> {
  const { server } = await workingServer(servers);
  const { cluster, user } = await readFrom(server);
  return formatKubeconfig(
    name,
    { ...cluster, server: endpoint, "tls-server-name": serverName || undefined },
    user,
  );
}
