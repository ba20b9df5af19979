import { script } from "../../base/scripts";
import { plainUrl } from "../../config/mirror-url";
import { isServer, declaredMembers, isDeclaredMember, runsPods } from "../../config/roles";
import type { NodeSpec, Spec } from "../../config/schema";
import { mayBeSecret } from "../../config/secrets";
import type { HostFile, Settings, Tokens } from "../../model/bundle";
import { haproxyUnit, uninstaller, unitFile } from "../../model/host-files";
import { addressesOf, type Situation } from "../../model/situation";
import { formatYaml } from "../../model/user-data";
import {
  clusterConfiguration,
  containerdConfig,
  criSocket,
  discoveryKubeconfig,
  etcdProxyPort,
  etcdVersion,
  initDocuments,
  joinConfiguration,
  kubeletConfiguration,
  kubeProxyConfiguration,
  needsContainerd2,
} from "./config";
import { calendarOf } from "../../config/schedule";

const etc = "/etc/bramble";
export const tokenPath = `${etc}/server-token`;

export const folders = () => ({ data: "/var/lib/bramble-etcd", kubelet: "/var/lib/kubelet" });

const unit = (name: string, source = name) => unitFile(name, script(`kubeadm/units/${source}`));

const config = (spec: Spec, name: string, text: string): HostFile => ({
  path: `${etc}/${name}`,
  text,
  secret: mayBeSecret(spec, "kubeadm"),
  restarts: true,
});

function memberFiles(spec: Spec): HostFile[] {
  const timer = unit("bramble-snapshot.timer");
  const calendar = calendarOf(spec.snapshots.schedule ?? "0 */12 * * *") ?? "";
  return [
    { ...unit("bramble-etcd.service"), restarts: true },
    { path: `${etc}/etcd-version`, text: `${etcdVersion(spec)}\n`, restarts: true },
    unit("bramble-snapshot.service"),
    { ...timer, text: timer.text.replace("@CALENDAR@", calendar) },
  ];
}

function nodeFiles(spec: Spec, node: NodeSpec): HostFile[] {
  return [
    unit("containerd.service.d/bramble.conf", "containerd.conf"),
    config(spec, "containerd.toml", containerdConfig(spec)),
    config(spec, "kubelet.yaml", formatYaml(kubeletConfiguration(spec))),
    { path: `${etc}/join.yaml`, text: formatYaml(joinConfiguration(spec, node)) },
    { path: `${etc}/discovery.yaml`, text: formatYaml(discoveryKubeconfig(spec)) },
    {
      path: "/etc/crictl.yaml",
      mode: "644",
      text: `runtime-endpoint: ${criSocket}\n`,
    },
  ];
}

const serverFiles = (spec: Spec, node: NodeSpec, tokens: Tokens): HostFile[] => [
  { ...config(spec, "init.yaml", initDocuments(spec, node).map(formatYaml).join("---\n")), restarts: false },
  // init.yaml also changes with the version and the taints. These are the parts whose change reconfigures a server.
  config(spec, "cluster.yaml", formatYaml(clusterConfiguration(spec))),
  config(spec, "kube-proxy.yaml", formatYaml(kubeProxyConfiguration(spec))),
  { path: tokenPath, text: tokens.server, secret: true },
  haproxyUnit(),
];

export const files = (spec: Spec, node: NodeSpec, { tokens }: { tokens: Tokens }): HostFile[] => [
  uninstaller(),
  ...(isDeclaredMember(node, spec) ? memberFiles(spec) : []),
  ...(runsPods(node) ? nodeFiles(spec, node) : []),
  ...(isServer(node) ? serverFiles(spec, node, tokens) : []),
];

export function settings(spec: Spec, node: NodeSpec): Settings {
  const { aptRepository, aptKeyUrl, etcdUrl, clusterConfiguration, ignorePreflightErrors } = spec.kubeadm;
  return {
    DATA_DIR: folders().data,
    KUBELET_DIR: folders().kubelet,
    APT_REPOSITORY: plainUrl(aptRepository ?? "https://pkgs.k8s.io/core:/stable:"),
    APT_KEY_URL: aptKeyUrl && plainUrl(aptKeyUrl),
    APT_ALLOW_V3: spec.kubeadm.aptAllowV3Signature,
    NEEDS_CONTAINERD_2: runsPods(node) && needsContainerd2(spec),
    IMAGE_REPOSITORY: clusterConfiguration.imageRepository as string | undefined,
    IGNORED_CHECKS: ignorePreflightErrors.join(),
    // Not ETCD_*, which etcd would take for its flags.
    DATASTORE_MEMBER: isDeclaredMember(node, spec),
    DATASTORE_VERSION: etcdVersion(spec),
    DATASTORE_URL: plainUrl(etcdUrl ?? "https://github.com/etcd-io/etcd/releases/download"),
    DATASTORE_PROXY_PORT: etcdProxyPort,
    SNAPSHOT_RETENTION: spec.snapshots.retention ?? 5,
  };
}

export const runtimeSettings = (situation: Situation, node: NodeSpec): Settings =>
  node.role === "agent" ? {} : { MEMBERS: addressesOf(declaredMembers(situation.spec.nodes), situation) };
