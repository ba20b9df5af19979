import { script } from "../../base/scripts";
import { releaseUrlOf } from "../../config/mirror-url";
import { isServer } from "../../config/roles";
import type { NodeSpec, Spec } from "../../config/schema";
import { mayBeSecret } from "../../config/secrets";
import type { HostFile, Settings, Tokens } from "../../model/bundle";
import { tool, uninstaller, unitFile } from "../../model/host-files";
import { configFolder, formatConfig, listOf, nodeConfig, tokenPathsOf, userConfig } from "./config";
import type { Member } from "./member";

export const credentialKeys = /^(etcd-s3-(access-key|secret-key|session-token|proxy)|vpn-auth)$/;

/** Pulumi says which top-level keys hold a secret, but not where in them. */
function holdsSecret(spec: Spec, node: NodeSpec): boolean {
  const sources = [
    `${node.role}Config`,
    ...(Object.keys(node.config).length > 0 ? [`nodes.${node.name}.config`] : []),
  ];
  return (
    sources.some((source) => mayBeSecret(spec, source)) ||
    Object.keys(userConfig(spec, node)).some((key) => credentialKeys.test(key))
  );
}

/**
 * k3s's kubectl reads the config files, and warns about each one that it cannot open. So if users without sudo may read
 * the kubeconfig, they may read these files too, except a file that holds a secret.
 */
export function configFile(spec: Spec, node: NodeSpec, file: HostFile): HostFile {
  const config = userConfig(spec, node);
  const isShared = "write-kubeconfig-mode" in config || "write-kubeconfig-group" in config;
  return isShared && !file.secret ? { ...file, mode: "644" } : file;
}

export function folders(spec: Spec, node: NodeSpec): { data: string; kubelet: string } {
  const config = userConfig(spec, node);
  const rootDir = listOf(config["kubelet-arg"]).findLast((arg) => /^(--)?root-dir=/.test(arg));
  return {
    data: String(config["data-dir"] ?? `/var/lib/rancher/${spec.distribution}`),
    kubelet: rootDir?.replace(/^[^=]*=/, "") ?? "/var/lib/kubelet",
  };
}

export function files({ name, unit }: Member, spec: Spec, node: NodeSpec, tokens: Tokens): HostFile[] {
  const service = unit(node);
  const token = (kind: keyof Tokens): HostFile => ({
    path: tokenPathsOf(name)[kind],
    text: tokens[kind],
    secret: true,
    restarts: true,
  });

  const common = [
    configFile(spec, node, {
      path: `${configFolder(spec)}/config.yaml`,
      text: formatConfig(nodeConfig(spec, node)),
      secret: holdsSecret(spec, node),
      restarts: true,
    }),
    // Taints must be there from registration on. Later changes go through the API, with no restart.
    configFile(spec, node, {
      path: `${configFolder(spec)}/config.yaml.d/20-bramble-taints.yaml`,
      text: formatConfig(node.taints.length > 0 ? { "node-taint+": node.taints } : {}),
    }),
    token("agent"),
    {
      ...unitFile(
        `${service}.service`,
        script("family/units/node.service").replaceAll("@PROGRAM@", name).replaceAll("@ROLE@", node.role),
      ),
      restarts: true,
    },
    tool(`${name}-killall.sh`, "family/tools/killall.sh"),
    uninstaller(isServer(node) ? name : service),
  ];
  if (!isServer(node)) return common;
  const manifestUnits = ["k3s-manifests.path", "k3s-manifests.service"];
  return [
    ...common,
    token("server"),
    ...manifestUnits.map((each) => unitFile(each, script(`family/units/${each}`))),
  ];
}

export function settings({ flags }: Member, spec: Spec, node: NodeSpec): Settings {
  const config = userConfig(spec, node);
  const text = (value: unknown) => (value === undefined ? undefined : String(value));
  const { data, kubelet } = folders(spec, node);
  return {
    RELEASE_URL: releaseUrlOf(spec),
    DATA_DIR: data,
    KUBELET_DIR: kubelet,
    // The servers' setting puts volumes in this folder on every node.
    VOLUME_DIR: text(spec.serverConfig["default-local-storage-path"]),
    SNAPSHOT_DIR: text(config["etcd-snapshot-dir"]),
    PIN_INTERFACE:
      flags.agent.has("flannel-iface") &&
      !("flannel-iface" in config || "vpn-auth" in config || "vpn-auth-file" in config),
  };
}
