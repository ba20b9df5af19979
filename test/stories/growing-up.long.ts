import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import * as lab from "../lab/client";
import { member } from "./support/family";
import { existing, on, starts, useHosts } from "./support/hosts";
import { deployGuardedPod, runningPod } from "./support/pods";
import { downloadRelease } from "./support/release";
import { agent, server, Stack, version } from "./support/stack";
import { whileWriting } from "./support/writer";

const older = member.olderVersion;

describe(`a ${member.name} cluster that is upgraded, grown and shrunk`, function () {
  this.bail(true);
  const hosts = useHosts(3);
  const [a, b, c] = hosts;
  const volume = `${member.data}/storage/pvc-1`;
  let stack;

  const writing = (action) => whileWriting(stack, hosts.map(lab.address), action);
  const ofNodes = async (pick) => (await stack.get("nodes")).items.map(pick);
  const versions = () => ofNodes((node) => node.status.nodeInfo.kubeletVersion);
  const assertAllSchedulable = async () =>
    assert.deepEqual(await ofNodes((node) => !node.spec.unschedulable), [true, true, true]);

  async function download(release) {
    const artifacts = await downloadRelease(release, path.join(stack.folder, "airgap"));
    Object.assign(stack.config, { version: release, artifacts });
    return path.join(artifacts, member.files[0]);
  }

  before(async () => {
    const nodes = {
      a: server(a),
      b: agent(b, { labels: { old: "1" }, taints: ["slow=yes:PreferNoSchedule"] }),
      c: agent(c),
    };
    stack = await Stack.create({ nodes, bootstrapHttp: false });
  });
  after(() => stack.discard());

  it("installs nothing from a file with a bad checksum", async () => {
    fs.appendFileSync(await download(older), "damage");
    assert.match(
      await stack.upFails(),
      /On \w \(.*\):[^]*The checksum of \S+ is \w+, but sha256sum-amd64.txt has/,
    );
    for (const host of hosts) assert.deepEqual(await existing(host, `/usr/local/bin/${member.name}`), []);
  });

  it("builds once the file is mended", async () => {
    await download(older);
    await stack.up();
    await stack.connect();
    assert.deepEqual(await versions(), [older, older, older]);
  });

  it("stops an upgrade at an agent that does not come back, and takes that one back", () =>
    writing(async () => {
      await download(version);
      stack.config.nodes.b.config = { "a-flag-from-the-future": true };
      const untouched = await starts(c);
      const output = await stack.upFails();
      assert.match(output, /etcd 3\.5\.26/);
      assert.match(
        output,
        /On b \(.*\):[^]*(k3s|rke2) keeps exiting[^]*back on its earlier version and config/,
      );
      assert.deepEqual(await versions(), [version, older, older]);
      assert.deepEqual(await starts(c), untouched);
      await assertAllSchedulable();
      await on(a, `ls ${member.data}/server/db/snapshots/before-upgrade-*`);
    }));

  it("finishes the upgrade, draining each agent, and changes labels and taints in place", () =>
    writing(async () => {
      const pod = await deployGuardedPod(stack, "c");
      await stack.kubectl("delete", "pdb", "guarded");
      stack.config.nodes.b = agent(b, { labels: { new: "2" } });
      stack.config.nodes.a.taints = ["brain=yes:PreferNoSchedule"];
      const untouched = await starts(a);
      await stack.up();
      assert.deepEqual(await versions(), [version, version, version]);
      assert.notEqual(await runningPod(stack), pod);
      await assertAllSchedulable();
      assert.deepEqual(await starts(a), untouched);
      assert.deepEqual(await ofNodes((node) => node.spec.taints?.[0].key), ["brain", undefined, undefined]);
      const { labels } = (await stack.get("node", "b")).metadata;
      assert.deepEqual([labels.old, labels.new], [undefined, "2"]);
    }));

  it("grows to three servers by changing the agents' role, and their volumes stay", () =>
    writing(async () => {
      await on(b, `mkdir -p ${volume}`);
      Object.assign(stack.config.nodes, { b: server(b), c: server(c) });
      await stack.up();
      assert.deepEqual(await stack.nodesThatAre("EtcdIsVoter"), ["a", "b", "c"]);
      assert.deepEqual(await existing(b, volume, `/etc/systemd/system/${member.units.agent}.service`), [
        volume,
      ]);
    }));

  it("rolls a drained reboot through the nodes", () =>
    writing(async () => {
      const boots = () => ofNodes((node) => node.status.nodeInfo.bootID);
      const before = await boots();
      stack.config.reboot = "new kernel";
      await stack.up();
      assert.equal(new Set([...before, ...(await boots())]).size, 6);
      await assertAllSchedulable();
    }));

  it("goes back to one server, but not past a disruption budget", () =>
    writing(async () => {
      await deployGuardedPod(stack, "c");
      stack.config.nodes.b = agent(b);
      delete stack.config.nodes.c;
      stack.config.timeouts.drainSeconds = 12;
      assert.match(await stack.upFails(), /c \(.*\) could not be drained[^]*disruption budget/);
      await assertAllSchedulable();

      await stack.kubectl("delete", "pdb", "guarded");
      await stack.up();
      assert.deepEqual(await stack.nodesThatAre("Ready"), ["a", "b"]);
      assert.deepEqual(await stack.nodesThatAre("EtcdIsVoter"), ["a"]);
      assert.deepEqual(await existing(b, volume, `${member.data}/server/tls`), [volume]);
      const token = await on(a, `cat ${member.etc}/server-token`);
      await on(b, `! grep -rqsFf - /etc /var/lib/bramble ${member.data}/{server,agent/etc}`, token);
      await stack.assertNoDiff();
    }));
});
