import { type Finding, refusal } from "../../base/findings";
import { isBootServer, vipRole } from "../../config/roles";
import type { NodeSpec, Spec } from "../../config/schema";
import type { Settings } from "../../model/bundle";
import { describe } from "../../model/describe";
import type { Feature } from "../../model/feature";
import { readFacts } from "../../model/facts";
import type { ReachableNode, Situation } from "../../model/situation";
import { distributionOf } from "../../software";
import { peerAddresses, peerSettings } from "../peers";
import { portsOf } from "../ports";
import { facts, firewallsOf, remedyFor } from "./rules";
import { checkTrust, trustSettings } from "./trusted-nodes";

function settings(spec: Spec, node: NodeSpec): Settings {
  const { podCidrs, serviceCidrs } = distributionOf(spec).network(spec);
  const ports = (from: string) =>
    portsOf(spec, node)
      .filter((port) => port.from === from)
      .map(({ port, protocol }) => `${port}/${protocol}`);
  return {
    FIREWALL: spec.firewall,
    FIREWALL_PUBLIC_PORTS: ports("anywhere").join(" "),
    FIREWALL_NODE_PORTS: ports("nodes").join(" "),
    FIREWALL_RANGES: isBootServer(node) ? "" : [...podCidrs, ...serviceCidrs].join(" "),
    FIREWALL_VRRP: node.role === vipRole(spec.nodes) && spec.api.vip !== undefined,
  };
}

function checkHost(node: ReachableNode, situation: Situation): Finding[] {
  const { firewall, firewallWants, firewallHas } = readFacts(facts, node.report.facts);
  const others = peerAddresses(situation).filter((address) => address !== node.report.address);
  const missing = firewallWants
    .flatMap((rule) => (rule.includes("@NODE@") ? others.map((at) => rule.replace("@NODE@", at)) : rule))
    .filter((rule) => !firewallHas.includes(rule));
  if (missing.length === 0) return [];
  return [
    refusal({
      code: "firewall-closed",
      node: node.name,
      cause: `${describe(node)} runs ${firewall}, which is not open for the cluster.`,
      remedy: remedyFor(firewall, missing),
    }),
  ];
}

const checkHosts = (situation: Situation) =>
  situation.spec.firewall === "refuse"
    ? situation.reachable.flatMap((node) => [...checkHost(node, situation), ...checkTrust(node, situation)])
    : [];

function runtimeSettings(situation: Situation, node: ReachableNode): Settings {
  const { spec } = situation;
  const opens = spec.firewall === "open" && firewallsOf(spec, node).length > 0;
  return opens ? { ...peerSettings(situation, node), ...trustSettings(situation, node) } : {};
}

export const firewall: Feature = {
  settings,
  titles: { FIREWALL: "firewall" },
  facts,
  checkHosts,
  runtimeSettings,
};
