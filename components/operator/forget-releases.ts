import { progress } from "../base/progress";
import type { Jobs } from "./jobs";
import { tryAgainOnFailure } from "./patience";
import { kubectl, workingServer } from "./servers";

/**
 * A new stack installs each of its charts, and Helm refuses a name that the restored cluster has already. Without its
 * record of a release, Helm takes that release's objects over as they are.
 */
export async function forgetReleases({ servers, releases }: Jobs["forget-releases"]): Promise<void> {
  const { server } = await workingServer(servers);
  for (const { name, namespace } of releases) {
    progress(`taking over any Helm release ${namespace}/${name}`);
    const command = ["delete", "secret", `--namespace=${namespace}`, `--selector=owner=helm,name=${name}`];
    await tryAgainOnFailure(() => kubectl(server, command));
  }
}
