// Whether the config and the host suit a boot server.
import { isIP } from "node:net";
import { type Finding, refusal, warning } from "../../base/findings";
import { listed } from "../../base/lists";
import { contains } from "../../config/ranges";
import type { NodeSpec, Spec } from "../../config/schema";
import { isSet } from "../../config/shape";
import { describe } from "../../model/describe";
import type { ReachableNode, Situation } from "../../model/situation";
import { factsOf } from "./facts";
import { netbootOf } from "./netboot";

const isCandidate = (name: string, address: string): Finding =>
  refusal({
    code: "bootserver-is-candidate",
    node: name,
    key: "netboot.candidates",
    cause: `${address} is the boot server, which must be up before any candidate can start.`,
    remedy: "Take it off the list.",
  });

function checkFirstBoot({ name, firstBoot }: NodeSpec): Finding[] {
  if (!Object.values(firstBoot).some(isSet)) return [];
  return [
    refusal({
      code: "key-unused-by-role",
      node: name,
      key: `nodes.${name}.firstBoot`,
      cause: "a netboot stack has no cards, so its boot server has no use for it.",
      remedy: "Take it out.",
    }),
  ];
}

const noLogin = warning({
  code: "nodes-have-no-login",
  key: "firstBoot.authorizedKeys",
  cause:
    "without it nobody can log in to a node, to read why it does not join, and `reboot` cannot upgrade the nodes.",
  remedy: "Set it to your public key, such as [~/.ssh/id_ed25519.pub], before the machines first boot.",
});

export function check(spec: Spec): Finding[] {
  const { candidates } = netbootOf(spec);
  const names = candidates.filter((candidate) => !isIP(candidate));
  const byName = refusal({
    code: "candidate-needs-address",
    key: "netboot.candidates",
    cause: `the boot server gives the candidates' seed by address, and has none for ${listed(names)}.`,
    remedy: "Reserve an address for each candidate on the router, and list those.",
  });
  return [
    ...(names.length > 0 ? [byName] : []),
    ...(spec.firstBoot.authorizedKeys.length > 0 ? [] : [noLogin]),
    ...spec.nodes.flatMap(checkFirstBoot),
    ...spec.nodes
      .filter(({ address, host }) => candidates.includes(address ?? host))
      .map(({ name, address, host }) => isCandidate(name, address ?? host)),
  ];
}

/** A machine finds its boot server by a broadcast, which no router passes on. */
function checkNetwork(node: ReachableNode, spec: Spec): Finding[] {
  const { address, interfaces } = node.report;
  const { candidates } = netbootOf(spec);
  if (candidates.includes(address)) return [isCandidate(node.name, address)];
  const range = interfaces
    .map((each) => each.split(" ")[1] ?? "")
    .find((each) => each.startsWith(`${address}/`));
  const outside = range ? candidates.filter((candidate) => !contains(range, candidate)) : [];
  if (outside.length === 0) return [];
  return [
    refusal({
      code: "bootserver-other-network",
      node: node.name,
      cause: `${describe(node)} would serve the network of ${range}, which does not hold ${listed(outside)}. It has: ${interfaces.join(", ")}.`,
      remedy: `Connect it to the candidates' network, and set nodes.${node.name}.address to its address there.`,
    }),
  ];
}

/** A Pi gives each of its files 30 seconds, and every node loads the whole image at once after a power cut. */
function checkWired(node: ReachableNode): Finding[] {
  const { address, interfaces } = node.report;
  const { wirelessInterfaces } = factsOf(node.report);
  const held = interfaces.map((each) => each.split(" ") as [device: string, range: string]);
  const [device = "", range = ""] = held.find(([, range]) => range.startsWith(`${address}/`)) ?? [];
  if (!wirelessInterfaces.includes(device)) return [];
  const wired = held
    .filter(([other]) => !wirelessInterfaces.includes(other))
    .map(([, other]) => other.replace(/\/.*/, ""))
    .find((other) => contains(range, other));
  return [
    warning({
      code: "bootserver-on-wifi",
      node: node.name,
      cause: `${describe(node)} would serve over Wi-Fi (${device}), which may be too slow for a Pi's bootloader.`,
      remedy: wired
        ? `Set nodes.${node.name}.address: ${wired}, which is its wired address.`
        : `Connect it by cable, and set nodes.${node.name}.address to its address there.`,
    }),
  ];
}

function portRemedy(port: string): string {
  if (port.endsWith("/tcp")) return "Set netboot.httpPort to a free port.";
  if (port === "67/udp")
    return "That is a DHCP server, such as Pi-hole's. Use another host as the boot server, or have the router hand out the addresses.";
  return "That is another boot server. Stop and disable it, or use another host. `sudo ss -ulnp` shows it.";
}

function checkPorts(node: ReachableNode): Finding[] {
  return factsOf(node.report).bootPortsTaken.map((line) => {
    const [port = "", ...program] = line.split(" ");
    return refusal({
      code: "boot-port-in-use",
      node: node.name,
      cause: `${describe(node)} has a port in use that the boot server needs: ${port} (${program.join(" ") || "the kernel"}).`,
      remedy: portRemedy(port),
    });
  });
}

function checkFolder(node: ReachableNode): Finding[] {
  if (!factsOf(node.report).bootRootTaken) return [];
  return [
    refusal({
      code: "folder-occupied",
      node: node.name,
      cause: `${describe(node)} has files in /srv/bramble, which the boot server would write into and an uninstall delete.`,
      remedy: "Move them.",
    }),
  ];
}

export const checkHosts = ({ spec, reachable }: Situation): Finding[] =>
  reachable.flatMap((node) => [
    ...checkFolder(node),
    ...checkNetwork(node, spec),
    ...checkWired(node),
    ...checkPorts(node),
  ]);
