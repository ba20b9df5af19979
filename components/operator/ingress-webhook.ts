import { progress } from "../base/progress";
import { questionSeconds, visit } from "../remote/visit";
import type { Jobs } from "./jobs";
import { workingServer } from "./servers";

/** Waits until the ingress controller's webhook lets an Ingress in. If it does not, the Ingress itself will fail. */
export async function awaitWebhook({ servers, seconds }: Jobs["await-webhook"]): Promise<void> {
  const { server } = await workingServer(servers);
  const options = { seconds: seconds + questionSeconds };
  const { refusal } = await visit(server, "await-webhook", { WAIT_SECONDS: seconds }, options);
  if (refusal) progress(`After ${seconds} s, the cluster may not take an Ingress yet: ${refusal}`);
}
