import assert from "node:assert/strict";
import * as lab from "../lab/client";
import { member } from "./support/family";
import { existing, forgetHostKey, on, starts, useHosts } from "./support/hosts";
import { agent, server, Stack } from "./support/stack";
import { addressAfter } from "./support/vip";
import { whileWriting } from "./support/writer";

describe("three servers that are mended, replaced and removed", function () {
  this.bail(true);
  const hosts = useHosts(5);
  const [a, b, c, d, e] = hosts;
  const vip = addressAfter(e);
  let stack;

  const writing = (action) => whileWriting(stack, [vip], action);
  const assertNodes = async (ready, voters) => {
    assert.deepEqual(await stack.nodesThatAre("Ready"), ready);
    assert.deepEqual(await stack.nodesThatAre("EtcdIsVoter"), voters);
    assert.equal((await stack.get("nodes")).items.length, ready.length);
  };

  before(async () => {
    stack = await Stack.create({
      nodes: { a: server(a), b: server(b), c: server(c), d: agent(d) },
      api: { vip },
    });
    await stack.up();
    await stack.connect();
  });
  after(() => stack.discard());

  it("mends two stopped servers and an edited file, with a change pending and the agent off", () =>
    writing(async () => {
      await on(a, `echo 'cluster-init: true' >>${member.etc}/config.yaml`);
      await Promise.all([
        on(b, `systemctl stop ${member.units.server}`),
        on(c, `systemctl stop ${member.units.server}`),
        lab.off(d),
      ]);
      stack.config.serverConfig = { "kubelet-arg": ["max-pods=61"] };
      stack.config.nodes.d.labels = { shelf: "top" };

      const output = await stack.up();
      assert.match(output, /a \(.*\): \/etc\/rancher\/\w+\/config.yaml was changed/);
      assert.match(output, /b \(.*\): (k3s|rke2-server).service is not running/);
      assert.match(output, /warning: d \(.*\) does not answer/);
      for (const name of ["a", "b", "c"])
        assert.equal((await stack.get("node", name)).status.capacity.pods, "61");
      await on(a, `! grep cluster-init ${member.etc}/config.yaml`);
      await lab.on(d);
    }));

  it("rejoins the re-imaged founder once its key is accepted, and restarts nobody else", () =>
    writing(async () => {
      await on(d, "systemctl start k3s-bootstrap");
      const before = await starts(b, c, d);
      await lab.reimage(a);
      assert.match(await stack.refused(), /a \(.*\) has another host key[^]*ssh-keygen/);
      await forgetHostKey(a);
      assert.match(await stack.up(), /a \(.*\) is blank/);
      await stack.connect();
      await assertNodes(["a", "b", "c", "d"], ["a", "b", "c"]);
      assert.deepEqual(await starts(b, c, d), before);
      await stack.assertNoDiff();
    }));

  it("with a server dead, refuses to stop another, and replaces the dead one in one run", () =>
    writing(async () => {
      await lab.off(b);
      stack.config.serverConfig = { "kubelet-arg": ["max-pods=62"] };
      assert.match(await stack.refused(), /restarts a, c, which etcd cannot afford while b is down/);

      stack.config.serverConfig = { "kubelet-arg": ["max-pods=61"] };
      delete stack.config.nodes.b;
      stack.config.nodes.e = server(e);
      assert.match(await stack.up(), /evicting b[^]*activate-e/);
      await stack.connect();
      await assertNodes(["a", "c", "d", "e"], ["a", "c", "e"]);
    }));

  it("removes two servers in one run, and keeps their volumes", () =>
    writing(async () => {
      const volume = `${member.data}/storage/pvc-1`;
      await on(a, `mkdir -p ${volume}`);
      delete stack.config.nodes.a;
      delete stack.config.nodes.c;
      await stack.up();
      await stack.connect();
      await assertNodes(["d", "e"], ["e"]);
      assert.deepEqual(await existing(a, `/usr/local/bin/${member.name}`, `${member.data}/server`, volume), [
        volume,
      ]);
      await stack.assertNoDiff();
    }));
});
