import { type Finding, refusal, warning } from "../../base/findings";
import type { Spec } from "../../config/schema";
import type { Ingress } from "../../model/distribution";
import type { Member } from "./member";

/** Not 30080, which people tend to give their own ingress controller. */
const defaultNodePort = 30780;

export function ingress(member: Member, spec: Spec): Ingress {
  const { missing, ...own } = member.ingress(spec);
  const served = missing.length === 0;
  const nodePort = spec.bootstrapHttp
    ? (spec.bootstrapHttp.nodePort ?? (served ? undefined : defaultNodePort))
    : undefined;
  return { served, nodePort, ...own };
}

export function checkIngress(member: Member, spec: Spec): Finding[] {
  const port = ingress(member, spec).nodePort;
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
      cause: `with ${member.ingress(spec).missing.join(" and ")} off, it answers at http://<any node>:${port}/k3s/k3s-leader, not on port 80.`,
      remedy: `Set bootstrapHttp.nodePort: ${port} to silence this.`,
    }),
  ];
}
