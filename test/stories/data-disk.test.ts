import assert from "node:assert/strict";
import * as lab from "../lab/client";
import { member } from "./support/family";
import { existing, install, on, reimage, useHosts } from "./support/hosts";
import { server, Stack } from "./support/stack";

const { data } = member;
const volume = "storage/pvc-1_default_notes/note";

describe(`a ${member.name} server with a data disk`, function () {
  this.bail(true);
  const [host] = useHosts(1);
  const dataDisk = { label: "ssd", filesystem: "btrfs", options: "noatime,subvol=@k3s", kubelet: true };
  const inDisk = (script) => on(host, `mount /dev/sda /mnt; (cd /mnt; ${script}); umount /mnt`);
  let stack, clusterId;

  async function powerCycle() {
    await lab.off(host);
    await lab.on(host);
  }

  async function assertSameCluster() {
    assert.deepEqual(await stack.nodesThatAre("Ready"), ["one"]);
    assert.equal(await stack.clusterId(), clusterId);
    assert.equal((await stack.get("configmap", "kept")).data.note, "still here");
    assert.equal(await on(host, `cat ${data}/${volume}`), "mine");
    assert.equal(await on(host, `findmnt -no FSROOT ${data}`), "/@k3s");
    assert.equal(await on(host, "findmnt -no FSROOT /var/lib/kubelet"), "/@k3s/.bramble/kubelet");
  }

  before(async () => {
    // One that an earlier story left is replaced only at a boot.
    await lab.disk(host, member.diskSize);
    await powerCycle();
    await install(host, "btrfs-progs");
    await on(host, "mkfs.btrfs -q -L ssd /dev/sda");
    await inDisk("touch photo");

    stack = await Stack.create({ nodes: { one: server(host) }, bootstrapHttp: false });
    await stack.up();
    await stack.connect();
    clusterId = await stack.clusterId();
    await stack.kubectl("create", "configmap", "kept", "--from-literal=note=still here");
    await on(host, `install -D /dev/stdin ${data}/${volume}`, "mine");
  });
  after(() => stack.discard());

  it("moves a running node's data to a new subvolume", async () => {
    stack.config.nodes.one.dataDisk = dataDisk;
    assert.match(await stack.up(), /will stop while its data moves/);
    await assertSameCluster();
    await stack.assertNoDiff();
  });

  it("boots without the disk, starts no server and leaves the card clean", async () => {
    await lab.disk(host, "out");
    await powerCycle();
    await lab.eventually("the steps to stop", () => on(host, "systemctl is-failed k3s-bootstrap"));
    assert.notEqual(
      (await lab.ssh(host, `systemctl start ${member.units.server}`, { root: true })).status,
      0,
    );
    assert.match(await stack.refused(), /LABEL=ssd .* is missing/);
    assert.equal(
      await on(host, "find /var/lib/rancher /var/lib/kubelet | xargs"),
      `/var/lib/rancher ${data} /var/lib/kubelet`,
    );
  });

  it("comes back with its data on a re-imaged card", async () => {
    await lab.disk(host, "in");
    await reimage(host);
    stack.config.packages = ["btrfs-progs"];
    assert.doesNotMatch(await stack.up(), /evicting|founding the cluster/);
    await assertSameCluster();
  });

  it("keeps volumes, a last snapshot and other files through a destroy", async () => {
    await stack.destroy();
    const units = `/etc/systemd/system/{var-*.mount,${member.units.server}.service.d}`;
    assert.doesNotMatch(await on(host, "findmnt -o SOURCE"), /sda/);
    assert.deepEqual(await existing(host, "/var/lib/{rancher,kubelet,bramble}", units), []);
    const files = await inDisk("find . -type f | sed -E 's/-[0-9]{8}T.*//' | LC_ALL=C sort");
    const saved = ["snapshots-agent-token", "snapshots-token", "snapshots/before-destroy"];
    assert.deepEqual(files.split("\n"), [
      ...saved.map((name) => `./@k3s/server/db/${name}`),
      `./@k3s/${volume}`,
      "./photo",
    ]);
  });
});
