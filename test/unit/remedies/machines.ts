// Refusals in a stack of VMs, as rows of previews.ts.
import { checkStillVms } from "../../../components/plan/machines/still-vms";
import { findingsOn, onSecondNetwork, running, second, specWith } from "../support/vms";

const a = (keys) => ({ nodes: { a: { role: "server", ...keys } } });
const fixedAt = (address) => ({ ...onSecondNetwork, ...a({ address }) });
const network = (keys) => ({
  ...onSecondNetwork,
  machines: { driver: "multipass", network: { ...second, ...keys } },
});
const vip = (address) => ({ api: { vip: address } });
const seen = (state) => ({ seen: { a: { state } } });
const leased = { seen: { a: running(specWith({}), "a") } };
const launched = { seen: { a: running(specWith(onSecondNetwork), "a") } };
const kubeadm = { distribution: "kubeadm", version: "v1.34.3", ...vip("192.0.2.250") };

const rows = [
  ["vm-name", { nodes: { "a.b": { role: "server" } } }, /and no dot/, a({})],
  ["not-for-a-vm", a({ ssh: { user: "pi" } }), /Take it out/, a({})],
  ["not-for-a-vm", a({ dataDisk: { label: "ssd" } }), /A VM has one disk/, a({})],
  ["vm-address", a({ address: "10.13.31.11" }), /or set machines.network/, onSecondNetwork],
  ["vm-address", fixedAt(undefined), /needs an address in 10.13.31.0\/24/, onSecondNetwork],
  [
    "vm-too-small",
    { ...kubeadm, ...a({ machine: { cpus: 1 } }) },
    /`cpus: 2` and `memory: 2G`/,
    { ...kubeadm, ...a({ machine: { cpus: 2, memory: "2G" } }) },
  ],
  [
    "off-vm-network",
    { ...onSecondNetwork, ...vip("192.0.2.250") },
    /Choose an address in that range/,
    { ...onSecondNetwork, ...vip("10.13.31.10") },
  ],
  [
    "leased-to-a-vm",
    { ...leased, ...vip("192.0.2.101") },
    /Choose other/,
    { ...leased, ...vip("192.0.2.250") },
  ],
  [
    "no-such-network",
    network({ name: "mpqemubr0" }),
    /which are: br0 and en0.\nName one/,
    network({ name: "br0" }),
  ],
  ["no-such-network", network({ name: "eth0" }), /or make a bridge/, network({ name: "br0" })],
  ["address-of-this-machine", fixedAt("10.13.31.1"), /Choose another address/, onSecondNetwork],
  [
    "vm-network-changed",
    { ...launched, ...fixedAt("10.13.31.12") },
    /launched with 10.13.31.11\/24 on br0.*\nPut that setting back/,
    { ...launched, ...onSecondNetwork },
  ],
  ["vm-unusable", seen("foreign"), /`multipass delete --purge test-a`/, seen("absent")],
  ["vm-unusable", seen("stuck"), /`multipass stop --force test-a`/, seen("stopped")],
  ["deleted-vm-holds-etcd", seen("deleted"), /`multipass recover test-a`/, seen("stopped")],
];

const afterVm = (now) => checkStillVms([{ name: "a", vm: {} }], now);

export const machineCases = [
  ...rows.map(([code, ...rest]) => [code, findingsOn, ...rest]),
  ["vm-given-a-host", afterVm, [{ name: "a" }], /under another name/, [{ name: "a", vm: {} }, { name: "b" }]],
];
