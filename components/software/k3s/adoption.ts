// Checks that the stack config has every setting of a k3s that was installed by hand.
import { type Finding, refusal } from "../../base/findings";
import { isServer } from "../../config/roles";
import type { NativeConfig } from "../../config/schema";
import { readYaml, type YamlDocument } from "../../config/yaml";
import { memberOf } from "../../model/cluster-view";
import { describe } from "../../model/describe";
import { list, readFacts, text } from "../../model/facts";
import type { Feature } from "../../model/feature";
import type { ReachableNode, Situation } from "../../model/situation";
import { formatConfig, listOf, nodeConfig, overlay } from "../family/config";
import { credentialKeys } from "../family/files";
import { k3sFlags, kindOf, shortFlags } from "../family/flags";
import { fixed } from "../family/lifetime";
import { ownFixed } from "./lifetime";

/** What `survey_installation` says of a k3s that Bramble did not install. */
const facts = {
  /** Its node's name. */
  installedName: text,
  /** The command line in its unit. */
  installedCommand: text,
  /** Its config files, each in base64. */
  installedConfigs: list,
};

/**
 * The flags that need not be carried over: Bramble sets them itself, or they count only when a node first registers.
 */
const superseded = /^((agent-)?token(-file)?|server|cluster-init|node-(name|ip|label|taint))$/;

/** The flags of a command line, over the config files. */
function installedConfig(command: string, files: YamlDocument[]): NativeConfig {
  let config = files.reduce((all: NativeConfig, { document }) => overlay(all, document.toJS() || {}), {});
  const words = command.split(" ").filter(Boolean);
  words.forEach((word, index) => {
    const [, typed, inline] = /^--?([^=]+)(?:=(.*))?$/.exec(word) ?? [];
    if (!typed || (words[index - 1]?.endsWith("-arg") && words[index - 1]?.startsWith("-"))) return;
    const flag = shortFlags.get(typed) ?? typed;
    const kind = kindOf(k3sFlags, flag);
    const value = inline ?? (kind === "switch" ? "true" : (words[index + 1] ?? "true"));
    config = overlay(config, { [kind === "list" ? `${flag}+` : flag]: value });
  });
  return config;
}

function checkFlags(node: ReachableNode, { spec }: Situation, installed: NativeConfig): Finding[] {
  const declared = nodeConfig(spec, node);
  const items = (value: NativeConfig[string] | undefined) =>
    listOf(value).flatMap((item) => item.replace(/^0(?=[0-7]{3}$)/, "").split(","));
  const known = (key: string) => [
    ...items(declared[key]),
    ...(key === "tls-san" ? [node.report.address] : []),
  ];
  const missing = Object.entries(installed)
    .filter(
      ([key, value]) => !superseded.test(key) && items(value).some((item) => !known(key).includes(item)),
    )
    .map(([key, value]) => [key, credentialKeys.test(key) || key === "datastore-endpoint" ? "..." : value]);
  if (missing.length > 0) {
    return [
      refusal({
        code: "adopt-missing-settings",
        node: node.name,
        cause: `${describe(node)} runs k3s with settings that the stack config lacks.`,
        remedy: [
          `Add them to ${node.role}Config, or to nodes.${node.name}.config:`,
          formatConfig(Object.fromEntries(missing)).trimEnd().replace(/^/gm, "  "),
        ],
      }),
    ];
  }
  const asInstalled = { ...spec, network: {}, serverConfig: installed, agentConfig: installed };
  const was = fixed({ fixed: ownFixed }, asInstalled, { ...node, config: {} });
  return Object.entries(fixed({ fixed: ownFixed }, spec, node))
    .filter(([key, value]) => node.report.data !== "agent" && was[key] !== value)
    .map(([key]) =>
      refusal({
        code: "adopt-fixed-value",
        node: node.name,
        key,
        cause: `${node.name} has ${was[key] || "no value"}, which cannot be changed.`,
        remedy: "Take it out.",
      }),
    );
}

function checkInstallation(node: ReachableNode, situation: Situation): Finding[] {
  const { foreignVersion: version, data, address } = node.report;
  if (node.standing !== "ours" || !version) return [];

  const { installedName: name, installedCommand, installedConfigs } = readFacts(facts, node.report.facts);
  const member = situation.cluster && memberOf(situation.cluster, node.name);
  const files = installedConfigs.map((encoded) =>
    readYaml(Buffer.from(encoded, "base64").toString(), {
      schema: "failsafe",
      uniqueKeys: false,
      lenient: true,
    }),
  );
  const fault = files.find((file) => file.fault)?.fault;
  if (fault) {
    return [
      refusal({
        code: "adopt-unreadable-config",
        node: node.name,
        cause: `${describe(node)} has a config file in /etc/rancher/k3s that cannot be read. In its line ${fault.line}, ${fault.problem}.`,
        remedy: "Mend that file on the host, and run `pulumi up` again.",
      }),
    ];
  }
  const mismatch = (differs: unknown, code: string, cause: string, remedy: string): Finding[] =>
    differs ? [refusal({ code, node: node.name, cause: `${describe(node)} ${cause}`, remedy })] : [];
  return [
    ...mismatch(
      version !== situation.spec.version,
      "adopt-version",
      `runs ${version}.`,
      "Set `version` to that, and upgrade afterwards.",
    ),
    ...mismatch(
      name && name !== node.name,
      "adopt-name",
      `is node ${name} in its cluster.`,
      "Give its entry that name.",
    ),
    ...mismatch(data !== "agent" && !isServer(node), "adopt-role", "is a server.", "Give it `role: server`."),
    ...mismatch(
      member && member.address !== address,
      "adopt-address",
      `is in etcd as ${member?.address}.`,
      "Set its `address` to that.",
    ),
    ...checkFlags(node, situation, installedConfig(installedCommand, files)),
  ];
}

export const adoption: Feature = {
  facts,
  checkHosts: (situation) => situation.reachable.flatMap((node) => checkInstallation(node, situation)),
};
