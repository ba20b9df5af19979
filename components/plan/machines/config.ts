// Which nodes are VMs, how large they are, and what the config alone shows to be wrong with them.
import { type Finding, refusal, warning } from "../../base/findings";
import { namesOf } from "../../base/lists";
import type { MachinesSpec, Vm } from "../../config/keys/machines";
import { intersect } from "../../config/pool";
import { contains, prefixOf } from "../../config/ranges";
import { isServer } from "../../config/roles";
import type { NodeSpec, Spec } from "../../config/schema";
import { type Fault, isMap, isSet } from "../../config/shape";
import { mebibytes } from "../../config/sizes";
import { isVm, type Size, unknownHost, type VmMark } from "../../model/machines";

/** A VM's name is its host name, of at most 63 characters, and begins with the stack's own part. */
const longestName = 32;

/** Gives each VM's entry a `machine`, and a `host` for the time being. No other entry keeps a `machine`. */
export function markVms(config: unknown, faults: Fault[]): void {
  if (!isMap(config) || !isMap(config.nodes)) return;
  for (const [name, entry] of Object.entries(config.nodes)) {
    if (!isMap(entry)) continue;
    if (config.machines && entry.host === undefined) {
      Object.assign(entry, {
        host: unknownHost(name.replace(/^\W|[^\w.-]/g, "_")),
        machine: entry.machine ?? {},
      });
    } else if (entry.machine !== undefined) {
      const message = "is only for a VM, which is a node with no `host` in a stack that has `machines`";
      faults.push({ path: ["nodes", name, "machine"], message });
      delete entry.machine;
    }
  }
}

export const sizeOf = (machines: MachinesSpec, { machine }: NodeSpec): Size => ({
  cpus: machine?.cpus ?? machines.cpus,
  memory: mebibytes(machine?.memory ?? machines.memory),
  disk: mebibytes(machine?.disk ?? machines.disk),
});

/** The mark of the node's VM, were it launched now. */
export function markFor(machines: MachinesSpec, node: NodeSpec, { owner, name }: Vm): VmMark {
  const { network } = machines;
  const fixed = network && {
    network: network.name,
    address: node.address ?? "",
    prefix: prefixOf(network.range),
  };
  return { owner, name, size: sizeOf(machines, node), fixed };
}

function checkName({ name }: NodeSpec): Finding[] {
  if (name.length <= longestName && !name.includes(".")) return [];
  return [
    refusal({
      code: "vm-name",
      node: name,
      key: `nodes.${name}`,
      cause: "that cannot be part of a VM's name.",
      remedy: `Use at most ${longestName} characters, and no dot.`,
    }),
  ];
}

function checkKeys(node: NodeSpec, ownSsh: object = {}): Finding[] {
  const keys: [key: string, given: boolean, why: string][] = [
    ["ssh", isSet(ownSsh), "Bramble logs in to a VM with a key of its own."],
    ["dataDisk", isSet(node.dataDisk), `A VM has one disk, whose size is nodes.${node.name}.machine.disk.`],
    ["firstBoot", Object.values(node.firstBoot ?? {}).some(isSet), "A VM has no card."],
  ];
  return keys
    .filter(([, given]) => given)
    .map(([key, , why]) =>
      refusal({
        code: "not-for-a-vm",
        node: node.name,
        key: `nodes.${node.name}.${key}`,
        cause: "it does not work on a VM.",
        remedy: `Take it out. ${why}`,
      }),
    );
}

function checkAddress({ name, address }: NodeSpec, { network }: MachinesSpec): Finding[] {
  if (network ? contains(network.range, address ?? "") : !address) return [];
  return [
    refusal({
      code: "vm-address",
      node: name,
      key: `nodes.${name}.address`,
      cause: network
        ? `with machines.network, each VM needs an address in ${network.range}.`
        : "a VM gets its address by DHCP, unless machines.network is set.",
      remedy: network ? "Set it to one that no other machine has." : "Take it out, or set machines.network.",
    }),
  ];
}

/** kubeadm's own preflight would refuse the VM, but only once it has been launched. */
function checkKubeadmServer(node: NodeSpec, spec: Spec, machines: MachinesSpec): Finding[] {
  const { cpus, memory } = sizeOf(machines, node);
  const ignored = (check: string) =>
    spec.kubeadm?.ignorePreflightErrors.some((name) => [check, "all"].includes(name.toLowerCase()));
  const tooSmall = (cpus < 2 && !ignored("numcpu")) || (memory < 1700 && !ignored("mem"));
  if (spec.distribution !== "kubeadm" || !isServer(node) || !tooSmall) return [];
  return [
    refusal({
      code: "vm-too-small",
      node: node.name,
      key: `nodes.${node.name}.machine`,
      cause: "kubeadm refuses a server with one processor, or with less than 1700M of memory.",
      remedy: "Give it `cpus: 2` and `memory: 2G`, or more.",
    }),
  ];
}

/** The addresses that move between nodes, by the key that gives each. */
export const floatingAddresses = ({ api, metallb }: Spec): [key: string, addresses: string][] => [
  ...(api.vip ? [["api.vip", api.vip] as [string, string]] : []),
  ...(metallb?.addresses ?? []).map((entry): [string, string] => ["metallb.addresses", entry]),
];

function checkFloating(spec: Spec, { network }: MachinesSpec): Finding[] {
  return floatingAddresses(spec).flatMap(([key, addresses]) => {
    if (!network) {
      return warning({
        code: "in-dhcp-pool",
        key,
        cause: `the DHCP pool of the VMs' network is the whole of that network, so any new VM may be given ${addresses}.`,
        remedy: "Set machines.network, and choose an address on that second network.",
      });
    }
    if (intersect(addresses, network.range) || addresses.includes(":")) return [];
    return refusal({
      code: "off-vm-network",
      key,
      cause: `${addresses} is not on the VMs' second network, ${network.range}.`,
      remedy: "Choose an address in that range.",
    });
  });
}

function checkMixture({ nodes }: Spec, { network }: MachinesSpec): Finding[] {
  const others = nodes.filter((node) => !isVm(node));
  if (network || others.length === 0) return [];
  return [
    warning({
      code: "vms-behind-nat",
      key: "machines",
      cause: `the VMs are on a network inside this machine, and ${namesOf(others)} may have no way to reach them.`,
      remedy:
        "Set machines.network to the network of the other hosts: to a bridge on Linux, or an interface on macOS.",
    }),
  ];
}

/** `entries` are the nodes as they were written, before the cluster's `ssh` was merged into theirs. */
export function checkMachines(spec: Spec, entries: Record<string, Pick<NodeSpec, "ssh">> = {}): Finding[] {
  const { machines } = spec;
  const vms = spec.nodes.filter(isVm);
  if (!machines || vms.length === 0) return [];
  return [
    ...vms.flatMap((node) => [
      ...checkName(node),
      ...checkKeys(node, entries[node.name]?.ssh),
      ...checkAddress(node, machines),
      ...checkKubeadmServer(node, spec, machines),
    ]),
    ...checkFloating(spec, machines),
    ...checkMixture(spec, machines),
  ];
}
