import assert from "node:assert/strict";
import fs from "node:fs";
import * as lab from "../lab/client";
import { member } from "./support/family";
import { existing, on, reimage, starts, useHosts } from "./support/hosts";
import { assertSecretsKept } from "./support/secrets";
import { fetchSnapshot } from "./support/snapshot";
import { agent, server, Stack } from "./support/stack";
import { answersTo, cutPower, tokensOn } from "./support/tokens";
import { whileWriting } from "./support/writer";

const ownToken = `it's "new", $(reboot) \\n 100% ünï`;

describe(`a ${member.name} cluster whose tokens have leaked`, function () {
  this.bail(true);
  this.timeout("30m");
  const hosts = useHosts(4);
  const [a, b, c, d] = hosts;
  const servers = [a, b, c];
  let stack, leaked, renewed, snapshot, clusterId;

  const change = (action) => whileWriting(stack, servers.map(lab.address), action);

  async function assertOnly(tokens, refused, running = servers) {
    for (const host of running) {
      assert.deepEqual(await answersTo(host, tokens), [200, 200], `${host}, with the new tokens`);
      assert.deepEqual(await answersTo(host, refused), [401, 401], `${host}, with the old tokens`);
    }
  }

  before(async () => {
    stack = await Stack.create({
      nodes: { a: server(a), b: server(b), c: server(c), d: agent(d) },
      serverConfig: member.withoutIngress,
      bootstrapHttp: { serveToken: true },
    });
    stack.config.steps = [stack.write("k3s-40-stop.sh", "#!/bin/bash\n! rm /root/stop-here 2>/dev/null\n")];
    await stack.up();
    await stack.connect();
    [leaked, clusterId] = [await tokensOn(a), await stack.clusterId()];
    snapshot = await fetchSnapshot(stack);
    for (const suffix of ["token", "agent-token"]) fs.rmSync(`${snapshot}.${suffix}`);
  });
  after(() => stack.discard());

  it("says at preview what a rotation does, and which cards it outdates", async () => {
    stack.config.token = await stack.secret(ownToken);
    stack.config.rotate = { agentToken: "2026-12-29" };
    const preview = await stack.preview("--diff");
    assert.match(
      preview,
      /b +server +gets the new server token and agent token; (k3s|rke2) restarts, pods keep running/,
    );
    assert.match(preview, /d +agent +gets the new agent token; (k3s|rke2) restarts/);
    assert.match(preview, /Cards and user-data that were written earlier for a, b, c, d/);
  });

  it("comes back by itself from a power cut when only one server has the new tokens", () =>
    change(async () => {
      await on(b, "touch /root/stop-here");
      assert.match(
        await stack.upFails(),
        /replacing the server token[^]*back on its earlier version and config/,
      );
      assert.equal((await tokensOn(a)).server, ownToken);
      assert.deepEqual([await tokensOn(b), await tokensOn(c)], [leaked, leaked]);
      await cutPower(hosts);
    }));

  it("finishes in the next run, after which the old tokens open nothing", () =>
    change(async () => {
      await stack.up();
      renewed = await tokensOn(c);
      assert.equal(renewed.server, ownToken);
      assert.equal(await on(d, `cat ${member.etc}/agent-token`), renewed.agent);
      await assertOnly(renewed, leaked);
      const { items } = await stack.get("secrets", "--all-namespaces");
      const served = items.flatMap(({ data }) => data?.["k3s-agent-token"] ?? []).map(atob);
      assert.deepEqual(served, [renewed.agent]);
      assert.match(await on(a, `ls ${member.data}/server/db/snapshots`), /before-rotation/);
      await assertSecretsKept(stack, [a], [d], Object.values(leaked));
    }));

  it("survives a power cut afterwards, and keeps the tokens when `rotate` is taken out", () =>
    change(async () => {
      await cutPower(hosts);
      await assertOnly(renewed, leaked);
      const before = await starts(...hosts);
      delete stack.config.rotate;
      await stack.up();
      assert.deepEqual(await starts(...hosts), before);
      assert.deepEqual(await existing(a, "/var/lib/bramble/changing-tokens"), []);
    }));

  it("refuses to go back to the leaked token", async () => {
    const { token } = stack.config;
    delete stack.config.token;
    assert.match(await stack.refused(), /would take a token that it has replaced/);
    stack.config.token = token;
  });

  it("restores a snapshot from before the rotation, with today's tokens", async () => {
    await Promise.all([reimage(a), lab.off(b), lab.off(c)]);
    stack.config.nodes = { a: server(a), d: agent(d) };
    stack.config.restore = { snapshot };
    await stack.up();
    await stack.connect();
    assert.equal(await stack.clusterId(), clusterId);
    await cutPower([a]);
    await assertOnly(renewed, leaked, [a]);
    await stack.assertNoDiff();
  });
});
