// The survey, the claim and the disk's two steps, on one host whose /dev/sda is put into each state.
import assert from "node:assert/strict";
import { nodeSettings, renderBundle } from "../../components/bundle/bundle";
import { formatSettings, splitSetting } from "../../components/bundle/settings";
import { library, script, shippedFiles } from "../../components/scripts";
import * as lab from "../lab/client";
import { existing, on, useHosts } from "../stories/support/hosts";
import { materials, specOf } from "../unit/support/world";

const data = "/var/lib/rancher/k3s";
const sda = { path: "/dev/sda" };
const etcd = "mkdir -p server/db/etcd/member/wal server/tls; echo ca >server/tls/server-ca.crt";
const markOf = (owner) => `mkdir .bramble; printf '%s\\n' OWNER=${owner} NODE_NAME=one >.bramble/mark`;

describe("a host with a data disk", () => {
  const [host] = useHosts(1);
  const specWith = (dataDisk) =>
    specOf({ nodes: { one: { host: lab.address(host), role: "server", ...(dataDisk && { dataDisk }) } } });

  const withLibrary = (text) =>
    lab.ssh(host, "SSH_ADDRESS= bash -s", { root: true, input: `${library("k3s")}\n${text}` });

  const visit = (name, settings, input = "") =>
    withLibrary(
      `${script(`remote/${name}.sh`)}\nserve\n${formatSettings({ OWNER: materials.owner.id, NODE_NAME: "one", ...settings })}\n${input}`,
    );

  /** The facts, with each one's values joined. */
  async function survey(dataDisk) {
    const spec = specWith(dataDisk);
    const { stdout } = await visit("survey", nodeSettings(spec, spec.nodes[0]));
    const facts = { output: stdout };
    for (const [, fact] of stdout.matchAll(/^::fact (.*)$/gm)) {
      const [key, value] = splitSetting(fact);
      facts[key] = facts[key] ? `${facts[key]}\n${value}` : value;
    }
    return facts;
  }

  function receive(dataDisk, WIPE = false) {
    const spec = specWith(dataDisk);
    const { plain, secret } = renderBundle(spec, spec.nodes[0], materials);
    const files = Object.entries({ ...shippedFiles("k3s"), ...plain, ...secret });
    const input = files.map(([path, text]) => `${path}\n${Buffer.from(text).toString("base64")}\n`).join("");
    return visit("receive", { WIPE, REPLACES: "", STACK: "test" }, `${input}end\n`);
  }

  const steps = (bundle) => `load_bundle ${bundle}; export BRAMBLE_LIB=$BUNDLE/lib.sh
    for step in "$BUNDLE"/steps/k3s-2[67]-*-disk.sh; do bash "$step" </dev/null 2>&1; done`;
  const stage = () => withLibrary(steps("$STAGED"));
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
    assert.match((await survey(sda)).dataDiskFaults, /is blank.*format: true/);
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
      assert.match((await survey(disk)).output, fault);
      ok(await receive(disk));
      assert.match((await stage()).stdout, fault);
      assert.equal(await checksum(), before);
    });
  }

  it("does not call a host blank whose disk is missing", async () => {
    const facts = await survey({ label: "elsewhere" });
    assert.match(facts.output, /has no disk LABEL=elsewhere/);
    assert.notEqual(facts.data, "none");
  });

  it("sees its own node on a disk that lost power, and writes nothing to it", async () => {
    await ext4(`${etcd}; ${markOf(materials.owner.id)}`);
    await on(host, "debugfs -w -R 'feature needs_recovery' /dev/sda");
    const before = await checksum();
    const { owner, name, inUse, data, authority } = await survey({ label: "my disk" });
    assert.deepEqual([owner, name, inUse, data], [materials.owner.id, "one", "true", "etcd"]);
    assert.equal(authority, await on(host, "echo ca | sha256sum | cut -c1-64"));
    assert.equal(await checksum(), before);
  });

  it("sees into a disk that is mounted elsewhere", async () => {
    await ext4(etcd);
    await on(host, "mount /dev/sda /mnt");
    const facts = await survey(sda);
    await on(host, "umount /mnt");
    assert.deepEqual([facts.owner, facts.inUse, facts.data], ["", "true", "etcd"]);
  });

  it("erases another cluster's disk only with wipe, and keeps the rest of it", async () => {
    await ext4(`${etcd}; ${markOf("another")}; touch photo`);
    assert.equal((await survey(sda)).owner, "another");
    assert.match((await receive(sda)).stdout, /data disk holds another cluster/);
    assert.deepEqual(await existing(host, "/var/lib/bramble"), []);
    ok(await receive(sda, true));
    assert.equal(await inDisk("ls -A | xargs"), "lost+found photo");
  });

  it("refuses a disk whose own files an uninstall would delete", async () => {
    await ext4("mkdir data; touch data/thesis");
    assert.match((await survey(sda)).dataDiskFaults, /has files in data,/);
  });

  it("leaves the data on the card if the move fails, and finishes it later", async () => {
    await ext4("touch photo");
    ok(await receive(sda));
    await on(host, `mkdir -p ${data}/agent/busy; cd ${data}; ${etcd}; mount -t tmpfs tmpfs agent/busy`);
    assert.match((await activate()).stdout, /is mounted inside[^]*Nothing was lost/);
    assert.equal(await on(host, `cat ${data}/server/tls/server-ca.crt`), "ca");
    assert.doesNotMatch(await on(host, "ls /etc/systemd/system/k3s.service.d"), /disk/);

    await on(host, `umount ${data}/agent/busy`);
    ok(await activate());
    assert.equal(await on(host, `ls ${data} | xargs`), "agent lost+found photo server");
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
      assert.match(facts.dataDiskFaults ?? "", fault);
      assert.match(facts.drift, /not mounted/);
    }
    ok(await uninstall());
    assert.equal(await inDisk("ls -A | xargs"), "lost+found photo");
  });

  it("finds an overlay beneath a data folder that does not exist yet", async () => {
    await on(
      host,
      `mkdir -p /var/lib/rancher /run/o/{l,u,w}
       mount -t overlay overlay -o lowerdir=/run/o/l,upperdir=/run/o/u,workdir=/run/o/w /var/lib/rancher`,
    );
    const { imageFilesystem } = await survey();
    await on(host, "umount /var/lib/rancher");
    assert.equal(imageFilesystem, "overlay");
  });
});
