import { type Finding, refusal, warning } from "../../base/findings";
import { isServer } from "../../config/roles";
import type { NodeSpec, Spec } from "../../config/schema";
import { nearest } from "../../config/words";
import { listOf } from "./config";
import { flagOf, kindOf, shortFlags } from "./flags";
import type { Member } from "./member";

type Role = "server" | "agent";

const oneNodesFlags = ["advertise-address", "node-internal-dns"];

function checkUnknown({ name, flags }: Member, path: string, flag: string, role: Role): Finding {
  const near = shortFlags.get(flag) ?? nearest(flag, [...flags.server.keys(), ...flags.agent.keys()]);
  if (near)
    return refusal({ code: "unknown-flag", key: path, cause: `there is no such key. Did you mean ${near}?` });
  if (!/^[a-z][a-z0-9-]+$/.test(flag)) {
    return refusal({
      code: "unknown-flag",
      key: path,
      cause: `there is no such key. ${name}'s keys are lower case, with - between words and none in front.`,
    });
  }
  const outcome = role === "server" ? "a server ignores it" : "an agent does not start";
  return warning({
    code: "unknown-flag",
    key: path,
    cause: `Bramble does not know this key, and passes it on. If ${name} does not know it either, ${outcome}.`,
  });
}

function checkKey(member: Member, path: string, flag: string, role: Role): Finding | undefined {
  const { flags, refusedFlags } = member;
  if (refusedFlags.has(flag))
    return refusal({ code: "owned-flag", key: path, cause: `take this key out. ${refusedFlags.get(flag)}` });
  if (!kindOf(flags, flag)) return checkUnknown(member, path, flag, role);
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

function checkShared(member: Member, spec: Spec, role: Role): Finding[] {
  const several = spec.nodes.filter((node) => node.role === role).length > 1;
  return Object.keys(spec[`${role}Config`]).flatMap((flag) => {
    const path = `${role}Config.${flag}`;
    const finding = checkKey(member, path, flag, role);
    if (finding || !several || !oneNodesFlags.includes(flag)) return finding ?? [];
    return refusal({
      code: "one-nodes-flag",
      key: path,
      cause: `every ${role} would get this one address.`,
      remedy: "Move it to that node's `config`.",
    });
  });
}

const checkOwn = (member: Member, node: NodeSpec): Finding[] =>
  Object.keys(node.config).flatMap((key) => {
    const path = `nodes.${node.name}.config.${key}`;
    const finding = checkKey(member, path, flagOf(key), isServer(node) ? "server" : "agent");
    if (finding || !member.flags.critical.includes(flagOf(key))) return finding ?? [];
    return refusal({
      code: "critical-flag",
      key: path,
      cause: "all servers must agree on this value.",
      remedy: "Move it to serverConfig.",
    });
  });

/** `disable` also takes the names of the user's own manifests, so an unknown name is not refused. */
const checkDisabled = ({ addOns }: Member, spec: Spec): Finding[] =>
  listOf(spec.serverConfig.disable).flatMap((name) => {
    const near = nearest(name, addOns);
    return near && near !== name
      ? warning({
          code: "unknown-add-on",
          key: "serverConfig.disable",
          cause: `${spec.distribution} has no ${name}. Did you mean ${near}?`,
        })
      : [];
  });

/** Whether each key of the k3s configs may stand where it does. */
export const checkKeys = (member: Member, spec: Spec): Finding[] => [
  ...checkShared(member, spec, "server"),
  ...checkShared(member, spec, "agent"),
  ...spec.nodes.flatMap((node) => checkOwn(member, node)),
  ...checkDisabled(member, spec),
];
