// kubeadm's documents. A node fills in the few values that only it knows: @ADDRESS@, @TOKEN@ and @CA@.
import { minorOf } from "../../base/versions";
import { isServer } from "../../config/roles";
import type { NodeSpec, Spec } from "../../config/schema";
import { isMap } from "../../config/shape";
import { defaultNetwork, type Network } from "../../model/distribution";
import { parseTaint } from "../../model/labels";
import { encryptionOptions } from "./encryption";

/** Where each server's HAProxy offers etcd. */
export const etcdProxyPort = 23790;

export const network = ({ network }: Spec): Network => ({
  podCidrs: (network.podCidr ?? defaultNetwork.podCidr).split(","),
  serviceCidrs: (network.serviceCidr ?? defaultNetwork.serviceCidr).split(","),
  domain: network.domain ?? defaultNetwork.domain,
});

export const etcdVersion = ({ kubeadm }: Spec): string =>
  (kubeadm.etcdVersion ?? "3.6.16").replace(/^v?/, "v");

/**
 * Kubernetes has announced that 1.38 needs containerd 2, after two postponements. A user who ignores kubeadm's own
 * check turns this one off too.
 */
export const needsContainerd2 = ({ version, kubeadm }: Spec): boolean =>
  minorOf(version) >= 38 &&
  !kubeadm.ignorePreflightErrors.some((name) => /^ContainerRuntimeVersion$/i.test(name));

/** The keys that Bramble sets, with what to do instead. */
export const ownedKeys = {
  clusterConfiguration: {
    kubernetesVersion: "Set `version`.",
    controlPlaneEndpoint: "Set api.vip.",
    networking: "Set `network`.",
    etcd: "Bramble runs etcd itself.",
    certificatesDir: "Bramble needs kubeadm's own folder.",
  },
  kubeletConfiguration: { staticPodPath: "Bramble needs kubeadm's own folder." },
  kubeProxyConfiguration: { clusterCIDR: "Set network.podCidr." },
};

export function clusterConfiguration(spec: Spec): object {
  const { podCidrs, serviceCidrs, domain } = network(spec);
  const own = spec.kubeadm.clusterConfiguration;
  const apiServer = isMap(own.apiServer) ? own.apiServer : {};
  const pki = "/etc/kubernetes/pki";
  return {
    ...own,
    apiVersion: "kubeadm.k8s.io/v1beta4",
    kind: "ClusterConfiguration",
    controlPlaneEndpoint: `${spec.api.vip}:6443`,
    networking: { podSubnet: podCidrs.join(), serviceSubnet: serviceCidrs.join(), dnsDomain: domain },
    apiServer: {
      ...apiServer,
      ...encryptionOptions(spec),
      certSANs: ["127.0.0.1", spec.api.names, apiServer.certSANs ?? []].flat(),
    },
    // kubeadm is told that etcd is external even when it runs on the servers, so that the same steps manage its members
    // in both layouts.
    etcd: {
      external: {
        endpoints: [`https://127.0.0.1:${etcdProxyPort}`],
        caFile: `${pki}/etcd/ca.crt`,
        certFile: `${pki}/apiserver-etcd-client.crt`,
        keyFile: `${pki}/apiserver-etcd-client.key`,
      },
    },
  };
}

/** The hosts run systemd, which must be the only manager of their cgroups. */
const cgroupDriver = ({ kubeadm }: Spec) => kubeadm.kubeletConfiguration.cgroupDriver ?? "systemd";

export const kubeletConfiguration = (spec: Spec): object => ({
  ...spec.kubeadm.kubeletConfiguration,
  apiVersion: "kubelet.config.k8s.io/v1beta1",
  kind: "KubeletConfiguration",
  cgroupDriver: cgroupDriver(spec),
});

export const kubeProxyConfiguration = (spec: Spec): object => ({
  ...spec.kubeadm.kubeProxyConfiguration,
  apiVersion: "kubeproxy.config.k8s.io/v1alpha1",
  kind: "KubeProxyConfiguration",
});

export const criSocket = "unix:///run/containerd/containerd.sock";

/** The taints count only when the node joins. Later changes go through the API. */
const nodeRegistration = ({ kubeadm }: Spec, node: NodeSpec): object => ({
  name: node.name,
  taints: node.taints.map(parseTaint),
  ignorePreflightErrors: kubeadm.ignorePreflightErrors,
  criSocket,
  kubeletExtraArgs: [{ name: "node-ip", value: "@ADDRESS@" }],
});

const localAPIEndpoint = { advertiseAddress: "@ADDRESS@" };

/** What `kubeadm init` and its phases read. Only the first document has placeholders. */
export const initDocuments = (spec: Spec, node: NodeSpec): object[] => [
  {
    apiVersion: "kubeadm.k8s.io/v1beta4",
    kind: "InitConfiguration",
    // Each join gets a token of its own, so the one that `init` insists on making ends at once.
    bootstrapTokens: [{ ttl: "1s" }],
    localAPIEndpoint,
    nodeRegistration: nodeRegistration(spec, node),
  },
  { ...clusterConfiguration(spec), kubernetesVersion: spec.version },
  kubeletConfiguration(spec),
  kubeProxyConfiguration(spec),
];

export const joinConfiguration = (spec: Spec, node: NodeSpec): object => ({
  apiVersion: "kubeadm.k8s.io/v1beta4",
  kind: "JoinConfiguration",
  discovery: { file: { kubeConfigPath: "/run/k3s-bootstrap/discovery.yaml" }, tlsBootstrapToken: "@TOKEN@" },
  ...(isServer(node) && { controlPlane: { localAPIEndpoint } }),
  nodeRegistration: nodeRegistration(spec, node),
});

/** With the certificate authority in hand, kubeadm need not wait for the cluster to sign the token. */
export const discoveryKubeconfig = ({ api }: Spec): object => ({
  apiVersion: "v1",
  kind: "Config",
  clusters: [
    { name: "", cluster: { server: `https://${api.vip}:6443`, "certificate-authority-data": "@CA@" } },
  ],
});

/** The node fills in @PAUSE@, which only kubeadm knows. TOML reads JSON's scalars. */
export function containerdConfig(spec: Spec): string {
  const cri = 'plugins."io.containerd.grpc.v1.cri"';
  const options = Object.entries({ sandbox_image: "@PAUSE@", ...spec.kubeadm.containerd });
  return [
    "version = 2",
    `[${cri}]`,
    ...options.map(([key, value]) => `${key} = ${JSON.stringify(value)}`),
    // Debian's containerd would look in a folder of its own.
    `[${cri}.cni]`,
    'bin_dir = "/opt/cni/bin"',
    `[${cri}.registry]`,
    'config_path = "/etc/containerd/certs.d"',
    `[${cri}.containerd.runtimes.runc]`,
    'runtime_type = "io.containerd.runc.v2"',
    `options.SystemdCgroup = ${cgroupDriver(spec) === "systemd"}\n`,
  ].join("\n");
}
