// Reads the Kubernetes API from this machine, for a netboot stack, whose kubeconfig exists before any host is known.
import { once } from "node:events";
import type { IncomingMessage } from "node:http";
import { get } from "node:https";
import { text } from "node:stream/consumers";
import { parse } from "yaml";

/** Resolves to the answer's body. `server` takes the place of the one that the kubeconfig names. */
export async function readApi(
  kubeconfig: string,
  path: string,
  { seconds = 10, server }: { seconds?: number; server?: string } = {},
): Promise<string> {
  const { clusters, users } = parse(kubeconfig);
  const [{ cluster }, { user }] = [clusters[0], users[0]];
  const decoded = (data?: string) => data && Buffer.from(data, "base64");
  const signal = AbortSignal.timeout(seconds * 1000);
  try {
    const request = get(`${server ?? cluster.server}${path}`, {
      ca: decoded(cluster["certificate-authority-data"]),
      servername: cluster["tls-server-name"],
      cert: decoded(user["client-certificate-data"]),
      key: decoded(user["client-key-data"]),
      agent: false,
      signal,
    });
    const [response] = (await once(request, "response")) as [IncomingMessage];
    // From here on, an error also ends the response, which reports it.
    request.on("error", () => {});
    const body = await text(response);
    if (response.statusCode !== 200) throw new Error(`it answered with status ${response.statusCode}`);
    return body;
  } catch (error) {
    throw signal.aborted ? new Error(`it gave no answer within ${seconds} s`) : error;
  }
}
