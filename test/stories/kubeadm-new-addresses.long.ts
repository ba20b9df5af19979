// No case needs another, so mocha's --grep can pick any one.
import assert from "node:assert/strict";
import * as lab from "../lab/client";
import {
  assertOneHistory,
  assertReadyAt,
  identities,
  moveHosts,
  onNewSubnet,
  voters,
} from "./support/addresses";
import { forgetHostKey, on, useHosts, withRole } from "./support/hosts";
import { assertPodsWork, kubeadmStack, vipFor } from "./support/kubeadm";
import { addressAfter } from "./support/vip";
import { whileWriting } from "./support/writer";

/** A cluster with a node of each name and role, and what the stories do to it. */
function useRack(roles) {
  const names = Object.keys(roles);
  const hosts = useHosts(names.length);
  const hostOf = (name) => hosts[names.indexOf(name)];
  const withRoles = (...wanted) => names.filter((name) => wanted.includes(roles[name]));
  const members = withRoles("etcd").length > 0 ? withRoles("etcd") : withRoles("server");
  const nodes = Object.fromEntries(names.map((name) => [name, withRole(roles[name], hostOf(name))]));
  const vips = [vipFor(hosts), onNewSubnet(vipFor(hosts))];
  let stack, uids;

  before(async () => {
    stack = await kubeadmStack({ nodes, api: { vip: vips[0] } });
    await stack.up();
    await stack.connect();
    uids = await identities(stack);
  });
  after(() => stack.discard());

  /** Moves the nodes in `moves`, and resolves to the output of the run that mends the cluster. */
  async function mend(moves, prelude = () => {}) {
    let output;
    await whileWriting(stack, vips, async (writer) => {
      await prelude(writer);
      for (const [name, address] of Object.entries(moves)) nodes[name].host = address;
      await moveHosts(Object.fromEntries(Object.entries(moves).map(([name, to]) => [hostOf(name), to])));
      output = await stack.up();
    });
    await assertOneHistory(
      stack,
      withRoles("server").map((name) => nodes[name].host),
    );
    const withPods = withRoles("server", "agent").map((name) => [name, nodes[name].host]);
    await assertReadyAt(stack, Object.fromEntries(withPods));
    assert.deepEqual(await identities(stack), uids);
    assert.deepEqual(await voters(hostOf(members[0])), members.map((name) => nodes[name].host).sort());
    return output;
  }

  async function moveToNewSubnet(prelude) {
    stack.config.api.vip = vips[1];
    const moves = Object.fromEntries(names.map((name) => [name, onNewSubnet(nodes[name].host)]));
    const output = await mend(moves, prelude);
    await assertPodsWork(stack);
    const published = await stack.kubectl("get", "configmap", "cluster-info", "-nkube-public", "-oyaml");
    assert.ok(published.includes(`https://${vips[1]}:6443`), published);
    await stack.up("--expect-no-changes");
    return output;
  }

  return { hostOf, spare: addressAfter(hosts.at(-1)), mend, moveToNewSubnet };
}

describe("three kubeadm servers with stacked etcd that get new addresses", function () {
  this.bail(true);
  this.timeout("30m");
  const rack = useRack({ a: "server", b: "server", c: "server" });

  it("mends one server of three", async () => {
    const output = await rack.mend({ c: rack.spare });
    assert.match(output, /setting c's etcd data aside/);
    assert.doesNotMatch(output, /reset/);
  });

  it("follows them all to a new subnet, from the server with the newest data", async () => {
    const output = await rack.moveToNewSubnet(async (writer) => {
      await on(rack.hostOf("a"), "systemctl stop bramble-etcd");
      await writer.acknowledges(10);
    });
    assert.match(output, /[bc] has the newest data/);
  });
});

describe("a lone kubeadm server that gets a new address", function () {
  this.bail(true);
  this.timeout("30m");
  const rack = useRack({ a: "server" });

  it("is mended", async () => {
    assert.match(await rack.mend({ a: rack.spare }), /a has a new address, so etcd will be reset to it/);
  });
});

describe("kubeadm with etcd hosts and a load balancer that get new addresses", function () {
  this.bail(true);
  this.timeout("30m");
  const rack = useRack({ e1: "etcd", e2: "etcd", e3: "etcd", l: "loadbalancer", s: "server", w: "agent" });

  it("mends an etcd host and a server that have swapped addresses", async () => {
    const [e3, s] = ["e3", "s"].map((name) => lab.address(rack.hostOf(name)));
    for (const name of ["e3", "s"]) await forgetHostKey(rack.hostOf(name));
    const output = await rack.mend({ e3: s, s: e3 });
    assert.match(output, /setting e3's etcd data aside/);
  });

  it("follows the whole rack to a new subnet", async () => {
    assert.match(await rack.moveToNewSubnet(), /etcd will be reset to the one with the newest data/);
  });
});
