// From what the driver and this machine show to what happens to each VM, and what is refused.
import { isDeepStrictEqual } from "node:util";
import { type Finding, type Problem, refusal, warning } from "../../base/findings";
import { listed } from "../../base/lists";
import type { MachinesSpec, Vm } from "../../config/keys/machines";
import { intersect } from "../../config/pool";
import { contains } from "../../config/ranges";
import type { NodeSpec, Spec } from "../../config/schema";
import { formatSize } from "../../config/sizes";
import { type Driver, isReady, type Network, type Sighting, type Size } from "../../model/machines";
import { floatingAddresses, markFor, sizeOf } from "./config";

export interface SeenVm {
  node: NodeSpec;
  vm: Vm;
  /** Missing if the driver was not asked. */
  seen?: Sighting;
  /** Its present size, if the config's is not the one that it was launched with. */
  size?: Size;
}

export interface Laptop {
  /** In MiB. */
  memory: number;
  addresses: string[];
  /** Missing unless the VMs have a second network. */
  networks?: Network[];
}

type Advice = Pick<Driver, "title" | "commands">;

/** What this machine's own system and programs are taken to need, in MiB. */
const reserve = 2048;

export const isGone = (seen?: Sighting): boolean => seen?.state === "absent" || seen?.state === "deleted";

/** What a run does to a VM before the survey, in words. Missing if nothing. */
export function workOn({ node, seen }: SeenVm, machines: MachinesSpec): string | undefined {
  if (!seen || isReady(seen)) return undefined;
  const { cpus, memory, disk } = sizeOf(machines, node);
  const launched = `a VM is launched (${cpus} CPU${cpus > 1 ? "s" : ""}, ${formatSize(memory)} memory, ${formatSize(disk)} disk)`;
  const words: Partial<Record<Sighting["state"], string>> = {
    absent: launched,
    deleted: `its deleted VM is purged, and ${launched}`,
    stopped: "its VM is started",
  };
  return words[(seen as Sighting).state] ?? "its VM, which already runs, is taken up";
}

/** Why a VM that is there cannot be used. */
export function obstacle(
  { name }: Vm,
  seen: Sighting | undefined,
  { title, commands }: Advice,
): Problem | undefined {
  if (seen?.state === "foreign") {
    return {
      cause: `The VM ${name} has the name of this node's VM, but this stack did not launch it. It is left as it is.`,
      remedy: `If nothing on it is needed, run \`${commands.purge(name)}\`. Otherwise give the node another name.`,
    };
  }
  if (seen?.state !== "stuck" && seen?.state !== "silent") return undefined;
  const { cause = "", remedy = "" } = seen.state === "silent" ? seen.problem : {};
  return {
    cause: `${title} cannot get into the VM ${name}. ${cause}`.trim(),
    remedy: `${remedy}\n${lastResorts(name, commands)}`.trim(),
  };
}

/** For a VM that does not come up. When none does, the fault is this machine's, and a purge would only lose data. */
export const lastResorts = (name: string, commands: Advice["commands"]): string =>
  `To power the VM off, run \`${commands.powerOff(name)}\`. Then run this command again.\n` +
  "If no VM works, look at this machine: a VPN, or the firewall of macOS, can keep a VM from getting an address.\n" +
  `If only this one stays broken, give it up with all that is on it: \`${commands.purge(name)}\`.`;

function checkUsable({ node, vm, seen }: SeenVm, driver: Advice): Finding[] {
  const problem = obstacle(vm, seen, driver);
  return problem
    ? [refusal({ code: "vm-unusable", node: node.name, key: `nodes.${node.name}`, ...problem })]
    : [];
}

function checkPlace({ node, vm, seen }: SeenVm, machines: MachinesSpec, { commands }: Advice): Finding[] {
  if (seen?.state !== "ours") return [];
  const { fixed } = seen.inside.mark;
  if (isDeepStrictEqual(fixed, markFor(machines, node, vm).fixed)) return [];
  const had = fixed ? `${fixed.address}/${fixed.prefix} on ${fixed.network}` : "no second network";
  return [
    refusal({
      code: "vm-network-changed",
      node: node.name,
      key: `nodes.${node.name}.address`,
      cause: `its VM was launched with ${had}, and keeps that for life.`,
      remedy: [
        "Put that setting back. To start anew, run `pulumi destroy`.",
        `To give up only this VM and all that is on it, run \`${commands.purge(vm.name)}\`.`,
      ],
    }),
  ];
}

function checkSize({ node, vm, size }: SeenVm, machines: MachinesSpec, { commands }: Advice): Finding[] {
  if (!size) return [];
  const wanted = sizeOf(machines, node);
  // A driver may round what it reports to a tenth of a GiB, and a disk cannot shrink.
  const changes = {
    ...(wanted.cpus !== size.cpus && { cpus: wanted.cpus }),
    ...(Math.abs(wanted.memory - size.memory) > 52 && { memory: wanted.memory }),
    ...(wanted.disk - size.disk > 52 && { disk: wanted.disk }),
  };
  if (Object.keys(changes).length === 0) return [];
  return [
    warning({
      code: "vm-size",
      node: node.name,
      key: `nodes.${node.name}`,
      cause: `its VM differs from the config in ${listed(Object.keys(changes))}, and Bramble does not stop a VM to change that.`,
      remedy: `Run this, and then \`pulumi up\`: ${commands.resize(vm.name, changes)}`,
    }),
  ];
}

