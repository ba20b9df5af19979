import { stringify } from "yaml";
import { isServer, type NativeConfig, type NodeSpec, type Spec } from "../spec/schema";

export const tokenPaths = { server: "/etc/rancher/k3s/server-token", agent: "/etc/rancher/k3s/agent-token" };

/** The k3s keys that `network` sets. */
export const networkKeys = {
  podCidr: "cluster-cidr",
  serviceCidr: "service-cidr",
  domain: "cluster-domain",
} as const;

export const listOf = (value: NativeConfig[string] | undefined): string[] => [value ?? []].flat().map(String);

export const userConfig = (spec: Spec, node: NodeSpec): NativeConfig => ({
  ...(isServer(node) ? spec.serverConfig : spec.agentConfig),
  ...node.config,
});

/** A node's config.yaml. Whether it founds or joins is not in it: the launcher says that. */
export function nodeConfig(spec: Spec, node: NodeSpec): NativeConfig {
  const config: NativeConfig = {
    ...userConfig(spec, node),
    "node-name": node.name,
    "token-file": tokenPaths[node.role],
  };
  if (!isServer(node)) return config;

  config["agent-token-file"] = tokenPaths.agent;
  for (const [ours, theirs] of Object.entries(networkKeys)) {
    const value = spec.network[ours as keyof typeof networkKeys];
    if (value) config[theirs] = value;
  }
  const names = [...new Set([...listOf(config["tls-san"]), ...spec.api.names])];
  if (names.length > 0) config["tls-san"] = names;
  return config;
}

/** k3s reads YAML 1.1, in which `no` and `0660` are not text unless quoted. */
export const formatConfig = (config: object): string =>
  stringify(config, {
    version: "1.1",
    defaultStringType: "QUOTE_DOUBLE",
    defaultKeyType: "PLAIN",
    doubleQuotedAsJSON: true,
    sortMapEntries: true,
    lineWidth: 0,
  });
