// Someone with no Pis builds clusters on VMs, through the stand-in for Multipass.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { parse } from "yaml";
import * as lab from "../lab/client";
import { useMultipass } from "../lab/multipass/control";
import { assertReadyAt, identities } from "./support/addresses";
import { hostNames } from "./support/hosts";
import { linesOf } from "./support/preview";
import { Stack } from "./support/stack";

const example = (name) =>
  parse(fs.readFileSync(path.join(lab.checkout, "examples", name), "utf8").replaceAll("bramble:", "")).config;

function useLaptop(hosts, daemon = {}) {
  const multipass = useMultipass({ hosts, ...daemon });
  const vmOf = (node) => Object.values(multipass.daemon().vms).find(({ name }) => name.endsWith(`-${node}`));
  async function byHand(...args) {
    const { status, stderr } = await lab.run(["--no-pulumi", "multipass", ...args]);
    assert.equal(status, 0, stderr);
    multipass.calls();
  }
  /** The lines of a preview, which must leave every VM as it is. */
  async function previewOf(stack) {
    const before = multipass.states();
    multipass.calls();
    const output = await stack.preview();
    assert.deepEqual([multipass.changes(), multipass.states()], [[], before]);
    return linesOf(output);
  }
  before(() => lab.up(0));
  after(() => Promise.allSettled(hosts.map((host) => lab.off(host))));
  return { multipass, vmOf, byHand, previewOf };
}

const assertReady = (stack, names) =>
  lab.eventually(
    `${names} to be Ready`,
    async () => assert.deepEqual(await stack.nodesThatAre("Ready"), names),
    120,
  );

describe("three VMs on a laptop", () => {
  const theirs = { name: "primary", state: "Deleted" };
  const { multipass, vmOf, byHand, previewOf } = useLaptop(hostNames(4), { vms: { primary: theirs } });
  const all = ["vm-1", "vm-2", "vm-3"];
  const knownHosts = path.join(lab.home, ".ssh", process.env.BRAMBLE_LAB_KNOWN_HOSTS);
  let stack;

  before(async () => {
    fs.writeFileSync(knownHosts, "");
    stack = await Stack.create(example("laptop.yaml"));
  });
  after(() => stack?.discard());

  it("says at the first preview what each VM and node gets", async () => {
    const lines = await previewOf(stack);
    assert.match(lines["vm-1"], /^a VM is launched \(2 CPUs, 2G memory, 10G disk\); founds the cluster/);
    assert.match(lines["vm-3"], /^a VM is launched .*; joins/);
  });

  it("launches them one at a time, takes up one whose launch timed out, and builds the cluster", async () => {
    multipass.edit((daemon) => (daemon.nextLaunches = ["slow-boot"]));
    await stack.up();
    // Of launches that overlapped, the stand-in would remember only one.
    assert.deepEqual(
      multipass.changes().map(([command]) => command),
      ["launch", "start", "launch", "launch"],
    );
    await stack.connect();
    await assertReady(stack, all);
    assert.equal(fs.readFileSync(knownHosts, "utf8"), "");
  });

  it("has nothing to do the second time", async () => {
    await stack.assertNoDiff();
    assert.deepEqual(multipass.changes(), []);
    const logs = await stack.bramble("logs", "vm-2");
    assert.equal(logs.status, 0, logs.stderr);
  });

  it("starts a VM that was stopped, and replaces one that was deleted by hand", async () => {
    const [id, earlier] = [await stack.clusterId(), vmOf("vm-2")];
    await byHand("stop", vmOf("vm-1").name);
    await byHand("delete", earlier.name);
    const { stdout } = await stack.bramble("status");
    assert.match(stdout, /vm-1 .* which does not run[^]*vm-2 .* which has been deleted/);

    const lines = await previewOf(stack);
    assert.match(lines["vm-1"], /^its VM is started/);
    assert.match(lines["vm-2"], /^its deleted VM is purged, and a VM is launched .*; joins anew/);
    await stack.up();
    assert.notEqual(vmOf("vm-2").address, earlier.address);
    await assertReady(stack, all);
    assert.equal(await stack.clusterId(), id);
    const { status } = await stack.get("node", "vm-2");
    assert.ok(status.addresses.some(({ address }) => address === vmOf("vm-2").address));
  });

  it("follows a server and an agent that have each other's address after a restart", async () => {
    const [id, uids] = [await stack.clusterId(), await identities(stack)];
    const [server, agent] = [vmOf("vm-1"), vmOf("vm-3")];
    await stack.kubectl("create", "configmap", "before-the-move");
    await byHand("stop", server.name, agent.name);
    await multipass.lease(server.name, agent.address);
    await multipass.lease(agent.name, server.address);
    await byHand("start", agent.name);
    const { stdout } = await stack.bramble("status");
    assert.match(stdout, /vm-1 .* which does not run/);
    assert.doesNotMatch(stdout, /host key/);

    assert.match((await previewOf(stack))["vm-1"], /if its address changes, etcd is reset/);
    await stack.up();
    await stack.connect();
    await assertReadyAt(stack, {
      "vm-1": agent.address,
      "vm-2": vmOf("vm-2").address,
      "vm-3": server.address,
    });
    assert.deepEqual([await stack.clusterId(), await identities(stack)], [id, uids]);
    await stack.get("configmap", "before-the-move");
  });

  it("retires a node whose entry is deleted, and then purges its VM", async () => {
    delete stack.config.nodes["vm-3"];
    assert.match((await previewOf(stack))["vm-3"], /^drained, removed .*; then its VM is purged/);
    // It must not come back into the cluster when it is started in order to be purged.
    await byHand("stop", vmOf("vm-3").name);
    const output = await stack.up();
    assert.match(output, /retiring vm-3[^]*purging \S+-vm-3/);
    assert.doesNotMatch(output, /did not uninstall/);
    assert.equal(vmOf("vm-3"), undefined);
    await assertReady(stack, ["vm-1", "vm-2"]);
    assert.equal((await stack.get("nodes")).items.length, 2);
    await stack.assertNoDiff();
  });

  it("does not purge a deleted server, although its entry is an agent's by now", async () => {
    const { nodes } = stack.config;
    const { name } = vmOf("vm-1");
    await byHand("delete", name);
    stack.config.nodes = { "vm-1": { role: "agent" }, "vm-2": { role: "server" } };
    assert.match(await stack.upFails(), new RegExp(`multipass recover ${name}`));
    stack.config.nodes = nodes;
    await byHand("recover", name);
  });

  it("destroys nothing while the daemon is dead, and then purges its own VMs, stopped or not", async () => {
    const { name } = vmOf("vm-2");
    await byHand("stop", name);
    multipass.edit((daemon) => (daemon.down = true));
    const { status, output } = await stack.pulumi("destroy", "--yes", "--skip-preview");
    assert.notEqual(status, 0);
    assert.match(output, /Nothing was destroyed[^]*cannot connect to the multipass socket/);

    multipass.edit((daemon) => (daemon.down = false));
    await stack.destroy();
    assert.deepEqual(multipass.states(), { primary: "Deleted" });
    assert.equal(fs.existsSync(path.join(lab.home, ".ssh/bramble-vms", name)), false);
  });
});