function checkLease({ node, vm, seen }: SeenVm, spec: Spec, { network }: MachinesSpec): Finding[] {
  if (seen?.state !== "ours") return [];
  const { leased } = seen.inside;
  const taken = floatingAddresses(spec).filter(([, addresses]) => intersect(addresses, leased));
  if (network && contains(network.range, leased))
    taken.splice(0, Infinity, ["machines.network.range", network.range]);
  return taken.map(([key, addresses]) =>
    refusal({
      code: "leased-to-a-vm",
      node: node.name,
      key,
      cause: `${addresses} is in the DHCP pool, from which the VM ${vm.name} got ${leased}.`,
      remedy: "Choose other addresses.",
    }),
  );
}

/** A deleted VM can be brought back until it is purged. So none is purged that may hold etcd's data, and its snapshots. */
export function checkDeleted(vms: SeenVm[], members: string[], { commands }: Advice): Finding[] {
  const deleted = vms
    .filter(({ node, seen }) => members.includes(node.name) && seen?.state === "deleted")
    .map(({ vm }) => vm.name);
  if (deleted.length === 0) return [];
  return [
    refusal({
      code: "deleted-vm-holds-etcd",
      cause: `${listed(deleted)} may hold etcd's data and its snapshots, and can still be brought back from deletion.`,
      remedy: [
        `To keep those, run \`${commands.recover(deleted.join(" "))}\`.`,
        `If other members have a quorum, or you have a snapshot or a backup elsewhere, run \`${commands.purge(deleted.join(" "))}\`.`,
        "To give the cluster up and start anew, run `pulumi destroy`.",
      ],
    }),
  ];
}

function checkMemory(vms: SeenVm[], machines: MachinesSpec, laptop: Laptop): Finding[] {
  const total = vms.reduce((sum, { node }) => sum + sizeOf(machines, node).memory, 0);
  if (total + reserve <= laptop.memory) return [];
  const gigabytes = (amount: number) => `${Number((amount / 1024).toFixed(1))}G`;
  return [
    warning({
      code: "vms-exceed-memory",
      key: "machines",
      cause: `the VMs take ${gigabytes(total)} of memory. This machine has ${gigabytes(laptop.memory)}, and needs about ${gigabytes(reserve)} itself.`,
      remedy: "It may swap, and launches may time out. List fewer VMs, or lower their `memory`.",
    }),
  ];
}

function checkNetwork(spec: Spec, { network }: MachinesSpec, laptop: Laptop, { title }: Advice): Finding[] {
  if (!network) return [];
  const key = "machines.network";
  const usable = laptop.networks?.filter(({ kind }) => kind !== "own" && kind !== "unbridged");
  const found = usable?.find(({ name }) => name === network.name);
  if (usable && !found) {
    const names = listed(usable.map(({ name }) => name)) || "none";
    return [
      refusal({
        code: "no-such-network",
        key,
        cause: `${network.name} is not among the networks that ${title} can add to a VM, which are: ${names}.`,
        remedy: 'Name one of those, or make a bridge, as "Static addresses" in docs/laptop.md shows.',
      }),
    ];
  }
  const own = laptop.addresses.filter((address) => contains(network.range, address));
  const wanted = [
    ...spec.nodes.flatMap(({ address }) => address ?? []),
    ...floatingAddresses(spec).map(([, each]) => each),
  ];
  const findings = own
    .filter((address) => wanted.some((each) => intersect(each, address)))
    .map((address) =>
      refusal({
        code: "address-of-this-machine",
        key,
        cause: `the config gives the cluster ${address}, which this machine has.`,
        remedy: "Choose another address.",
      }),
    );
  // Node leaves out a bridge that has no carrier, as is so until a VM runs on it.
  if (own.length === 0 && found?.kind === "physical") {
    findings.push(
      warning({
        code: "not-on-vm-network",
        key,
        cause: `this machine has no address in ${network.range}, so it may not reach the VMs.`,
        remedy: `Use the range that ${network.name} is on.`,
      }),
    );
  }
  if (found?.kind === "physical") {
    findings.push(
      warning({
        code: "in-dhcp-pool",
        key,
        cause: `${network.name} leads to a real network, whose DHCP pool Bramble cannot see.`,
        remedy:
          "Check in your router that the VMs' addresses, and any floating address, are outside that pool.",
      }),
    );
  }
  return findings;
}

export function checkVms(
  spec: Spec,
  machines: MachinesSpec,
  vms: SeenVm[],
  laptop: Laptop,
  driver: Advice,
): Finding[] {
  return [
    ...vms.flatMap((each) => [
      ...checkUsable(each, driver),
      ...checkPlace(each, machines, driver),
      ...checkLease(each, spec, machines),
      ...checkSize(each, machines, driver),
    ]),
    ...checkMemory(vms, machines, laptop),
    ...checkNetwork(spec, machines, laptop, driver),
  ];
}
