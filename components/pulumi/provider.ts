// The SDK's own index would load all of its API groups.
import { Provider } from "@pulumi/kubernetes/provider";
import * as pulumi from "@pulumi/pulumi";
import { connect } from "node:net";
import { urlToHttpOptions } from "node:url";
import { parse } from "yaml";
import { Failure } from "../base/findings";
import { isSet } from "../config/shape";
import { hasJumpHost } from "../remote/tunnel/jump-host";
import { routeIn, tunnelKubeconfig } from "../remote/tunnel/kubeconfig";
import { takeLease } from "../remote/tunnel/lease";
import { addOnsOf } from "../workloads/add-ons";
import { type Context, type Prepared, serverTargets } from "./context";

const connectSeconds = 10;

export const usesTunnel = (context: Context): boolean =>
  Boolean(context.spec.api.tunnel ?? serverTargets(context).some(hasJumpHost));

const hasWorkloads = ({ spec, manifests, handedOver }: Prepared): boolean =>
  [spec.bootstrapHttp, manifests, handedOver, spec.charts, addOnsOf(spec)].some(isSet);

/** The provider says only that the cluster is unreachable, and knows no remedy. */
function warnIfUnreachable(context: Context, kubeconfig: string): void {
  const endpoint: string = parse(kubeconfig).clusters[0].cluster.server;
  const socket = connect({
    host: urlToHttpOptions(new URL(endpoint)).hostname ?? "",
    port: 6443,
    timeout: connectSeconds * 1000,
  });
  socket.on("connect", () => socket.destroy());
  socket.on("timeout", () => socket.destroy(new Error(`no answer in ${connectSeconds} s`)));
  socket.on("error", ({ message }) => {
    const cause = `This machine does not reach the API at ${endpoint}: ${message}.`;
    const remedy = "Workloads need it. Open that port, or set api.tunnel: true to go through SSH.";
    void pulumi.log.warn(`${cause}\n${remedy}`, context.parent);
  });
}

/** Pulumi does not show what the provider's plugin prints. So the program tries the tunnel first, to say why it fails. */
async function warnIfTunnelFails({ parent }: Context, kubeconfig: string): Promise<void> {
  try {
    await takeLease(routeIn(kubeconfig));
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    await pulumi.log.warn(error.message, parent);
  }
}

export function kubernetesProvider(
  context: Prepared,
  direct: pulumi.Output<string>,
  tunnel: boolean,
): Provider {
  const { name, parent, spec, plan } = context;
  const port = typeof spec.api.tunnel === "number" ? spec.api.tunnel : undefined;
  const needed = plan.surveyed && hasWorkloads(context);
  const kubeconfig = direct.apply(async (text) => {
    if (!tunnel) {
      if (needed) warnIfUnreachable(context, text);
      return text;
    }
    const tunnelled = tunnelKubeconfig(text, serverTargets(context), port);
    if (needed) await warnIfTunnelFails(context, tunnelled);
    return tunnelled;
  });
  return new Provider(
    `${name}-kubernetes`,
    {
      kubeconfig: pulumi.secret(kubeconfig),
      // Without it, a new API address would replace every object.
      clusterIdentifier: name,
      enableConfigMapMutable: true,
      enableSecretMutable: true,
    },
    { parent },
  );
}
