import { defaultNetwork, type Network, type Port, tcp } from "../distribution";
import { isServer } from "../spec/roles";
import type { NodeSpec, Spec } from "../spec/schema";
import { listOf, networkKeys } from "./config";
import { bootstrapNodePort, hasIngress } from "./ingress";

export function network(spec: Spec): Network {
  const values = (key: keyof typeof networkKeys) =>
    listOf(spec.network[key] ?? spec.serverConfig[networkKeys[key]] ?? defaultNetwork[key]).flatMap((text) =>
      text.split(","),
    );
  return {
    podCidrs: values("podCidr"),
    serviceCidrs: values("serviceCidr"),
    domain: values("domain").join(),
  };
}

const overlayPorts: Record<string, number[] | undefined> = {
  vxlan: [8472],
  "wireguard-native": [51820, 51821],
};

export function ports(spec: Spec, node: NodeSpec): Port[] {
  const overlay = overlayPorts[String(spec.serverConfig["flannel-backend"] ?? "vxlan")] ?? [];
  const registry = spec.serverConfig["embedded-registry"] === true;
  const nodePort = bootstrapNodePort(spec);
  return [
    ...(isServer(node) ? [...tcp("anywhere", 6443), ...tcp("nodes", 2379, 2380)] : []),
    ...(hasIngress(spec) ? tcp("anywhere", 80, 443) : []),
    ...(nodePort ? tcp("anywhere", nodePort) : []),
    ...(registry ? tcp("nodes", 5001, ...(isServer(node) ? [] : [6443])) : []),
    ...tcp("nodes", 10250),
    ...tcp("host", 6444),
    ...overlay.map((port): Port => ({ protocol: "udp", port, from: "nodes" })),
  ];
}
