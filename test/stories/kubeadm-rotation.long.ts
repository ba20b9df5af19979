import assert from "node:assert/strict";
import * as lab from "../lab/client";
import { assertReadableThrough, createSecret, snapshotUnder } from "./support/encryption";
import { on, reimage, useHosts } from "./support/hosts";
import { assertReady, kubeadmStack, vipFor } from "./support/kubeadm";
import { server } from "./support/stack";
import { cutPower } from "./support/tokens";
import { whileWriting } from "./support/writer";

describe("a kubeadm cluster's token, and its key for Secrets", function () {
  this.bail(true);
  this.timeout("30m");
  const hosts = useHosts(2);
  const [a, b] = hosts;
  const vip = vipFor(hosts);
  let stack, leaked, renewed, key, snapshot;

  const tokenOnHost = () => on(a, "cat /etc/bramble/server-token");
  const opened = (token) =>
    on(
      a,
      `token=$(cat); source /var/lib/bramble/active/lib.sh; load_bundle "$ACTIVE"
      for name in keys secrets-keys; do
        sealed=$(etcd_get $name)
        if cipher "$token" -d <<<"$sealed" | gzip --test; then echo $name; fi
      done`,
      token,
    );
  const assertOnlyTheNewOneOpens = async () =>
    assert.deepEqual([await opened(renewed), await opened(leaked)], ["keys\nsecrets-keys", ""]);

  /** The one key that these servers have. */
  async function keyOn(servers) {
    const configs = await Promise.all(
      servers.map((host) => on(host, "cat /etc/kubernetes/pki/secrets-encryption.yaml")),
    );
    assert.equal(new Set(configs).size, 1);
    const [, name, secret] = /providers: \[{secretbox: {keys: \[{name: "([^"]+)", secret: "([^"]+)"}]}/.exec(
      configs[0],
    );
    return { name, secret };
  }

  before(async () => {
    stack = await kubeadmStack({ nodes: { a: server(a) }, api: { vip } });
    await stack.up();
    await stack.connect();
    await createSecret(stack);
    leaked = await tokenOnHost();
  });
  after(() => stack.discard());

  it("begins to encrypt, while a server joins", () =>
    whileWriting(stack, [vip], async () => {
      stack.config.kubeadm.secretsEncryption = true;
      stack.config.rotate = { secretsKey: 1 };
      stack.config.nodes.b = server(b);
      assert.match(
        await stack.preview(),
        /a +server .*begins to encrypt Secrets.*API server.* restarts three times/,
      );
      await stack.up();
      key = await keyOn(hosts);
      await assertReadableThrough(stack, hosts);
      snapshot = await snapshotUnder(stack, `secretbox:v1:${key.name}`);
    }));

  it("seals its keys with a new token, restarts nothing, and survives a power cut", () =>
    whileWriting(stack, [vip], async () => {
      const apiProcesses = () => Promise.all(hosts.map((host) => on(host, "pidof kube-apiserver")));
      const before = await apiProcesses();
      stack.config.rotate.token = 1;
      assert.match(await stack.preview(), /gets the new server token; nothing restarts/);
      await stack.up();
      renewed = await tokenOnHost();
      assert.deepEqual(await apiProcesses(), before);
      await cutPower(hosts);
      await assertOnlyTheNewOneOpens();
      await assertReadableThrough(stack, hosts);
    }));

  it("restores a snapshot from before that, with today's token, and replaces the snapshot's key", async () => {
    const id = await stack.clusterId();
    await Promise.all([reimage(a), lab.off(b)]);
    stack.config.nodes = { a: server(a) };
    stack.config.restore = { snapshot };
    await stack.up();
    assert.equal(await stack.clusterId(), id);
    await assertReady(stack, ["a"]);
    assert.equal(await tokenOnHost(), renewed);
    await assertOnlyTheNewOneOpens();
    const newKey = await keyOn([a]);
    assert.notEqual(newKey.secret, key.secret);
    await assertReadableThrough(stack, [a]);
    await snapshotUnder(stack, `secretbox:v1:${newKey.name}`);
    for (const secret of [leaked, renewed, key.secret, newKey.secret])
      assert.ok(!stack.transcript.includes(secret));
  });
});
