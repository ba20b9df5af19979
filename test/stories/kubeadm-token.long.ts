import assert from "node:assert/strict";
import { on, reimage, useHosts } from "./support/hosts";
import { assertReady, kubeadmStack, vipFor } from "./support/kubeadm";
import { fetchSnapshot } from "./support/snapshot";
import { server } from "./support/stack";
import { cutPower } from "./support/tokens";
import { whileWriting } from "./support/writer";

describe("a kubeadm cluster whose token has leaked", function () {
  this.bail(true);
  this.timeout("30m");
  const hosts = useHosts(1);
  const [a] = hosts;
  const vip = vipFor(hosts);
  let stack, leaked, renewed, snapshot;

  const tokenOnHost = () => on(a, "cat /etc/bramble/server-token");
  const opensKeys = async (token) =>
    (await on(
      a,
      `token=$(cat); source /var/lib/bramble/active/lib.sh; load_bundle "$ACTIVE"; sealed=$(etcd_get keys)
      if cipher "$token" -d <<<"$sealed" | gzip --test; then echo yes; fi`,
      token,
    )) === "yes";
  const assertOnlyTheNewOneOpens = async () =>
    assert.deepEqual([await opensKeys(renewed), await opensKeys(leaked)], [true, false]);

  before(async () => {
    stack = await kubeadmStack({ nodes: { a: server(a) }, api: { vip } });
    await stack.up();
    await stack.connect();
    [leaked, snapshot] = [await tokenOnHost(), await fetchSnapshot(stack)];
  });
  after(() => stack.discard());

  it("seals its keys with a new one, restarts nothing, and survives a power cut", () =>
    whileWriting(stack, [vip], async () => {
      const apiProcess = () => on(a, "pidof kube-apiserver");
      const before = await apiProcess();
      stack.config.rotate = { token: 1 };
      assert.match(await stack.preview(), /gets the new server token; nothing restarts/);
      await stack.up();
      renewed = await tokenOnHost();
      assert.equal(await apiProcess(), before);
      await cutPower(hosts);
      await assertOnlyTheNewOneOpens();
    }));

  it("restores a snapshot from before the rotation, with today's token", async () => {
    const id = await stack.clusterId();
    await reimage(a);
    stack.config.restore = { snapshot };
    await stack.up();
    assert.equal(await stack.clusterId(), id);
    await assertReady(stack, ["a"]);
    assert.equal(await tokenOnHost(), renewed);
    await assertOnlyTheNewOneOpens();
    for (const token of [leaked, renewed]) assert.ok(!stack.transcript.includes(token));
  });
});
