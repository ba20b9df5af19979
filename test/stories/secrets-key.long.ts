import assert from "node:assert/strict";
import fs from "node:fs";
import * as lab from "../lab/client";
import { member } from "./support/family";
import { on, useHosts } from "./support/hosts";
import { fetchSnapshot } from "./support/snapshot";
import { server, Stack } from "./support/stack";
import { answersTo, cutPower, tokensOn } from "./support/tokens";
import { whileWriting } from "./support/writer";

const keysFile = `${member.data}/server/cred/encryption-config.json`;

describe(`a new key for a ${member.name} cluster's Secrets`, function () {
  this.bail(true);
  this.timeout("30m");
  const hosts = useHosts(2);
  const [a, b] = hosts;
  let stack, oldKey;

  const keysOn = async (host) =>
    JSON.parse(await on(host, `cat ${keysFile}`)).resources[0].providers[0].aescbc.keys;
  const readThrough = (host) =>
    on(host, `${member.kubectl} get secret door --output 'jsonpath={.data.code}' | base64 -d`);

  before(async () => {
    stack = await Stack.create({
      nodes: { a: server(a), b: server(b) },
      serverConfig: { ...member.withEncryption, ...member.withoutIngress },
      bootstrapHttp: false,
      rotate: { secretsKey: "first" },
    });
  });
  after(() => stack.discard());

  it("is not made for a cluster that has just been founded", async () => {
    assert.doesNotMatch(await stack.up(), /restarting/);
    await stack.connect();
    await stack.kubectl("create", "secret", "generic", "door", "--from-literal=code=open-sesame");
    [oldKey] = await keysOn(a);
  });

  it("reaches every server beside a new token, also after a stage that etcd never heard of", () =>
    whileWriting(stack, hosts.map(lab.address), async () => {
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
      for (const host of hosts) assert.deepEqual(await answersTo(host, leaked), [401, 200]);
      const keys = await keysOn(a);
      assert.equal(keys.length, 1);
      assert.notEqual(keys[0].secret, oldKey.secret);
      assert.deepEqual(await keysOn(b), keys);
      const stored = fs.readFileSync(await fetchSnapshot(stack), "latin1");
      assert.ok(stored.includes(`k8s:enc:aescbc:v1:${keys[0].name}:`) && !stored.includes("open-sesame"));
    }));

  it("reads the Secrets through each server after a power cut", async () => {
    await cutPower(hosts);
    assert.deepEqual(await Promise.all(hosts.map(readThrough)), ["open-sesame", "open-sesame"]);
  });
});
