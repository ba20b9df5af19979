// The command that a user still has to run after `pulumi up`, if any.
import { readFileSync } from "node:fs";
import { homedir } from "node:os";
import { delimiter, join, sep } from "node:path";
import { parse } from "yaml";

/** How the user runs `bramble`: as an installed package's program, or as a clone's script. */
export const bramble = __dirname.split(sep).includes("node_modules") ? "npx bramble" : "npm run bramble --";

function textsOfKubeconfigs(): string[] {
  const files = [join(homedir(), ".kube", "config"), ...(process.env.KUBECONFIG?.split(delimiter) ?? [])];
  return files.flatMap((file) => {
    try {
      return readFileSync(file, "utf8");
    } catch {
      // A file that cannot be read is of no use to kubectl either, and the command then says what is wrong with it.
      return [];
    }
  });
}

/** `installed` are the texts of the user's kubeconfigs. Behind a tunnel, they name another address than ours. */
export function nextCommand(
  kubeconfig: string,
  stack: string,
  tunnel = false,
  installed = textsOfKubeconfigs(),
): string[] {
  const { clusters, users } = parse(kubeconfig);
  const { server, "certificate-authority-data": authority } = clusters[0].cluster;
  const needed = [authority, users[0].user["client-certificate-data"], ...(tunnel ? [] : [server])];
  if (installed.some((text) => needed.every((part) => text.includes(part)))) return [];
  return [
    "",
    "Next, add the cluster to ~/.kube/config:",
    `  ${bramble} kubeconfig --stack ${stack}`,
    ...(tunnel ? ['kubectl needs a tunnel of its own: see "Behind a jump host" in docs/workloads.md.'] : []),
  ];
}
