// The VMs of a config, as a run would find them.
import { hostname } from "node:os";
import { declaredMembers } from "../../../components/config/roles";
import { markFor } from "../../../components/plan/machines/config";
import { checkDeleted, checkVms } from "../../../components/plan/machines/vms";
import { parseSpec } from "../../../components/plan/parse";
import { multipass } from "../../../components/remote/machines/multipass";

export const laptop = {
  version: "v1.34.3+k3s1",
  machines: { driver: "multipass" },
  nodes: { a: { role: "server" }, b: {} },
};

export const second = { name: "br0", range: "10.13.31.0/24" };

export const onSecondNetwork = {
  machines: { driver: "multipass", network: second },
  nodes: { a: { role: "server", address: "10.13.31.11" } },
};

export const vmNamed = (node) => ({
  driver: "multipass",
  name: `test-${node}`,
  owner: "stack",
  computer: hostname(),
});

/** The sighting of a VM that was launched under `spec`, and is ready. */
export function running(spec, name, leased = "192.0.2.101") {
  const node = spec.nodes.find((each) => each.name === name);
  const mark = markFor(spec.machines, node, vmNamed(name));
  return { state: "ours", canLogIn: true, inside: { mark, leased, addresses: [leased, node.address] } };
}

export const specWith = (config) => parseSpec({ ...laptop, ...config }).spec;

export const seenVms = (spec, seen = {}) =>
  spec.nodes
    .filter(({ machine }) => machine)
    .map((node) => ({ node, vm: vmNamed(node.name), seen: seen[node.name] ?? { state: "absent" } }));

/** All that is found in `laptop` with the keys of `config`. `seen` has the sightings by node, and `here` this machine's facts. */
export function findingsOn({ seen, here, ...config }) {
  const { spec, findings } = parseSpec({ ...laptop, ...config });
  if (!spec?.machines) return findings;
  const networks = [
    { name: "mpqemubr0", kind: "own" },
    { name: "br0", kind: "bridge" },
    { name: "eth0", kind: "unbridged" },
    { name: "en0", kind: "physical" },
  ];
  const machine = { memory: 16384, addresses: ["10.13.31.1"], networks, ...here };
  const [vms, members] = [seenVms(spec, seen), declaredMembers(spec.nodes).map(({ name }) => name)];
  return [
    ...findings,
    ...checkVms(spec, spec.machines, vms, machine, multipass),
    ...checkDeleted(vms, members, multipass),
  ];
}
