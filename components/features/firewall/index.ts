import { type Finding, refusal } from "../../base/findings";
import { packagesOf } from "../../config/choices";
import { isBootServer, runsPods, vipRole } from "../../config/roles";
import type { NodeSpec, Spec } from "../../config/schema";
import type { Settings } from "../../model/bundle";
import { describe } from "../../model/describe";
import type { Feature } from "../../model/feature";
import { list, text, readFacts } from "../../model/facts";
import type { ReachableNode, Situation } from "../../model/situation";
import { distributionOf } from "../../software";
import { peerAddresses, peerSettings } from "../peers";
import { portsOf } from "../ports";

/** What survey_firewall says. A wanted rule has @NODE@ where it is needed once for each other node. */
const facts = { firewall: text, firewallWants: list, firewallHas: list };

function settings(spec: Spec, node: NodeSpec): Settings {
  const { podCidrs, serviceCidrs, routed } = distributionOf(spec).network(spec);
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
    // A netbooted node would have to trust its whole network, since it does not know the other nodes.
    ...(routed && runsPods(node) && !spec.netboot && { FIREWALL_TRUSTS_NODES: true }),
  };
}

function commands(kind: string, rule: string): string[] {
  if (kind === "ufw") return [`sudo ufw ${rule}`];
  const [zone, what, ...value] = rule.split(" ");
  // Change both the running and the permanent rules, because --reload would drop the rules of running containers.
  return ["", " --permanent"].map(
    (scope) => `sudo firewall-cmd${scope} --zone=${zone} --add-${what}='${value.join(" ")}'`,
  );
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
      remedy: [
        "Set `firewall: open`, or `ignore` if rules of your own cover it, or run on that host:",
        ...missing.flatMap((rule) => commands(firewall, rule)).map((command) => `  ${command}`),
      ],
    }),
  ];
}

const checkHosts = (situation: Situation) =>
  situation.spec.firewall === "refuse"
    ? situation.reachable.flatMap((node) => checkHost(node, situation))
    : [];

/** A firewall may also be installed by `packages`, after the survey. */
const hasFirewall = (spec: Spec, node: ReachableNode) =>
  readFacts(facts, node.report.facts).firewall !== "" ||
  packagesOf(spec, node).some((name) => ["ufw", "firewalld"].includes(name));

const runtimeSettings = (situation: Situation, node: ReachableNode) =>
  situation.spec.firewall === "open" && hasFirewall(situation.spec, node)
    ? peerSettings(situation, node)
    : {};

export const firewall: Feature = {
  settings,
  titles: { FIREWALL: "firewall" },
  facts,
  checkHosts,
  runtimeSettings,
};
