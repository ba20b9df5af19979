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
import { member } from "./support/family";
import { existing, on, reimage, useHosts } from "./support/hosts";
import { vipFor } from "./support/kubeadm";
import { agent, server, Stack } from "./support/stack";
import { problemsIn, statusOf } from "./support/status";
import { soleHolder } from "./support/vip";
import { whileWriting } from "./support/writer";

const { data } = member;
const volume = `${data}/storage/pvc-1/history`;

describe(`three ${member.name} servers and an agent that get new addresses`, function () {
  this.bail(true);
  this.timeout("20m");
  const hosts = useHosts(4);
  const [a, b, c, d] = hosts;
  const vip = vipFor(hosts);
  let stack, nodes, uids;

  const addresses = () => Object.fromEntries(Object.entries(nodes).map(([name, { host }]) => [name, host]));

  async function assertWhole() {
    await assertOneHistory(stack, [nodes.a.host, nodes.b.host, nodes.c.host]);
    await assertReadyAt(stack, addresses());
    assert.deepEqual(await identities(stack), uids);
    assert.deepEqual(await voters(a), [nodes.a.host, nodes.b.host, nodes.c.host].sort());
    for (const host of hosts) assert.equal(await on(host, `cat ${volume}`), host);
  }

  before(async () => {
    nodes = { a: server(a), b: server(b), c: server(c), d: agent(d) };
    const serverConfig = member.withoutIngress;
    stack = await Stack.create({ nodes, api: { vip }, bootstrapHttp: false, serverConfig });
    await stack.up();
    await stack.connect();
    uids = await identities(stack);
    for (const host of hosts) await on(host, `mkdir -p $(dirname ${volume}); echo ${host} >${volume}; sync`);
  });
  after(() => stack.discard());

  it("mends one server of three, while the others go on", async () => {
    await whileWriting(stack, [vip], async () => {
      nodes.c.host = vipFor([b]);
      await moveHosts({ [c]: nodes.c.host });
      const preview = await stack.preview();
      assert.match(preview, /c +server +leaves etcd, sets its etcd data aside and joins again; host /);
      assert.doesNotMatch(preview, /reset|API is down/);
      await stack.up();
    });
    await assertWhole();
  });

  it("recognises a server and an agent that have swapped addresses, by their host keys", async () => {
    await whileWriting(stack, [vip], async () => {
      await moveHosts({ [b]: nodes.d.host, [d]: nodes.b.host });
      const { problems } = await statusOf(stack, 1);
      assert.match(JSON.stringify(problems), /b \(\S+\) answers as node d/);

      const edits = [...(await stack.refused()).matchAll(/Set nodes\.(\w)\.host to ([\d.]+),/g)];
      assert.deepEqual(edits.map(([, name]) => name).sort(), ["b", "d"]);
      for (const [, name, address] of edits) nodes[name].host = address;

      const output = await stack.refused();
      assert.match(output, /b \(\S+\) is the right host at a new address/);
      for (const [command] of output.matchAll(/ssh-keygen .*/g))
        assert.equal((await lab.run(["--no-pulumi", "sh", "-c", command])).status, 0);
      await stack.up();
    });
    await assertWhole();
  });

  it("follows the whole rack to a new subnet, from the server with the newest data", async () => {
    await whileWriting(stack, [vip, onNewSubnet(vip)], async (writer) => {
      // The first server in the list thus lacks writes that were acknowledged.
      await on(a, `systemctl stop ${member.units.server}`);
      await writer.acknowledges(10);
      for (const node of Object.values(nodes)) node.host = onNewSubnet(node.host);
      await moveHosts({ [a]: nodes.a.host, [b]: nodes.b.host, [c]: nodes.c.host, [d]: nodes.d.host });
      stack.config.api.vip = onNewSubnet(vip);
      assert.match(await stack.preview(), /etcd will be reset to the one with the newest data/);
      const [, name, copy] = /([bc]) has the newest data, of which a copy is in (\S+)/.exec(await stack.up());
      assert.deepEqual(await existing({ b, c }[name], copy), [copy]);
    });
    await assertWhole();
    await soleHolder(onNewSubnet(vip), [a, b, c]);
  });
});

describe(`a lone ${member.name} server on a data disk, whose name gets a new address`, function () {
  this.bail(true);
  this.timeout("20m");
  const hosts = useHosts(2);
  const [a, b] = hosts;
  const moved = vipFor(hosts);
  let stack, uids;

  const workload = async () => (await stack.get("configmap", "kept")).metadata.uid;
  const allUids = async () => [await identities(stack), await workload()];

  async function assertWholeAt(address) {
    await assertReadyAt(stack, { a: address, b: lab.address(b) });
    assert.deepEqual(await allUids(), uids);
    assert.deepEqual(await voters(a), [address]);
  }

  before(async () => {
    await lab.disk(a, member.diskSize);
    const dataDisk = { path: "/dev/sda", format: true };
    const nodes = { a: server(a, { host: a, dataDisk }), b: agent(b) };
    stack = await Stack.create({ nodes, bootstrapHttp: false, serverConfig: member.withoutIngress });
    const manifest = "{ apiVersion: v1, kind: ConfigMap, metadata: { name: kept, namespace: default } }";
    stack.config.manifests = [stack.write("kept.yaml", manifest)];
    await stack.up();
    await stack.connect();
    uids = await allUids();
  });
  after(() => stack.discard());

  it("is mended with no edit, and its agent finds it", async () => {
    await whileWriting(stack, [lab.address(a), moved], async () => {
      await moveHosts({ [a]: moved });
      assert.ok(problemsIn(await statusOf(stack, 1)).includes("server-moved a"));
      const preview = await stack.preview();
      assert.match(preview, /a has a new address, so etcd will be reset to it/);
      assert.doesNotMatch(preview, /to (replace|delete)/);
      await stack.up();
    });
    await assertWholeAt(moved);
    await stack.up("--expect-no-changes");
  });

  it("is mended when a new card brings it yet another address", async () => {
    const address = vipFor([b]);
    await whileWriting(stack, [lab.address(a), moved, address], async () => {
      await on(a, `systemctl stop ${member.units.server}; sync`);
      await reimage(a);
      await moveHosts({ [a]: address });
      stack.config.nodes.a.host = address;
      assert.match(await stack.up(), /a has a new address, so etcd will be reset to it/);
    });
    await assertWholeAt(address);
  });
});
