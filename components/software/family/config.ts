import { stringify } from "yaml";
import { kubeletMaySet, splitLabel } from "../../config/labels";
import { isServer } from "../../config/roles";
import type { NativeConfig, NodeSpec, Spec } from "../../config/schema";

export const configFolder = ({ distribution }: Pick<Spec, "distribution">): string =>
  `/etc/rancher/${distribution}`;

export const tokenPathsOf = (distribution: Spec["distribution"]): { server: string; agent: string } => ({
  server: `${configFolder({ distribution })}/server-token`,
  agent: `${configFolder({ distribution })}/agent-token`,
});

/** The k3s keys that `network` sets. */
export const networkKeys = {
  podCidr: "cluster-cidr",
  serviceCidr: "service-cidr",
  domain: "cluster-domain",
} as const;

export const listOf = (value: NativeConfig[string] | undefined): string[] => [value ?? []].flat().map(String);

/** As k3s lays one file over another: a key replaces, and `key+` appends. */
export function overlay(base: NativeConfig, over: NativeConfig): NativeConfig {
  const entries = Object.entries(over);
  const merged = new Map([...Object.entries(base), ...entries.filter(([key]) => !key.endsWith("+"))]);
  for (const [key, value] of entries.filter(([key]) => key.endsWith("+"))) {
    const name = key.slice(0, -1);
    merged.set(name, [...listOf(merged.get(name)), ...listOf(value)]);
  }
  return Object.fromEntries(merged);
}

export const userConfig = (spec: Spec, node: NodeSpec): NativeConfig =>
  overlay(isServer(node) ? spec.serverConfig : spec.agentConfig, node.config);

/** A node's config.yaml. Whether it founds or joins is not in it: the launcher says that. */
export function nodeConfig(spec: Spec, node: NodeSpec): NativeConfig {
  const tokenPaths = tokenPathsOf(spec.distribution);
  const config: NativeConfig = {
    ...userConfig(spec, node),
    "node-name": node.name,
    "token-file": isServer(node) ? tokenPaths.server : tokenPaths.agent,
  };
  // The kubelet would exit on any other label. Those are added to the node's `labels`, which are set through the API.
  const labels = listOf(config["node-label"]).filter((label) => kubeletMaySet(splitLabel(label)[0]));
  if (labels.length > 0) config["node-label"] = labels;
  else delete config["node-label"];
  if (!isServer(node)) return config;

  config["agent-token-file"] = tokenPaths.agent;
  for (const [ours, theirs] of Object.entries(networkKeys)) {
    const value = spec.network[ours as keyof typeof networkKeys];
    if (value) config[theirs] = value;
  }
  // servicelb and MetalLB would each give every LoadBalancer Service an address.
  if (spec.metallb) config.disable = [...new Set([...listOf(config.disable), "servicelb"])];
  const names = [...new Set([...listOf(config["tls-san"]), ...spec.api.names, ...listOf(spec.api.vip)])];
  if (names.length > 0) config["tls-san"] = names;
  return config;
}

/** JSON leaves these bare, but YAML 1.1 takes them for line breaks or forbids them. */
const unsafe = /[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]/g;

/** k3s reads YAML 1.1, in which `no` and `0660` are not text unless quoted. */
export const formatConfig = (config: object): string =>
  stringify(config, {
    version: "1.1",
    defaultStringType: "QUOTE_DOUBLE",
    defaultKeyType: "PLAIN",
    doubleQuotedAsJSON: true,
    sortMapEntries: true,
    lineWidth: 0,
  }).replace(unsafe, (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`);
