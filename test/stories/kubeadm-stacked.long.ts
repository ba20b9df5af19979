import assert from "node:assert/strict";
import path from "node:path";
import * as lab from "../lab/client";
import { existing, on, reimage, useHosts } from "./support/hosts";
import {
  assertPodsWork,
  assertReady,
  gatherArtifacts,
  kubeadmStack,
  members,
  vipFor,
} from "./support/kubeadm";
import { fetchSnapshot } from "./support/snapshot";
import { server } from "./support/stack";
import { soleHolder } from "./support/vip";
import { whileWriting } from "./support/writer";

describe("kubeadm with stacked etcd, from artifacts", function () {
  this.bail(true);
  this.timeout("30m");
  const hosts = useHosts(3);
  const [a, b, c] = hosts;
  const vip = vipFor(hosts);
  let stack, snapshot;

  const change = (action) => whileWriting(stack, [vip], action);

  before(async () => {
    stack = await kubeadmStack({ nodes: { a: server(a) }, api: { vip }, snapshots: { retention: 1 } });
    stack.config.artifacts = gatherArtifacts(path.join(stack.folder, "airgap"));
    stack.config.kubeadm.aptRepository = "http://10.77.0.1/nothing";
    stack.config.kubeadm.etcdUrl = "http://10.77.0.1/nothing";
  });
  after(() => stack.discard());

  it("builds one server, which holds the address and runs pods", async () => {
    await stack.up();
    await stack.connect();
    await assertPodsWork(stack);
    assert.equal(await soleHolder(vip, hosts), a);
  });

  it("changes its settings in place, and renews its certificates", () =>
    change(async () => {
      await on(
        a,
        `cd /etc/kubernetes/pki
        openssl x509 -in front-proxy-client.crt -CA front-proxy-ca.crt -CAkey front-proxy-ca.key -days 9 -out front-proxy-client.crt`,
      );
      await on(a, "rm /etc/kubernetes/manifests/kube-scheduler.yaml");
      const { kubeconfig } = await stack.outputs();
      stack.config.api.names = ["k8s.lab.example"];
      stack.config.kubeadm.kubeletConfiguration.maxPods = 61;
      assert.match(
        await stack.up(),
        /its certificates expire on.*a manifest of the control plane was changed/,
      );
      await on(a, "test -e /etc/kubernetes/manifests/kube-scheduler.yaml");
      assert.equal((await stack.get("node", "a")).status.capacity.pods, "61");
      await stack.kubectl("get", "nodes", "--tls-server-name=k8s.lab.example");
      await on(
        a,
        `openssl x509 -in /etc/kubernetes/pki/front-proxy-client.crt -noout -checkend ${300 * 86400}`,
      );
      assert.notEqual((await stack.outputs()).kubeconfig, kubeconfig);
    }));

  it("keeps as many scheduled snapshots as it should", async () => {
    const snapshots = "/var/lib/bramble-etcd/snapshots";
    await on(
      a,
      `mkdir -p ${snapshots}; touch ${snapshots}/etcd-snapshot-20200101T000000Z-a; systemctl start bramble-snapshot`,
    );
    assert.match(await on(a, `ls ${snapshots}`), /^etcd-snapshot-(?!2020)\w+-a$/);
    assert.match(
      await on(a, "systemctl show -p NextElapseUSecRealtime bramble-snapshot.timer"),
      / (00|12):00:00/,
    );
  });

  it("grows to three", () =>
    change(async () => {
      Object.assign(stack.config.nodes, { b: server(b), c: server(c) });
      await stack.up();
      assert.deepEqual(await members(c), ["a", "b", "c"]);
      await assertReady(stack, ["a", "b", "c"]);
      await stack.assertNoDiff();
    }));

  it("goes on without its founder, and then from one survivor", () =>
    change(async (writer) => {
      await lab.off(a);
      await writer.acknowledges(10);
      await lab.off(c);
      stack.config.nodes = { b: server(b) };
      stack.config.restore = { survivor: "b" };
      await stack.up();
      assert.deepEqual(await members(b), ["b"]);
      await assertReady(stack, ["b"]);
      snapshot = await fetchSnapshot(stack);
    }));

  it("is restored on a blank host, where the old kubeconfig works", async () => {
    const id = await stack.clusterId();
    await reimage(b);
    stack.config.restore = { snapshot };
    await stack.up();
    assert.equal(await stack.clusterId(), id);
    await assertReady(stack, ["b"]);
    assert.deepEqual(await existing(b, "/var/lib/bramble/snapshot-to-restore"), []);
  });
});
