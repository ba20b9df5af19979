import { type Finding, refusal } from "../findings";
import type { NativeConfig, Spec } from "../spec/schema";

/** Keys that Bramble sets or relies on, and what to do in their place. */
const ownedKeys: Record<string, string> = {
  "cluster-init": "Bramble picks the founder.",
  "cluster-reset": "It would reset the cluster at every start.",
  "cluster-reset-restore-path": "It would reset the cluster at every start.",
  "datastore-endpoint": "With it k3s ignores the other servers, and each one founds a cluster of its own.",
  server: "Bramble finds the server to join.",
  token: "Use `bramble:token`.",
  "token-file": "Use `bramble:token`.",
  "agent-token": "Use `bramble:agentToken`.",
  "agent-token-file": "Use `bramble:agentToken`.",
  "node-name": "A node's name is its key in `nodes`.",
  "node-ip": "Use the node's `address`.",
};

function checkConfig(path: string, config: NativeConfig): Finding[] {
  return Object.keys(config)
    .filter((key) => Object.hasOwn(ownedKeys, key))
    .map((key) => refusal(`${path}.${key}: take this key out. ${ownedKeys[key]}`));
}

/** Tokens that k3s would not take byte for byte. */
function checkToken(key: string, token: string | undefined): Finding[] {
  if (token === undefined) return [];
  if (token !== token.trim())
    return [refusal(`${key}: k3s would drop the spaces at its ends. Take them off.`)];
  if (/^[a-z0-9]{6}\.[a-z0-9]{16}$/.test(token)) {
    return [
      refusal(`${key}: k3s would take it for a temporary bootstrap token. Choose one of another shape.`),
    ];
  }
  if (token.startsWith("K10") && !/^K10[0-9a-f]{64}::[^:]+:./.test(token)) {
    return [refusal(`${key}: it starts with K10, but is not a whole K10<hash>::<user>:<password> token.`)];
  }
  return [];
}

export function check(spec: Spec): Finding[] {
  const findings = [
    ...checkConfig("serverConfig", spec.serverConfig),
    ...checkConfig("agentConfig", spec.agentConfig),
    ...spec.nodes.flatMap((node) => checkConfig(`nodes.${node.name}.config`, node.config)),
    ...checkToken("token", spec.token),
    ...checkToken("agentToken", spec.agentToken),
  ];
  if (!/^v\d+\.\d+\.\d+(-rc\d+)?\+k3s\d+$/.test(spec.version)) {
    findings.push(
      refusal(`version: ${spec.version} is not a k3s release.`, "Write it in full, like v1.34.3+k3s1."),
    );
  }
  if (spec.token !== undefined && spec.token === spec.agentToken) {
    findings.push(
      refusal("agentToken: it equals `token`, so agents would hold the server token.", "Take it out."),
    );
  }
  return findings;
}

export function checkFounding(spec: Spec): Finding[] {
  return (["token", "agentToken"] as const)
    .filter((key) => spec[key]?.startsWith("K10"))
    .map((key) =>
      refusal(
        `${key}: a K10 token names an existing cluster's certificate authority, so it cannot found a new cluster.`,
        "Use its password alone: what follows the first colon after the two.",
      ),
    );
}
