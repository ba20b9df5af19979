// The survey, the claim and the disk's steps, on one host whose /dev/sda is put into each state.
import assert from "node:assert/strict";
import { textOf } from "../../components/base/findings";
import { library, script, shippedFiles } from "../../components/base/scripts";
import { diskFaults } from "../../components/features/data-disk/faults";
import { parseReport } from "../../components/model/report";
import { formatSettings } from "../../components/model/settings";
import { encodeFiles } from "../../components/operator/stage";
import { nodeSettings, renderBundle } from "../../components/render/bundle";
import * as lab from "../lab/client";
import { existing, on, useHosts } from "../stories/support/hosts";
import { factsIn } from "../unit/support/facts";
import { materials, specOf } from "../unit/support/world";

const data = "/var/lib/rancher/k3s";
const gate = "/etc/systemd/system/k3s.service.d/bramble-data-disk.conf";
const older = { version: "v1.34.3-rc1+k3s1" };
const sda = { path: "/dev/sda" };
const etcd = "mkdir -p server/db/etcd/member/wal server/tls; echo ca >server/tls/server-ca.crt";
const markOf = (owner) => `mkdir .bramble; printf '%s\\n' OWNER=${owner} NODE_NAME=one >.bramble/mark`;

describe("a host with a data disk", () => {
  const [host] = useHosts(1);
  const specWith = (dataDisk, config) =>
    specOf({
      nodes: { one: { host: lab.address(host), role: "server", ...(dataDisk && { dataDisk }) } },
      ...config,
    });

  const withLibrary = (text) =>
    lab.ssh(host, "SSH_ADDRESS= bash -s", { root: true, input: `${library(["k3s", "family"])}\n${text}` });

  const visit = (name, settings, input = "") =>
    withLibrary(
      `${script(`remote/${name}.sh`)}\nserve\n${formatSettings({ OWNER: materials.owner.id, NODE_NAME: "one", ...settings })}\n${input}`,
    );

  /** The host's report, and in `faults` what the plan says against its data disk. */
  async function survey(dataDisk, config = {}) {
    const spec = specWith(dataDisk, config);
    const outcome = await visit("survey", {}, formatSettings(nodeSettings(spec, spec.nodes[0])));
    ok(outcome);
    const report = parseReport(factsIn(outcome.stdout));
    const faults = diskFaults({ ...spec.nodes[0], report }, spec);
    return { ...report, faults: faults.map(textOf).join("\n") };
  }

  function receive(dataDisk, settings = {}, config = {}) {
    const spec = specWith(dataDisk, config);
    const { plain, secret } = renderBundle(spec, spec.nodes[0], materials);
    const input = encodeFiles({ ...shippedFiles(["k3s", "family"]), ...plain, ...secret });
    return visit(
      "receive",
      { WIPE: false, ADOPT: "", REPLACES: "", ENROLLED: "", STACK: "test", ...settings },
      input,
    );
  }

  const steps = (
    bundle,
    mode = "all",
  ) => `load_bundle ${bundle}; export BRAMBLE_LIB=$BUNDLE/lib.sh RUN_MODE=${mode}
    for step in "$BUNDLE"/steps/k3s-${mode === "all" ? "2[67]" : "26"}-*.sh; do setsid --wait bash "$step" </dev/null 2>&1; done`;
  const stage = () => withLibrary(steps("$STAGED", "prepare"));
  const activate = () => withLibrary(`promote_staged; ${steps("$ACTIVE")}`);
  const uninstall = () => withLibrary("[[ ! -e $ACTIVE ]] || load_bundle $ACTIVE; remove_node 2>&1");
  const ok = ({ status, stdout, stderr }) => assert.equal(status, 0, stdout + stderr);

  const inDisk = (text) => on(host, `mount /dev/sda /mnt; (cd /mnt; ${text}); umount /mnt`);
  const ext4 = (text) => on(host, "mkfs.ext4 -q -L 'my disk' /dev/sda").then(() => inDisk(text));
  const checksum = () => on(host, "cksum </dev/sda");

  before(async () => {
    // One that an earlier test left is replaced only at a boot.
    await lab.disk(host, "128M");
    await lab.off(host);
    await lab.on(host);
  });
  afterEach(async () => {
    ok(await uninstall());
    await on(host, "rm -rf /var/lib/rancher; wipefs -qa /dev/sda");
  });

  it("formats a blank disk only when asked", async () => {
    assert.match((await survey(sda)).faults, /is blank.\n.*format: true/);
    ok(await receive(sda));
    assert.notEqual((await stage()).status, 0);
    assert.equal(await on(host, "wipefs /dev/sda"), "");

    ok(await receive({ ...sda, format: true }));
    ok(await stage());
    assert.equal(await on(host, "blkid -p -s TYPE -o value /dev/sda"), "ext4");
    assert.deepEqual(await existing(host, data), []);
  });

  for (const [what, make, fault] of [
    ["a partition table", "echo 'label: gpt' | sfdisk -q /dev/sda", /holds .*gpt/],
    ["swap", "mkswap -q /dev/sda", /holds swap/],
    ["another filesystem", "mkfs.ext4 -q /dev/sda", /holds ext4, not btrfs/],
  ]) {
    it(`never formats ${what}`, async () => {
      await on(host, make);
      const before = await checksum();
      const disk = { ...sda, format: true, filesystem: "btrfs" };
      assert.match((await survey(disk)).faults, fault);
      ok(await receive(disk));
      assert.match((await stage()).stdout, fault);
      assert.equal(await checksum(), before);
    });
  }

  it("does not call a host blank whose disk is missing", async () => {
    const facts = await survey({ label: "elsewhere" });
    assert.match(facts.faults, /has no disk LABEL=elsewhere/);
    assert.notEqual(facts.data, "none");
  });

  it("sees its own node on a disk that lost power, and writes nothing to it", async () => {
    await ext4(`${etcd}; ${markOf(materials.owner.id)}`);
    await on(host, "debugfs -w -R 'feature needs_recovery' /dev/sda");
    const before = await checksum();
    const { owner, name, inUse, data, clusterId } = await survey({ label: "my disk" });
    assert.deepEqual([owner, name, inUse, data], [materials.owner.id, "one", true, "etcd"]);
    assert.equal(clusterId, await on(host, "echo ca | sha256sum | cut -c1-64"));
    assert.equal(await checksum(), before);
  });

  it("sees into a disk that is mounted elsewhere", async () => {
    await ext4(etcd);
    await on(host, "mount /dev/sda /mnt");
    const facts = await survey(sda);
    await on(host, "umount /mnt");
    assert.deepEqual([facts.owner, facts.inUse, facts.data], ["", true, "etcd"]);
  });

  it("erases another cluster's disk only with wipe, and keeps the rest of it", async () => {
    await ext4(`${etcd}; ${markOf("another")}; touch photo`);
    assert.equal((await survey(sda)).owner, "another");
    assert.match((await receive(sda)).stdout, /data disk holds another cluster/);
    assert.deepEqual(await existing(host, "/var/lib/bramble"), []);
    ok(await receive(sda, { WIPE: true }));
    assert.equal(await inDisk("ls -A | xargs"), "lost+found photo");
  });

  it("refuses a disk whose own files an uninstall would delete", async () => {
    await ext4("mkdir data; touch data/thesis");
    assert.match((await survey(sda)).faults, /has files in data,/);
  });

  it("leaves the data on the card if the move is cut short, and finishes it later", async () => {
    await ext4("touch photo; mkdir -p storage/pvc-0");
    ok(await receive(sda));
    await on(host, `mkdir -p ${data}/storage/pvc-1; cd ${data}; ${etcd}; touch storage/pvc-1/{kept,deleted}`);
    // As the runner's time limit does, this ends the step's process group.
    const cutShort = '#!/bin/bash\n/usr/bin/cp "$@"\n[[ $1 != -aT ]] || kill -TERM 0\n';
    await on(host, "install /dev/stdin /usr/local/sbin/cp", cutShort);
    const { stdout } = await activate();
    await on(host, "rm /usr/local/sbin/cp");
    assert.match(stdout, /Nothing was lost.\nRaise timeouts.stepSeconds/);
    assert.equal(await on(host, `cat ${data}/server/tls/server-ca.crt`), "ca");
    assert.deepEqual(await existing(host, gate), []);

    await on(host, `rm ${data}/storage/pvc-1/deleted`);
    ok(await activate());
    assert.equal(await on(host, `ls ${data} | xargs`), "lost+found photo server storage");
    assert.equal(await on(host, `cd ${data}/storage; echo pvc-* */*`), "pvc-0 pvc-1 pvc-1/kept");
    const beneath = `unshare -m sh -c 'umount ${data}; find /var/lib/rancher | xargs'`;
    assert.equal(await on(host, beneath), `/var/lib/rancher ${data}`);

    // Neither a stopped mount nor an edit makes it look blank.
    await on(host, `umount ${data}`);
    for (const [disk, fault] of [
      [undefined, /dataDisk is not set/],
      [{ label: "other" }, /names another place/],
      [{ label: "my disk" }, /^$/],
    ]) {
      const facts = await survey(disk);
      assert.equal(facts.data, "etcd");
      assert.match(facts.faults, fault);
      assert.match(facts.drift.join(), /not mounted/);
    }
    ok(await uninstall());
    assert.equal(await inDisk("ls -A | xargs"), "lost+found photo storage");
  });

  it("drops the drop-in of a move that lost power, once dataDisk is gone", async () => {
    await on(host, `install -D /dev/null ${gate}`);
    ok(await receive());
    ok(await activate());
    assert.deepEqual(await existing(host, gate), []);
  });

  it("reports a mount inside the data folder", async () => {
    await ext4("true");
    await on(host, `mkdir -p ${data}/busy; mount -t tmpfs tmpfs ${data}/busy`);
    const { faults } = await survey(sda);
    await on(host, `umount ${data}/busy`);
    assert.match(faults, /busy is mounted inside/);
  });

  it("tries the options at staging, before a move and after it", async () => {
    await ext4("true");
    for (const time of ["before", "after"]) {
      ok(await receive({ ...sda, options: "noatme" }));
      assert.match((await stage()).stdout, /cannot be mounted with noatme/, time);
      ok(await receive({ ...sda, options: "noatime" }));
      ok(await stage());
      ok(await activate());
    }
  });

  it("keeps the disk through a rollback to an older bundle that has none", async () => {
    await ext4("true");
    ok(await receive(undefined, {}, older));
    ok(await activate());
    await on(host, `touch /var/lib/bramble/applied; mkdir -p ${data}; cd ${data}; ${etcd}`);
    ok(await receive(sda));
    ok(await activate());
    await on(host, `umount ${data}`);
    ok(await withLibrary(`point $ACTIVE "$(realpath $PREVIOUS)"; ${steps("$ACTIVE")}`));
    assert.equal(await on(host, `cat ${data}/.bramble/version`), `VERSION=${older.version}`);
    const dropIn = await on(host, `cat ${gate.replace("data", "pinned")}`);
    assert.equal(dropIn, `[Unit]\nRequiresMountsFor=${data}\nAssertPathIsMountPoint=${data}`);
  });

  it("refuses a version that is older than the disk's data", async () => {
    await ext4(`${etcd}; ${markOf(materials.owner.id)}; echo VERSION=v1.34.3+k3s1 >.bramble/version`);
    assert.equal((await survey(sda)).faults, "");
    ok(await receive(sda, {}, older));
    assert.match((await activate()).stdout, /last used by v1.34.3\+k3s1, and .* is older/);
    assert.deepEqual(await existing(host, "/var/lib/bramble/data-disk"), []);
  });

  it("marks the disk of an adopted node anew", async () => {
    await ext4(`${etcd}; ${markOf("lost")}`);
    ok(await receive(sda, { ADOPT: (await survey(sda)).clusterId }));
    ok(await activate());
    assert.match(await on(host, `cat ${data}/.bramble/mark`), /^OWNER=owner-id$/m);
  });

  it("finds the user's files in a data-dir and a root-dir, but not what an uninstall kept", async () => {
    const config = { serverConfig: { "data-dir": "/srv/a", "kubelet-arg": "root-dir=/srv/b" } };
    const put = (files) => on(host, `for file in ${files}; do install -D /dev/null $file; done`);
    await put(
      "/srv/a/{photo,storage/pvc-1/a,server/db/snapshots/a,server/db/snapshots-token-1} /srv/b/lost+found/a",
    );
    const kept = await survey(undefined, config);
    await put("/srv/a/data/thesis /srv/b/photo");
    const taken = await survey(undefined, config);
    await on(host, "rm -r /srv/a /srv/b");
    assert.deepEqual(
      [kept.facts.occupiedFolders, taken.facts.occupiedFolders],
      [[], ["/srv/a/data", "/srv/b"]],
    );
  });

  it("finds an overlay beneath a data folder that does not exist yet", async () => {
    await on(
      host,
      `mkdir -p /var/lib/rancher /run/o/{l,u,w}
       mount -t overlay overlay -o lowerdir=/run/o/l,upperdir=/run/o/u,workdir=/run/o/w /var/lib/rancher`,
    );
    const { facts } = await survey();
    await on(host, "umount /var/lib/rancher");
    assert.deepEqual(facts.imageFilesystem, ["overlay"]);
  });
});
