// RKE2's flags: k3s's, less those that it drops, and its own.
import { type Flags, k3sFlags, table, words } from "../family/flags";
import { ownedFlagsOf } from "../family/owned";
import { commaList, oneOf, type Value } from "../family/values";

const dropped: [flags: string, advice: string][] = [
  [
    "flannel-backend flannel-cni-conf flannel-conf flannel-external-ip flannel-iface flannel-ipv6-masq disable-network-policy",
    "Choose the pod network with `cni`, and tune it with a HelmChartConfig in `manifests`.",
  ],
  ["default-local-storage-path", "rke2 brings no storage provisioner. List one in `charts`."],
  ["secrets-encryption", "rke2 always encrypts Secrets."],
  ["kube-controller-arg", "Use kube-controller-manager-arg."],
  ["kube-cloud-controller-arg", "Use kube-cloud-controller-manager-arg."],
  [
    `advertise-port apiserver-bind-address apiserver-port cluster-init disable-apiserver-lb disable-helm-controller docker
      https-listen-port image-service-endpoint kine-tls prefer-bundled-bin rootless supervisor-port vpn-auth vpn-auth-file`,
    "rke2 has nothing like it.",
  ],
];

const onlyInK3s = dropped.flatMap(([names, advice]) =>
  words(names).map((name) => [name, `Only k3s has it. ${advice}`] as const),
);

export const refusedFlags = new Map([...ownedFlagsOf("rke2"), ...onlyInK3s]);

const parts = words(
  "cloud-controller-manager etcd kube-apiserver kube-controller-manager kube-proxy kube-scheduler",
);
const forEachPart = (suffix: string): string => parts.map((part) => `${part}-${suffix}`).join(" ");

const common = table({
  text: `audit-policy-file cloud-provider-config cloud-provider-name kubelet-path pod-security-admission-config-file
    profile runtime-image system-default-registry ${forEachPart("image")}`,
  list: `control-plane-probe-configuration control-plane-resource-limits control-plane-resource-requests
    ${forEachPart("extra-env")} ${forEachPart("extra-mount")}`,
});

const serverOnly = table({ list: "cni ingress-controller", switch: "enable-servicelb prime" });

const kept = (role: "server" | "agent") =>
  [...k3sFlags[role]].filter(([name]) => !onlyInK3s.some(([other]) => other === name));

/** The flags of RKE2 v1.33 to v1.36. */
export const flags: Flags = {
  server: new Map([...kept("server"), ...common, ...serverOnly]),
  agent: new Map([...kept("agent"), ...common]),
  critical: [...k3sFlags.critical, ...serverOnly.map(([name]) => name)],
};

export const values: Record<string, Value> = {
  cni: commaList(oneOf("canal", "calico", "cilium", "flannel", "multus", "none")).refine(
    (names) => names.length === (names[0] === "multus" ? 2 : 1) && names.at(-1) !== "multus",
    "must be one pod network, or multus and then one",
  ),
  "ingress-controller": commaList(oneOf("ingress-nginx", "traefik", "none")),
  profile: oneOf("cis", "etcd"),
};
