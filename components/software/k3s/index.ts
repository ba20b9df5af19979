import { isServer } from "../../config/roles";
import type { Spec } from "../../config/schema";
import { type Distribution, udp } from "../../model/distribution";
import type { Feature } from "../../model/feature";
import { familyDistribution } from "../family";
import { withoutPodNetwork } from "../family/check-network";
import { listOf } from "../family/config";
import { k3sFlags } from "../family/flags";
import type { OwnIngress } from "../family/member";
import { ownedFlagsOf } from "../family/owned";
import { adoption } from "./adoption";
import { ownFixed } from "./lifetime";
import { newAddress } from "./new-address";

const overlayPorts: Record<string, number[] | undefined> = {
  vxlan: [8472],
  "wireguard-native": [51820, 51821],
};

const backendOf = (spec: Spec): string => String(spec.serverConfig["flannel-backend"] ?? "vxlan");

const flannel: Feature = {
  check: (spec) =>
    backendOf(spec) === "none" ? [withoutPodNetwork(spec, "serverConfig.flannel-backend")] : [],
};

function ingress({ serverConfig, metallb }: Spec): OwnIngress {
  // Traefik is a HelmChart, which nothing installs without the controller.
  const implied = { traefik: serverConfig["disable-helm-controller"] === true, servicelb: metallb };
  const missing = Object.entries(implied)
    .filter(([name, isOff]) => isOff || listOf(serverConfig.disable).includes(name))
    .map(([name]) => name);
  return {
    missing,
    traefik: !missing.includes("traefik"),
    serviceLb: !missing.includes("servicelb"),
    givesAddress: missing.length === 0,
  };
}

export const k3s: Distribution = familyDistribution({
  name: "k3s",
  exampleVersion: "v1.34.3+k3s1",
  adoptsAnyInstallation: true,
  features: [flannel, adoption, newAddress],
  unit: (node) => (isServer(node) ? "k3s" : "k3s-agent"),
  cnis: [],
  flags: k3sFlags,
  refusedFlags: ownedFlagsOf("k3s"),
  values: {},
  addOns: ["coredns", "servicelb", "traefik", "local-storage", "metrics-server", "runtimes"],
  etcdReleases: {
    steppingStone: "v1.33.7+k3s3",
    olderSteppingStone: "v1.32.11+k3s3",
    maybe36: "v1.33.8-rc1+k3s1",
    surely36: "v1.33.13-rc1+k3s1",
  },
  alwaysEncrypts: false,
  fixed: ownFixed,
  ports: (spec) => udp("nodes", ...(overlayPorts[backendOf(spec)] ?? [])),
  isRouted: (spec) => backendOf(spec) === "host-gw",
  ingress,
});
