import { isServer } from "../../config/roles";
import type { NodeSpec, Spec } from "../../config/schema";
import { defaultNetwork, type Network, type Port, tcp } from "../../model/distribution";
import { listOf, networkKeys, userConfig } from "./config";
import { ingress } from "./ingress";
import type { Member } from "./member";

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

export function ports(member: Member, spec: Spec, node: NodeSpec): Port[] {
  const registry = spec.serverConfig["embedded-registry"] === true;
  const { served, nodePort } = ingress(member, spec);
  const supervisor = member.supervisorPort ?? 6443;
  return [
    ...(isServer(node)
      ? [...tcp("anywhere", ...new Set([6443, supervisor])), ...tcp("nodes", 2379, 2380)]
      : []),
    ...(served ? tcp("anywhere", 80, 443) : []),
    ...(nodePort ? tcp("anywhere", nodePort) : []),
    ...(registry ? tcp("nodes", 5001, ...(isServer(node) ? [] : [supervisor])) : []),
    ...tcp("nodes", 10250),
    ...tcp("host", ...loopbackPorts(spec, node)),
    ...member.ports(spec, node),
  ];
}
