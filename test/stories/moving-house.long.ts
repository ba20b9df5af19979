import assert from "node:assert/strict";
import fs from "node:fs";
import * as lab from "../lab/client";
import { installByHand } from "./support/by-hand";
import { existing, on, useHosts } from "./support/hosts";
import { fetchSnapshot } from "./support/snapshot";
import { agent, server, Stack } from "./support/stack";
import { addressAfter } from "./support/vip";
import { whileWriting } from "./support/writer";

const data = "/var/lib/rancher/k3s";

describe("a cluster that was already on etcd, and moves house", function () {
  this.bail(true);
  const hosts = useHosts(3);
  const [a, b, c] = hosts;
  const moved = addressAfter(c);
  const stacks = [];
  let stack, snapshot, clusterId;

  const writing = (action) => whileWriting(stack, [lab.address(a)], action);
  const newStack = async (config) =>
    stacks.push((stack = await Stack.create({ bootstrapHttp: false, ...config })));
  after(() => stacks.forEach((each) => each.discard()));

  before(async () => {
    await installByHand(a, "k3s", "server --node-name a --cluster-init");
    await newStack({ nodes: { a: server(a), b: agent(b) }, adopt: true });
    const kubeconfig = await on(a, "cat /etc/rancher/k3s/k3s.yaml");
    fs.writeFileSync(stack.kubeconfig, kubeconfig.replace("127.0.0.1", lab.address(a)));
    await lab.eventually("the API", async () => (clusterId = await stack.clusterId()));
  });

  it("is adopted and gets an agent, and a schedule of snapshots", () =>
    writing(async () => {
      stack.config.snapshots = { schedule: "* * * * *", retention: 1 };
      assert.match(await stack.up(), /no separate agent token/);
      delete stack.config.adopt;
      assert.deepEqual(await stack.nodesThatAre("Ready"), ["a", "b"]);
    }));

  it("refuses to rename a node", async () => {
    stack.config.nodes = { a: server(a), renamed: agent(b) };
    const output = await stack.refused();
    assert.match(output, /renamed \(.*\) is this cluster's node b, and a node cannot be renamed/);
  });

  it("removes an agent that is dead", () =>
    writing(async () => {
      await lab.off(b);
      stack.config.nodes = { a: server(a) };
      assert.match(await stack.up(), /b \(.*\) does not answer.* This run did not uninstall it/);
      assert.equal(await stack.kubectl("get", "nodes", "--output=name"), "node/a");
    }));

  it("has kept as many scheduled snapshots as it should", () =>
    lab.eventually(
      "one",
      async () => (await on(a, `ls ${data}/server/db/snapshots | grep -c ^etcd-snapshot`)) === "1",
      90,
    ));

  it("goes on at another of its server's addresses", async () => {
    await stack.kubectl("create", "configmap", "packed");
    await on(a, `ip address add ${moved}/24 dev eth0`);
    stack.config.nodes.a.address = moved;
    assert.match(await stack.up(), /a has a new address, so etcd will be reset to it/);
    await stack.connect();
    await stack.kubectl("get", "configmap", "packed");
    assert.equal((await stack.get("node", "a")).status.addresses[0].address, moved);
    snapshot = await fetchSnapshot(stack);
  });

  it("is not restored beside a former server that still serves", async () => {
    Object.assign(stack.config, { nodes: { c: server(c) }, restore: { snapshot } });
    assert.match(await stack.upFails(), /restore: the cluster is alive on a /);
    assert.deepEqual(await existing(c, `${data}/server`), []);
  });

  it("is restored into a new stack, given its tokens", async () => {
    await lab.off(a);
    await newStack({ nodes: { c: server(c) }, restore: { snapshot } });
    assert.match(await stack.refused(), /this stack is new, so it needs the tokens/);
    stack.config.token = await stack.secret(fs.readFileSync(`${snapshot}.token`, "utf8"));
    stack.config.agentToken = await stack.secret(fs.readFileSync(`${snapshot}.agent-token`, "utf8"));
    await stack.up();
    await stack.connect();
    assert.equal(await stack.clusterId(), clusterId);
    await stack.kubectl("get", "configmap", "packed");
  });
});
