import { type Finding, refusal, warning } from "../../base/findings";
import type { Spec } from "../../config/schema";
import type { Ingress } from "../../model/distribution";
import { listOf } from "./config";

/** Not 30080, which people tend to give their own ingress controller. */
const defaultNodePort = 30780;

function missingParts({ serverConfig, metallb }: Spec): string[] {
  // Traefik is a HelmChart, which nothing installs without the controller.
  const implied = { traefik: serverConfig["disable-helm-controller"] === true, servicelb: metallb };
  return Object.entries(implied)
    .filter(([name, isOff]) => isOff || listOf(serverConfig.disable).includes(name))
    .map(([name]) => name);
}

/** Whether k3s itself serves an Ingress on the nodes' port 80. */
export const hasIngress = (spec: Spec): boolean => missingParts(spec).length === 0;

export function bootstrapNodePort(spec: Spec): number | undefined {
  if (!spec.bootstrapHttp) return undefined;
  return spec.bootstrapHttp.nodePort ?? (hasIngress(spec) ? undefined : defaultNodePort);
}

export const ingress = (spec: Spec): Ingress => ({
  served: hasIngress(spec),
  nodePort: bootstrapNodePort(spec),
  traefik: !missingParts(spec).includes("traefik"),
  serviceLb: !missingParts(spec).includes("servicelb"),
});

export function checkIngress(spec: Spec): Finding[] {
  const port = bootstrapNodePort(spec);
  if (!spec.bootstrapHttp || !port) return [];
  const range = String(spec.serverConfig["service-node-port-range"] ?? "30000-32767");
  const [low = 0, high = 0] = range.split("-").map(Number);
  if (port < low || port > high) {
    return [
      refusal({
        code: "node-port-outside-range",
        key: "bootstrapHttp.nodePort",
        cause: `${port} is outside the node ports, ${range}.`,
        remedy: "Set it to one of them.",
      }),
    ];
  }
  if (spec.bootstrapHttp.nodePort) return [];
  return [
    warning({
      code: "bootstrap-on-node-port",
      key: "bootstrapHttp",
      cause: `with ${missingParts(spec).join(" and ")} off, it answers at http://<any node>:${port}/k3s/k3s-leader, not on port 80.`,
      remedy: `Set bootstrapHttp.nodePort: ${port} to silence this.`,
    }),
  ];
}
