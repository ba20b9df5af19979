import { isServer } from "../../config/roles";
import type { NodeSpec, Spec } from "../../config/schema";
import { defaultNetwork, type Network, type Port, tcp } from "../../model/distribution";
import { listOf, networkKeys, userConfig } from "./config";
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

/** What k3s's parts listen on for the host alone. A part that is off, or whose flags move a port, is left out. */
function loopbackPorts(spec: Spec, node: NodeSpec): number[] {
  const config = userConfig(spec, node);
  const isOn = (part: string) => spec.serverConfig[`disable-${part}`] !== true;
  const unlessMoved = (flags: string[], ...ports: number[]) =>
    flags.flatMap((flag) => listOf(config[flag])).some((arg) => /(port|-address|-urls)=/.test(arg))
      ? []
      : ports;
  const everywhere = [
    6444,
    ...(config["container-runtime-endpoint"] ? [] : [10010]),
    ...unlessMoved(["kubelet-arg"], 10248),
    ...(isOn("kube-proxy") ? unlessMoved(["kube-proxy-arg"], 10249, 10256) : []),
  ];
  if (!isServer(node)) return everywhere;
  const cloudFlags = ["kube-cloud-controller-arg", "kube-cloud-controller-manager-arg"];
  return [
    ...everywhere,
    ...unlessMoved(["etcd-arg"], 2381, 2382),
    ...unlessMoved(["kube-controller-arg", "kube-controller-manager-arg"], 10257),
    ...(isOn("cloud-controller") ? unlessMoved(cloudFlags, 10258) : []),
    ...unlessMoved(["kube-scheduler-arg"], 10259),
  ];
}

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
    ...tcp("host", ...loopbackPorts(spec, node)),
    ...overlay.map((port): Port => ({ protocol: "udp", port, from: "nodes" })),
  ];
}
