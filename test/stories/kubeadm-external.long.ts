import assert from "node:assert/strict";
import * as lab from "../lab/client";
import { assertConnectionKept } from "./support/connection";
import { existing, fetchUrl, on, reimage, useHosts, useSpareHosts, withRole } from "./support/hosts";
import {
  assertPodsWork,
  assertReady,
  etcdctl,
  kubeadmStack,
  members,
  shippedConfig,
  vipFor,
} from "./support/kubeadm";
import { fetchSnapshot } from "./support/snapshot";
import { soleHolder } from "./support/vip";
import { whileWriting } from "./support/writer";

const traces = ["/var/lib/bramble", "/var/lib/bramble-etcd/pki", "/etc/kubernetes", "/usr/bin/kubelet"];

describe("kubeadm with external etcd", function () {
  this.bail(true);
  this.timeout("30m");
  const hosts = useHosts(10);
  const [e1, e2, e3, l1, l2, s1, s2, s3, a1, a2] = hosts;
  const spares = useSpareHosts(4);
  const [e4, l3, s4, a3] = spares;
  const vip = vipFor(hosts);
  let stack, nodes;

  const change = (action) => whileWriting(stack, [vip], action);

  before(async () => {
    const roles = Object.values(shippedConfig().nodes).map(({ role }) => role ?? "agent");
    const names = ["e1", "e2", "e3", "l1", "l2", "s1", "s2", "s3", "a1", "a2"];
    nodes = Object.fromEntries(names.map((name, index) => [name, withRole(roles[index], hosts[index])]));
    stack = await kubeadmStack({ nodes, api: { vip }, version: "v1.33.4" });
  });
  after(() => stack.discard());

  it("builds it from ten blank hosts", async () => {
    await stack.up();
    await stack.connect();
    await assertReady(stack, ["a1", "a2", "s1", "s2", "s3"]);
    assert.deepEqual(await members(s2), ["e1", "e2", "e3"]);
    await assertPodsWork(stack);
    assert.equal(
      await on(a1, "apt-mark showhold | xargs"),
      "cri-tools kubeadm kubectl kubelet kubernetes-cni",
    );
    const { body } = await fetchUrl(`http://${vip}:8404/;csv`);
    assert.equal(body.match(/^kubernetes,[\d.]+,.*,UP,/gm).length, 3);
    await stack.assertNoDiff();
  });

  it("keeps each key only where it is needed", async () => {
    const keys = [
      "/var/lib/bramble-etcd/pki/ca.key",
      "/etc/kubernetes/pki/ca.key",
      "/etc/bramble/server-token",
    ];
    assert.deepEqual(await existing(e3, ...keys), keys.slice(0, 1));
    assert.deepEqual(await existing(s3, ...keys), keys.slice(1));
    for (const host of [a1, l1]) assert.deepEqual(await existing(host, ...keys), []);
    assert.equal((await lab.run(["curl", "-sk", `https://${lab.address(e1)}:2379/version`])).stdout, "");
  });

  it("loses no write when a load balancer, an etcd host and a control plane lose power", async function () {
    const etcdLeader = async () => {
      const leads = async (host) => {
        const [{ Status }] = JSON.parse(await etcdctl(host, "endpoint status -w json"));
        return Status.leader === Status.header.member_id;
      };
      const answers = await Promise.all([e1, e2, e3].map(leads));
      return [e1, e2, e3][answers.indexOf(true)];
    };
    const balancer = () => soleHolder(vip, [l1, l2]);
    const rounds = [[balancer], [etcdLeader], [() => s1], [balancer, etcdLeader, () => s2]];
    const outages = [];
    for (const choices of rounds) {
      const victims = await Promise.all(choices.map((choose) => choose()));
      await change(async (writer) => {
        await Promise.all(victims.map((host) => lab.off(host)));
        await writer.acknowledges(25);
        outages.push(writer.longestGap().toFixed(1));
      });
      await Promise.all(victims.map((host) => lab.on(host)));
      await Promise.all(victims.map((host) => on(host, "systemctl start k3s-bootstrap")));
    }
    this.test.title += `: the longest gaps between writes were ${outages.join(", ")} s`;
  });

  it("replaces a dead node of each role with a new host, in one run", () =>
    change(async () => {
      // A week has passed, and the one attempt since then only got halfway.
      const inSystem = ["--namespace=kube-system", "--ignore-not-found"];
      await stack.kubectl(
        "delete",
        "secrets",
        "--field-selector=type=bootstrap.kubernetes.io/token",
        ...inSystem,
      );
      await stack.kubectl("delete", "secret", "kubeadm-certs", ...inSystem);
      await etcdctl(e1, `member add half --learner --peer-urls https://${vip}:2380`);

      await Promise.all([e2, l2, s3, a2].map((host) => lab.off(host)));
      for (const name of ["e2", "l2", "s3", "a2"]) delete nodes[name];
      Object.assign(nodes, { e4: withRole("etcd", e4), l3: withRole("loadbalancer", l3) });
      Object.assign(nodes, { s4: withRole("server", s4), a3: withRole("agent", a3) });
      await Promise.all(spares.map((host) => reimage(host)));

      await assertConnectionKept(vip, () => stack.up());
      assert.deepEqual(await members(s4), ["e1", "e3", "e4"]);
      await assertReady(stack, ["a1", "a3", "s1", "s2", "s4"]);
      const { body } = await fetchUrl(`http://${lab.address(l1)}:8404/;csv`);
      assert.deepEqual(
        body.match(/(?<=^kubernetes,)[\d.]+(?=,.*,UP,)/gm),
        [s1, s2, s4].map(lab.address).sort(),
      );
    }));

  it("rejoins a re-imaged node of each role, the first ones too", () =>
    change(async () => {
      for (const host of [e1, l1, s1, a1]) await reimage(host);
      await stack.up();
      assert.deepEqual(await members(s1), ["e1", "e3", "e4"]);
      await assertReady(stack, ["a1", "a3", "s1", "s2", "s4"]);
    }));

  it("removes a living node of each role", () =>
    change(async () => {
      for (const name of ["e4", "l3", "s4", "a3"]) delete nodes[name];
      await stack.up();
      assert.deepEqual(await members(s1), ["e1", "e3"]);
      await assertReady(stack, ["a1", "s1", "s2"]);
      for (const host of spares) assert.deepEqual(await existing(host, ...traces), []);
      await Promise.all(spares.map((host) => lab.off(host)));
    }));

  it("upgrades from 1.33 to 1.34", async () => {
    stack.config.version = "v1.34.3";
    await change(() => stack.up());
    for (const { spec, status } of (await stack.get("nodes")).items) {
      assert.deepEqual([status.nodeInfo.kubeletVersion, spec.unschedulable], ["v1.34.3", undefined]);
    }
    for (const host of [s1, s2]) {
      const { body } = await fetchUrl(`https://${lab.address(host)}:6443/version`, "--insecure");
      assert.equal(JSON.parse(body).gitVersion, "v1.34.3");
    }
    assert.match(await on(s1, "ls /var/lib/bramble-etcd/snapshots"), /^before-upgrade-/m);
    await assertPodsWork(stack);
  });

  it("restores a snapshot after every etcd host is lost", async () => {
    const id = await stack.clusterId();
    await stack.kubectl("create", "configmap", "before");
    const snapshot = await fetchSnapshot(stack);
    await stack.kubectl("create", "configmap", "after");
    for (const host of [e1, e3]) await reimage(host);
    assert.match(await stack.refused(), /restore\.snapshot/);

    stack.config.restore = { snapshot };
    await stack.up();
    assert.equal(await stack.clusterId(), id);
    assert.equal(
      await stack.kubectl("get", "configmap", "before", "after", "--ignore-not-found", "-oname"),
      "configmap/before",
    );
    assert.deepEqual(await members(s2), ["e1", "e3"]);
    await assertReady(stack, ["a1", "s1", "s2"]);
  });

  it("is destroyed, while the hosts that it last removed are off", async () => {
    assert.match(await stack.destroy(), /a3 \(.*\) does not answer.* This run did not uninstall it/);
    for (const host of [e1, l1, s1, a1]) {
      assert.deepEqual(await existing(host, ...traces), ["/var/lib/bramble"]);
      assert.equal(await on(host, "ls -A /var/lib/bramble"), "destroyed");
      assert.equal(await on(host, "ps -eo comm | grep -E 'kube|etcd|haproxy|keepalived|shim' || true"), "");
    }
  });
});