describe("static addresses on a second network", () => {
  const [first] = hostNames(1);
  const [bridge, subnet] = [`br-${first}`, `10.78.${first.slice("pi-".length)}`];
  const { multipass, vmOf, byHand, previewOf } = useLaptop(hostNames(2), {
    networks: [{ name: bridge, type: "bridge" }],
  });
  const ip = (...args) => lab.run(["ip", ...args]);
  const network = { name: bridge, range: `${subnet}.0/24` };
  const stacks = [];

  before(async () => {
    await ip("link", "add", bridge, "up", "type", "bridge");
    await ip("address", "add", `${subnet}.1/24`, "dev", bridge);
  });
  after(async () => {
    await ip("link", "delete", bridge);
    for (const stack of stacks) stack.discard();
  });

  it("previews the ten VMs of the kubeadm example", async () => {
    const config = example("laptop-kubeadm.yaml");
    config.machines.network.name = bridge;
    stacks.push(await Stack.create(config));
    const lines = await previewOf(stacks[0]);
    assert.deepEqual(Object.keys(lines).sort(), Object.keys(config.nodes).sort());
    assert.match(lines["server-1"], /^a VM is launched \(2 CPUs, 2560M memory, 10G disk\)/);
  });

  it("keeps etcd and the floating address there, also after a restart", async () => {
    const stack = await Stack.create({
      machines: { driver: "multipass", network },
      api: { vip: `${subnet}.10` },
      nodes: { "vm-1": { role: "server", address: `${subnet}.11` } },
      bootstrapHttp: false,
    });
    stacks.push(stack);
    await stack.up();
    await stack.connect();
    assert.equal((await stack.outputs()).apiEndpoint, `https://${subnet}.10:6443`);

    await byHand("stop", vmOf("vm-1").name);
    await stack.up();
    await assertReady(stack, ["vm-1"]);
    const { status } = await stack.get("node", "vm-1");
    assert.equal(status.addresses.find(({ type }) => type === "InternalIP").address, `${subnet}.11`);
    await stack.destroy();
    assert.deepEqual(multipass.states(), {});
  });
});
