import { isServer, memberRole, isDeclaredMember, runsPods } from "../../config/roles";
import type { NodeSpec, Spec } from "../../config/schema";
import { type Action, when } from "../../model/actions";
import { type Distribution, tcp } from "../../model/distribution";
import type { ReachableNode, Situation } from "../../model/situation";
import { checkHosts, facts } from "./check-hosts";
import { check } from "./checks";
import { etcdProxyPort, network } from "./config";
import { encryption } from "./encryption";
import { files, folders, runtimeSettings, settings, tokenPath } from "./files";

const controlPlaneTaint = "node-role.kubernetes.io/control-plane:NoSchedule";

/** Servers take no pods once there are agents. Like any taint, that changes in place. */
function normalise(spec: Spec): Spec {
  const hasAgents = spec.nodes.some(({ role }) => role === "agent");
  const tainted = (node: NodeSpec) => ({
    ...node,
    taints: [...new Set([...node.taints, controlPlaneTaint])],
  });
  return {
    ...spec,
    version: spec.version.trim().replace(/^v?(?=\d+\.\d+\.\d+$)/i, "v"),
    nodes: spec.nodes.map((node) => (hasAgents && isServer(node) ? tainted(node) : node)),
    // bootstrapHttp is on by default, but serves what only k3s has. If the user has set it, it stays, and is refused.
    bootstrapHttp: Object.values(spec.bootstrapHttp).some(Boolean) && spec.bootstrapHttp,
  };
}

/** Never reword a key here. Nodes store the keys, and one that a node lacks is not compared. */
function fixed(spec: Spec, node: NodeSpec): Record<string, string> {
  const { podCidrs, serviceCidrs, domain } = network(spec);
  return {
    [`nodes.${node.name}.role`]: node.role,
    "nodes, the role that holds etcd": memberRole(spec.nodes),
    "api.vip": spec.api.vip ?? "",
    "network.podCidr": podCidrs.join(),
    "network.serviceCidr": serviceCidrs.join(),
    "network.domain": domain,
    ...(isServer(node) && encryption.isOn(spec) && { "kubeadm.secretsEncryption": "true" }),
  };
}

/** The kubelet's and kube-proxy's, unless their configuration moves them. */
function loopbackPorts({ kubeadm }: Spec): number[] {
  const moved = { ...kubeadm.kubeletConfiguration, ...kubeadm.kubeProxyConfiguration };
  return Object.entries({ healthzPort: 10248, metricsBindAddress: 10249, healthzBindAddress: 10256 })
    .filter(([key]) => !(key in moved))
    .map(([, port]) => port);
}

/** A kubelet reads the API's address only when it starts. */
const sideEffects = ({ spec }: Situation, node: ReachableNode): Action[] =>
  when(runsPods(node) && node.report.settings.VIP !== spec.api.vip, "may-restart", "the kubelet restarts");

const useDocuments = "Use kubeadm.clusterConfiguration or kubeadm.kubeletConfiguration.";

export const kubeadm: Distribution = {
  name: "kubeadm",
  roles: ["server", "agent", "etcd"],
  keys: ["kubeadm"],
  alternatives: {
    serverConfig: useDocuments,
    agentConfig: useDocuments,
    "nodes.*.config": useDocuments,
    "nodes.*.dataDisk": "Mount the disk yourself, before the first run.",
    registries: "Put a hosts.toml in /etc/containerd/certs.d, with `files`.",
    releaseUrl: "Use kubeadm.aptRepository and kubeadm.etcdUrl.",
  },
  features: [{ check, files, settings, runtimeSettings, facts, checkHosts, sideEffects }],
  normalise,
  fixed,
  network,
  folders,
  ports: (spec, node) => [
    ...(isServer(node) ? [...tcp("anywhere", 6443), ...tcp("host", 10257, 10259, etcdProxyPort)] : []),
    ...(isDeclaredMember(node, spec) ? tcp("nodes", 2379, 2380) : []),
    ...(runsPods(node) ? [...tcp("nodes", 10250), ...tcp("host", ...loopbackPorts(spec))] : []),
  ],
  unit: (node) => (runsPods(node) ? "kubelet" : "bramble-etcd"),
  serviceName: (node) => (runsPods(node) ? "Kubernetes" : "etcd"),
  checkFounding: () => [],
  checkUpgrade: () => [],
  signalsVote: false,
  drainsServers: true,
  bringsCni: false,
  cnis: ["calico", "none"],
  ingress: () => ({ served: false }),
  healthPath: "/readyz",
  encryption,
  tokenPaths: { server: tokenPath },
};
