import { type Finding, refusal, warning } from "../../base/findings";
import { isServer } from "../../config/roles";
import type { NodeSpec, Spec } from "../../config/schema";
import { nearest } from "../../config/words";
import { listOf } from "./config";
import { allFlags, criticalFlags, flagOf, flags, shortFlags } from "./flags";
import { ownedFlags } from "./owned";

type Role = "server" | "agent";

const addOns = ["coredns", "servicelb", "traefik", "local-storage", "metrics-server", "runtimes"];
const oneNodesFlags = ["advertise-address", "node-internal-dns"];

function checkUnknown(path: string, flag: string, role: Role): Finding {
  const near = shortFlags.get(flag) ?? nearest(flag, [...allFlags.keys()]);
  if (near)
    return refusal({ code: "unknown-flag", key: path, cause: `there is no such key. Did you mean ${near}?` });
  if (!/^[a-z][a-z0-9-]+$/.test(flag)) {
    return refusal({
      code: "unknown-flag",
      key: path,
      cause: "there is no such key. k3s's keys are lower case, with - between words and none in front.",
    });
  }
  const outcome = role === "server" ? "a server ignores it" : "an agent does not start";
  return warning({
    code: "unknown-flag",
    key: path,
    cause: `Bramble does not know this key, and passes it on. If k3s does not know it either, ${outcome}.`,
  });
}

function checkKey(path: string, flag: string, role: Role): Finding | undefined {
  if (ownedFlags.has(flag))
    return refusal({ code: "owned-flag", key: path, cause: `take this key out. ${ownedFlags.get(flag)}` });
  if (!allFlags.has(flag)) return checkUnknown(path, flag, role);
  if (flags[role].has(flag)) return undefined;
  return role === "agent"
    ? refusal({
        code: "server-flag",
        key: path,
        cause: "only servers take this key, and an agent would not start with it.",
        remedy: "Move it to serverConfig.",
      })
    : refusal({
        code: "agent-flag",
        key: path,
        cause: "only agents take this key.",
        remedy: "Move it to agentConfig.",
      });
}

function checkShared(spec: Spec, role: Role): Finding[] {
  const several = spec.nodes.filter((node) => node.role === role).length > 1;
  return Object.keys(spec[`${role}Config`]).flatMap((flag) => {
    const path = `${role}Config.${flag}`;
    const finding = checkKey(path, flag, role);
    if (finding || !several || !oneNodesFlags.includes(flag)) return finding ?? [];
    return refusal({
      code: "one-nodes-flag",
      key: path,
      cause: `every ${role} would get this one address.`,
      remedy: "Move it to that node's `config`.",
    });
  });
}

const checkOwn = (node: NodeSpec): Finding[] =>
  Object.keys(node.config).flatMap((key) => {
    const path = `nodes.${node.name}.config.${key}`;
    const finding = checkKey(path, flagOf(key), isServer(node) ? "server" : "agent");
    if (finding || !criticalFlags.includes(flagOf(key))) return finding ?? [];
    return refusal({
      code: "critical-flag",
      key: path,
      cause: "all servers must agree on this value.",
      remedy: "Move it to serverConfig.",
    });
  });

/** `disable` also takes the names of the user's own manifests, so an unknown name is not refused. */
const checkDisabled = (spec: Spec): Finding[] =>
  listOf(spec.serverConfig.disable).flatMap((name) => {
    const near = nearest(name, addOns);
    return near && near !== name
      ? warning({
          code: "unknown-add-on",
          key: "serverConfig.disable",
          cause: `k3s has no ${name}. Did you mean ${near}?`,
        })
      : [];
  });

/** Whether each key of the k3s configs may stand where it does. */
export const checkKeys = (spec: Spec): Finding[] => [
  ...checkShared(spec, "server"),
  ...checkShared(spec, "agent"),
  ...spec.nodes.flatMap(checkOwn),
  ...checkDisabled(spec),
];
