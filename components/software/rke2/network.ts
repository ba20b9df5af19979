// RKE2's pod network and ingress controller.
import { type Finding, refusal } from "../../base/findings";
import { script } from "../../base/scripts";
import { minorOf } from "../../base/versions";
import { isServer } from "../../config/roles";
import type { NodeSpec, Spec } from "../../config/schema";
import { type Port, tcp, udp } from "../../model/distribution";
import type { Feature } from "../../model/feature";
import { withoutPodNetwork } from "../family/check-network";
import { listOf } from "../family/config";
import type { OwnIngress } from "../family/member";

/** The pod network, after multus if that is wanted. */
export const cniOf = (spec: Spec): string[] => listOf(spec.serverConfig.cni ?? "canal");

const podNetworkOf = (spec: Spec): string => cniOf(spec).at(-1) as string;

/** `cni` is another way to write `serverConfig.cni`. */
export const withCni = (spec: Spec): Spec =>
  spec.cni ? { ...spec, serverConfig: { cni: [spec.cni], ...spec.serverConfig } } : spec;

const portsByNetwork: Record<string, Port[] | undefined> = {
  canal: [...udp("nodes", 8472), ...tcp("host", 9099)],
  calico: [...udp("nodes", 4789), ...tcp("nodes", 179, 5473), ...tcp("host", 9098, 9099)],
  cilium: [...udp("nodes", 8472), ...tcp("nodes", 4240)],
  flannel: udp("nodes", 4789),
};

/** An agent reaches the API through a port of its own. */
export const ports = (spec: Spec, node: NodeSpec): Port[] => [
  ...(portsByNetwork[podNetworkOf(spec)] ?? []),
  ...(isServer(node) ? [] : tcp("host", 6443)),
];

function controllersOf({ serverConfig }: Spec): string[] {
  const named = listOf(serverConfig["ingress-controller"] ?? "ingress-nginx");
  return named.filter((name) => name !== "none" && !listOf(serverConfig.disable).includes(`rke2-${name}`));
}

/** Either controller has ports 80 and 443 on every node, with no LoadBalancer. */
export function ingress(spec: Spec): OwnIngress {
  const controllers = controllersOf(spec);
  return {
    missing: controllers.length > 0 ? [] : ["the ingress controller"],
    traefik: controllers.includes("traefik"),
    webhook: controllers.includes("ingress-nginx"),
    serviceLb: spec.serverConfig["enable-servicelb"] === true && !spec.metallb,
    toGetServiceLb: "serverConfig.enable-servicelb: true",
  };
}

function checkController({ serverConfig, version }: Spec): Finding[] {
  if ("ingress-controller" in serverConfig || !(minorOf(version) >= 36)) return [];
  return [
    refusal({
      code: "ingress-not-named",
      key: "serverConfig.ingress-controller",
      cause:
        "from 1.36 on, RKE2's default depends on the cluster's history, so Bramble cannot tell which images to fetch.",
      remedy:
        "Set it to traefik for a new cluster, and to ingress-nginx to keep what an earlier release installed.",
    }),
  ];
}

function checkCni(spec: Spec): Finding[] {
  if (spec.cni && spec.cni !== podNetworkOf(spec)) {
    const cause = `cni is ${spec.cni}, but serverConfig.cni is ${cniOf(spec).join(", ")}.`;
    return [refusal({ code: "network-keys-differ", cause, remedy: "Take one of them out." })];
  }
  return podNetworkOf(spec) === "none" ? [withoutPodNetwork(spec, "cni")] : [];
}

export const podNetwork: Feature = {
  check: (spec) => [...checkCni(spec), ...checkController(spec)],
  settings: (spec) => ({
    POD_NETWORK: podNetworkOf(spec),
    IMAGE_SETS: ["core", ...cniOf(spec), ...controllersOf(spec)].join(" "),
  }),
  files: () => [
    {
      path: "/etc/NetworkManager/conf.d/bramble-rke2.conf",
      mode: "644",
      text: script("rke2/units/network-manager.conf"),
    },
  ],
};
