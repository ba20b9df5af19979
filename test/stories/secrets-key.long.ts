import assert from "node:assert/strict";
import * as lab from "../lab/client";
import { assertReadableThrough, createSecret, snapshotUnder } from "./support/encryption";
import { member } from "./support/family";
import { on, reimage, starts, useHosts } from "./support/hosts";
import { server, Stack } from "./support/stack";
import { answersTo, cutPower, tokensOn } from "./support/tokens";
import { whileWriting } from "./support/writer";

const keysFile = `${member.data}/server/cred/encryption-config.json`;

describe(`the key for Secrets under ${member.name}`, function () {
  this.bail(true);
  this.timeout("30m");
  const [a, b, c] = useHosts(3);
  let stack, key, snapshot;

  const keysOn = async (host) =>
    JSON.parse(await on(host, `cat ${keysFile}`)).resources[0].providers[0].aescbc.keys;
  const change = (action) => whileWriting(stack, [a, b].map(lab.address), action);

  /** Resolves to the one key that the servers have. */
  async function assertOneKey(hosts) {
    const [only] = await keysOn(a);
    for (const host of hosts) assert.deepEqual(await keysOn(host), [only]);
    await assertReadableThrough(stack, hosts);
    snapshot = await snapshotUnder(stack, `aescbc:v1:${only.name}`);
    return only;
  }

  before(async () => {
    stack = await Stack.create({
      nodes: { a: server(a) },
      serverConfig: { ...member.withoutIngress },
      bootstrapHttp: false,
    });
    await stack.up();
    await stack.connect();
    await createSecret(stack);
  });
  after(() => stack.discard());

  it("is made for a living cluster, while a server joins", () =>
    change(async () => {
      Object.assign(stack.config.serverConfig, member.withEncryption);
      stack.config.rotate = { secretsKey: "first" };
      stack.config.nodes.b = server(b);
      // RKE2 has had a key from the start.
      const words = member.name === "k3s" ? "begins to encrypt Secrets" : "gets a new key";
      assert.match(await stack.preview(), new RegExp(`a +server .*${words}.* restarts three times`));
      await stack.up();
      key = await assertOneKey([a, b]);
      assert.notEqual(key.name, "placeholder");
    }));

  it("is replaced beside the token, also after a stage that etcd never heard of", () =>
    change(async () => {
      const leaked = await tokensOn(a);
      stack.config.rotate = { token: "second", secretsKey: "second" };
      // What a power cut leaves between a stage's files and its write to etcd.
      const added = JSON.stringify({ name: "half-made", secret: btoa("0".repeat(32)) });
      await on(
        a,
        `touch -r ${keysFile} /var/lib/bramble/secrets-key-changed; sed -i 's/"}]/"},${added}]/' ${keysFile}`,
      );
      assert.equal((await keysOn(a)).length, 2);
      await stack.up();
      for (const host of [a, b]) assert.deepEqual(await answersTo(host, leaked), [401, 200]);
      assert.notEqual((await assertOneKey([a, b])).secret, key.secret);
    }));

  it("outlasts a power cut, and reaches a later server with no restart of the others", async () => {
    await cutPower([a, b]);
    const before = await starts(a, b);
    stack.config.nodes.c = server(c);
    await stack.up();
    assert.deepEqual(await starts(a, b), before);
    key = await assertOneKey([a, b, c]);
  });

  it("comes back with a snapshot, which k3s is not given without the setting", async () => {
    const { serverConfig } = stack.config;
    await Promise.all([reimage(a), lab.off(b), lab.off(c)]);
    Object.assign(stack.config, { nodes: { a: server(a) }, restore: { snapshot }, rotate: {} });
    if (member.name === "k3s") {
      stack.config.serverConfig = member.withoutIngress;
      assert.match(await stack.upFails(), /would not read them[^]*Set `secrets-encryption: true`/);
    }
    stack.config.serverConfig = serverConfig;
    await stack.up();
    assert.deepEqual(await assertOneKey([a]), key);
  });
});
