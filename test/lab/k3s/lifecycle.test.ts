import assert from "node:assert/strict";
import { existing, on, useHosts } from "../../stories/support/hosts";
import { address, eventually } from "../client";
import { assertExits, DATA, install, logs, members, OLD, start, stop } from "./support";

describe("the k3s stand-in, over a cluster's life", () => {
  const [founder, agent, spare] = useHosts(3);
  const server = `https://${address(founder)}:6443`;
  const config = { disable: "traefik", "agent-token": "for-agents" };
  const kubectl = (args) => on(founder, `k3s kubectl ${args}`);
  const identity = "get namespace kube-system -o jsonpath={.metadata.uid}";
  const restore = "server --cluster-reset --cluster-reset-restore-path=/root/snapshot";
  const RESET = /membership has been reset, restart without --cluster-reset/;
  let token, uid, kubeconfig;

  before(async () => {
    await Promise.all([install(founder, OLD), install(agent, OLD), install(spare)]);
    await start(founder, "server --disable traefik", {});
    token = await on(founder, `cat ${DATA}/server/token`);
    kubeconfig = await on(founder, "cat /etc/rancher/k3s/k3s.yaml");
    uid = await kubectl(identity);
    await start(agent, "agent", { server, token });
  });

  it("takes no snapshot of SQLite", () =>
    assertExits(founder, "etcd-snapshot save", {}, /etcd datastore disabled/));

  it("keeps its data, certificates and agents through an upgrade, the move to etcd and a new agent token", async () => {
    await Promise.all([install(founder), install(agent)]);
    await start(founder, "server --cluster-init", config);
    await start(agent, "agent", { server, token });
    assert.equal(await kubectl(identity), uid);
    assert.deepEqual(await members(founder), [founder]);
    assert.equal(await on(founder, "cat /etc/rancher/k3s/k3s.yaml"), kubeconfig);
    await kubectl("wait nodes --all --for=jsonpath={.status.nodeInfo.kubeletVersion}=v1.34.3+k3s1");
  });

  it("turns away an expired certificate, and then the agent's old token too", async () => {
    await on(agent, "systemctl stop k3s");
    const expired = await on(
      founder,
      `openssl x509 -CA ${DATA}/server/tls/client-ca.crt -CAkey ${DATA}/server/tls/client-ca.key \\
        -not_before 20200101000000Z -not_after 20210101000000Z`,
      await on(agent, `cat ${DATA}/agent/client-kubelet.crt`),
    );
    await on(agent, `cat >${DATA}/agent/client-kubelet.crt`, expired);
    await start(agent, "agent", { server, token }, { wait: false });
    await logs(agent, /failed to retrieve configuration from server: not authorized/);
    await stop(agent);
  });

  it("saves, prunes and lists snapshots", async () => {
    const folder = `${DATA}/server/db/snapshots`;
    const listing = await on(
      founder,
      `k3s etcd-snapshot save --name kept
      touch ${folder}/kept-gone-1 ${folder}/other-gone-2
      k3s etcd-snapshot prune --name kept --snapshot-retention 1
      k3s etcd-snapshot delete other-gone-2
      k3s etcd-snapshot ls`,
    );
    assert.match(
      listing,
      RegExp(`^Name +Location +Size +Created\\n(kept-${founder}-\\d+) file://${folder}/\\1 \\d+ +\\S+$`),
    );
    await on(spare, "base64 -d >/root/snapshot", await on(founder, `base64 ${folder}/kept-*`));
  });

  it("refuses another token once it has data", async () => {
    await stop(founder);
    await assertExits(founder, "server", { ...config, token: "other" }, /encrypted with different token/);
  });

  it("fails the membership test at a new address, until it is reset", async () => {
    const moved = { ...config, "node-ip": "192.0.2.1" };
    await on(founder, "ip address add 192.0.2.1/32 dev lo");
    await start(founder, "server", moved, { wait: false });
    await logs(founder, /this server is a not a member of the etcd cluster/);
    await stop(founder);
    await assertExits(founder, "server --cluster-reset", moved, RESET, 0);
    await assertExits(founder, "server --cluster-reset", moved, /previously reset/);
  });

  it("starts once with a changed agent token, and then no more", async () => {
    const changed = { ...config, "node-ip": "192.0.2.1", "agent-token": "changed" };
    await start(founder, "server", changed, { wait: false });
    await eventually("the new password", () => on(founder, `grep ^changed,node ${DATA}/server/cred/passwd`));
    await stop(founder);
    await assertExits(founder, "server", changed, /cred\/passwd newer than datastore/);
  });

  it("restores a snapshot on a blank host, with the original token alone", async () => {
    await assertExits(spare, restore, { ...config, token: "wrong" }, /encrypted with different token/);
    await assertExits(spare, restore, { ...config, token }, RESET, 0);
    await start(spare, "server", config);
    await on(spare, "cat >/root/kubeconfig", kubeconfig);
    const old = (args) => on(spare, `k3s kubectl --kubeconfig /root/kubeconfig ${args}`);
    assert.equal(await old(identity), uid);
    assert.deepEqual(await members(spare), [spare]);
    await old(`get node ${founder} ${agent}`);
    assert.deepEqual(await existing(spare, `${DATA}/server/db/reset-flag`), []);
  });
});
