import { Failure } from "../base/findings";
import { progress } from "../base/progress";
import { describe } from "../model/describe";
import { visit } from "../remote/visit";
import type { Jobs } from "./jobs";
import { workingServer } from "./servers";

/** For the script to ask why, once its own deadline has passed. */
const diagnosisSeconds = 90;

/** Waits for the CRDs of k3s's Traefik. If no workload is known to need them, their absence is only reported. */
export async function awaitTraefik({ servers, seconds, neededBy }: Jobs["await-traefik"]): Promise<void> {
  const { server } = await workingServer(servers);
  const { missing, job } = await visit(
    server,
    "await-traefik",
    { WAIT_SECONDS: seconds },
    {
      seconds: seconds + diagnosisSeconds,
    },
  );
  if (!missing) return;
  const cause = [
    `After ${seconds} s, ${describe(server)} still lacks Traefik's CRDs. ${server.distribution} installs them by a Helm job in kube-system.`,
    ...(job.length > 0 ? job : ["That job has no pod."]).map((line) => `  ${line.trim()}`),
  ].join("\n");
  if (!neededBy) return progress(`${cause}\nThe workloads go ahead, since they may not need those CRDs.`);
  throw new Failure(
    `${cause}\n${neededBy} needs them. See that the nodes can pull images, and run \`pulumi up\` again. ` +
      "On a slow link, raise timeouts.readySeconds.",
  );
}
