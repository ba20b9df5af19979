import ipaddr from "ipaddr.js";
import { type Finding, refusal, warning } from "../../base/findings";
import { contains } from "../../config/ranges";
import { vipRole } from "../../config/roles";
import type { Spec } from "../../config/schema";
import { describe } from "../../model/describe";
import { flag, text, readFacts } from "../../model/facts";
import type { ReachableNode, Situation } from "../../model/situation";
import { interfacesOf, ownInterfaces } from "../interfaces";

/** What `survey_vip` says. */
export const facts = {
  /** The host has the floating address itself. */
  vipHeld: flag,
  /** The hardware address of another machine that answered for it. */
  vipAnsweredBy: text,
  /** The address at which the other nodes reach this server's pods. */
  podNetworkAddress: text,
};

const chooseAnother = "Choose a free address on the servers' network, outside the router's DHCP pool.";

export const check = ({ api }: Spec): Finding[] =>
  api.routerId && !api.vip
    ? [
        warning({
          code: "router-id-unused",
          key: "api.routerId",
          cause: "it does nothing without api.vip.",
          remedy: "Take it out.",
        }),
      ]
    : [];

/** The networks of the interface that has the node's address. */
function networksOf(node: ReachableNode): string[] {
  const own = ownInterfaces(node)[0]?.device;
  return interfacesOf(node).flatMap(({ device, range }) =>
    device === own && range && !range.includes(":") ? range : [],
  );
}

function checkNetwork(vip: string, server: ReachableNode): Finding[] {
  const networks = networksOf(server);
  const usable = (range: string) =>
    contains(range, vip) &&
    ipaddr.IPv4.networkAddressFromCIDR(range).toString() !== vip &&
    ipaddr.IPv4.broadcastAddressFromCIDR(range).toString() !== vip;
  if (!server.report.address || networks.some(usable)) return [];
  return [
    refusal({
      code: "vip-off-network",
      node: server.name,
      key: "api.vip",
      cause: `${vip} is not a host's address on the network of ${describe(server)}, which has ${networks.join(", ") || "no IPv4 address"}.`,
      remedy: chooseAnother,
    }),
  ];
}

/** Whether the hosts that may hold a floating address have all left the network of this one. */
export function isOffNetwork(vip: string, { spec, reachable }: Situation): boolean {
  const holders = reachable.filter(({ role }) => role === vipRole(spec.nodes));
  return vip !== "" && holders.length > 0 && holders.every((node) => checkNetwork(vip, node).length > 0);
}

function checkFree(vip: string, { reachable }: Situation): Finding[] {
  // This cluster already uses the address, so whoever answers for it may be a server that the survey did not reach.
  if (reachable.some(({ report }) => report.settings.VIP === vip && report.data !== "none")) return [];
  const surveyed = reachable.map((node) => ({ node, ...readFacts(facts, node.report.facts) }));
  const holder = surveyed.find(({ vipHeld }) => vipHeld);
  if (holder) {
    const remedy = `Stop what put it there, such as a keepalived of your own, or choose another address.`;
    return [
      refusal({
        code: "vip-held",
        node: holder.node.name,
        key: "api.vip",
        cause: `${describe(holder.node)} already has ${vip}.`,
        remedy,
      }),
    ];
  }
  const observer = surveyed.find(({ vipAnsweredBy }) => vipAnsweredBy);
  if (!observer) return [];
  const cause = `another machine (${observer.vipAnsweredBy}) already answers on ${vip}, as ${observer.node.name} sees`;
  return [
    refusal({
      code: "vip-answered",
      node: observer.node.name,
      key: "api.vip",
      cause: `${cause}.`,
      remedy: chooseAnother,
    }),
  ];
}

/**
 * Earlier versions of Bramble let keepalived start first, so flannel may have picked the floating address as the
 * node's.
 */
const checkFlannel = (vip: string, { spec, reachable }: Situation): Finding[] =>
  reachable
    .filter(({ report }) => readFacts(facts, report.facts).podNetworkAddress === vip)
    .map((node) =>
      warning({
        code: "flannel-on-vip",
        node: node.name,
        cause:
          `flannel on ${describe(node)} has taken api.vip (${vip}) for the node's own address. ` +
          "Whenever another host holds that address, the other nodes cannot reach this node's pods.",
        remedy:
          spec.distribution === "rke2"
            ? `After this \`pulumi up\`, delete the pod of Canal or flannel in kube-system on ${node.name}.`
            : `After this \`pulumi up\`, run \`sudo systemctl restart k3s\` on ${node.name}. Its pods keep running.`,
      }),
    );

export function checkHosts(situation: Situation): Finding[] {
  const { vip } = situation.spec.api;
  if (!vip) return [];
  const holders = situation.reachable.filter(({ role }) => role === vipRole(situation.spec.nodes));
  const throughVip = situation.reachable
    .filter(({ report }) => report.sshAddress === vip)
    .map((node) =>
      refusal({
        code: "host-is-vip",
        node: node.name,
        key: `nodes.${node.name}.host`,
        cause: `${node.host} leads to api.vip (${vip}), which moves between servers.`,
        remedy: "Name the node's own address, or choose another api.vip.",
      }),
    );
  return [
    ...throughVip,
    ...holders.flatMap((holder) => checkNetwork(vip, holder)),
    ...checkFree(vip, situation),
    ...checkFlannel(vip, situation),
  ];
}
