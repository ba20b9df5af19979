// Where RKE2 differs from k3s. For day two, `npm test -- rke2` takes it through k3s's own stories.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import * as lab from "../lab/client";
import { rke2 } from "./support/family";
import { existing, fetchUrl, on, reimage, useHosts } from "./support/hosts";
import { shippedConfig } from "./support/kubeadm";
import { downloadRelease } from "./support/release";
import { agent, server, Stack } from "./support/stack";
import { statusOf } from "./support/status";
import { addressAfter, assertFlannelHasOwnAddresses } from "./support/vip";
import { whileWriting } from "./support/writer";

const { version, data } = rke2;

const controlPlanePorts = (host) =>
  on(host, "ss -Hltn | grep -oE ':(2379|6443|9345) ' | tr -d : | sort -u | xargs");

describe("Pulumi.rke2.yaml: three servers and an agent, with `profile: cis`", function () {
  this.bail(true);
  const hosts = useHosts(4);
  const [a, b, c, d] = hosts;
  const vip = addressAfter(d);
  let stack;

  before(async () => {
    stack = await Stack.create({
      ...shippedConfig("rke2"),
      nodes: { a: server(a), b: server(b), c: server(c), d: agent(d) },
      api: { vip },
    });
  });
  after(() => stack.discard());

  it("installs nothing from a mirror whose images have a bad checksum", async () => {
    const mirror = await downloadRelease(version, path.join(lab.www, stack.name, version), rke2);
    fs.appendFileSync(path.join(mirror, "rke2-images-canal.linux-amd64.tar.zst"), "damage");
    stack.config.releaseUrl = `http://10.77.0.1/www/${stack.name}`;
    assert.match(
      await stack.upFails(),
      /The checksum of rke2-images-canal\S+ is \w+, but sha256sum-amd64.txt has/,
    );
    delete stack.config.releaseUrl;
    for (const host of hosts) assert.deepEqual(await existing(host, "/usr/local/bin/rke2"), []);
  });

  it("builds one cluster, whose agent joins on port 9345 of the floating address", async () => {
    await stack.up();
    await stack.connect();
    assert.deepEqual(await stack.nodesThatAre("Ready"), ["a", "b", "c", "d"]);
    assert.deepEqual(await stack.nodesThatAre("EtcdIsVoter"), ["a", "b", "c"]);
    assert.match(await on(d, "cat /var/lib/bramble/join"), new RegExp(vip));
    await assertFlannelHasOwnAddresses(stack);
    const { nodes } = await statusOf(stack, 0);
    assert.deepEqual(new Set(nodes.map((node) => node.version)), new Set([version]));
  });

  it("turns a privileged pod away, and yet serves bootstrap-http through the ingress controller", async () => {
    await assert.rejects(
      stack.kubectl("run", "root", "--image=busybox:1.37.0", "--privileged", "--dry-run=server"),
      /violates PodSecurity "restricted/,
    );
    const leader = async () => (await fetchUrl(`http://${lab.address(d)}/k3s/k3s-leader`)).body;
    await lab.eventually("the Ingress", async () => (await leader()) === vip, 120);
  });

  it("ends etcd and the API server with the service, and no other pod", async () => {
    const ingress = () => on(a, "pgrep -x 'traefik|nginx-ingress-c'");
    const before = await lab.eventually("the ingress controller", ingress, 120);
    assert.equal(await controlPlanePorts(a), "2379 6443 9345");
    await on(a, "systemctl stop rke2-server");
    assert.equal(await controlPlanePorts(a), "");
    assert.equal(await ingress(), before);
  });

  it("does not start a blank server that has nobody to join, since it would found a cluster", async () => {
    await on(a, `rm -rf ${data}/server/db /var/lib/bramble/join; systemctl start --no-block rke2-server`);
    await lab.eventually("the refusal", () =>
      on(a, "journalctl -t rke2 | grep 'no permit to found a cluster'"),
    );
    assert.deepEqual(await existing(a, `${data}/server/db`), []);
  });

  it("has the founder join the others once it is re-imaged", async () => {
    await reimage(a);
    await whileWriting(stack, [vip], async () =>
      assert.doesNotMatch(await stack.up(), /founding the cluster/),
    );
    assert.deepEqual(await stack.nodesThatAre("EtcdIsVoter"), ["a", "b", "c"]);
    assert.deepEqual(await stack.nodesThatAre("Ready"), ["a", "b", "c", "d"]);
    await stack.up("--expect-no-changes");
  });

  it("leaves nothing running or installed after a destroy", async () => {
    await stack.destroy();
    const paths = `/usr/local/bin/{rke2*,kubectl} /etc/systemd/system/{,*/}rke2* /etc/rancher /etc/cni/net.d/*
      /etc/{sysctl.d,NetworkManager/conf.d}/*rke2* ${data}/{agent,data,server/tls}`;
    for (const host of hosts) {
      assert.deepEqual(await existing(host, paths.replaceAll("\n", "")), []);
      await on(host, "! pgrep 'containerd|etcd|kube'");
    }
  });
});
