// The boot server builds the amd64 image, and a virtual machine with no disk boots it by PXE. The candidates are
// containers, which share this machine's kernel and so take only their seeds from the server.
import assert from "node:assert/strict";
import fs from "node:fs";
import * as lab from "../lab/client";
import { macOf } from "./support/boot-server";
import { awaitConsole, emulatedKernel, labImage, patiently } from "./support/diskless";
import { hostNames, on, useHosts, withRole } from "./support/hosts";
import { awaitSteps, listedName, unlistedName, verdictOf } from "./support/netboot";
import { Stack } from "./support/stack";
import { vmTimeouts } from "./support/vm";

describe("a diskless machine beside a boot server", function () {
  this.timeout("30m");
  const [server] = useHosts(1);
  const [, vm, ...candidates] = hostNames(4);
  const name = unlistedName(vm);
  const current = "/srv/bramble/current";
  const boots = [];
  let stack, built, earlierRequests;

  const requestsOfVm = () =>
    fs
      .readFileSync(lab.requestLog, "utf8")
      .split("\n")
      .filter((line) => line.startsWith(`${lab.address(vm)} `));

  /** A Node stays Ready for a while after its machine has died, so it must also have this boot's id. */
  async function awaitReady() {
    await patiently(
      vm,
      `${name} to be Ready`,
      async () => {
        const { status } = await stack.get("node", name);
        assert.equal(status.conditions.find(({ type }) => type === "Ready").status, "True");
        assert.ok(!boots.includes(status.nodeInfo.bootID));
        boots.push(status.nodeInfo.bootID);
      },
      10,
    );
    assert.equal(await on(vm, "cat /proc/sys/kernel/random/boot_id"), boots.at(-1));
  }

  before(async () => {
    stack = await Stack.create({
      nodes: { boot: withRole("bootserver", server) },
      netboot: {
        candidates: candidates.map(lab.address),
        machines: [vm, ...candidates].map(macOf),
        image: labImage("amd64"),
        kernelArguments: emulatedKernel,
      },
      packages: ["tree"],
      firstBoot: { authorizedKeys: [fs.readFileSync(`${lab.home}/.ssh/id_ed25519.pub`, "utf8")] },
      serverConfig: { disable: ["traefik"] },
      timeouts: vmTimeouts,
    });
    built = await stack.up();
    const generation = await on(server, `basename $(readlink ${current})`);
    const seed = `${await on(server, `cat ${current}/url`)}/${generation}/seed/`;
    await Promise.all(candidates.map((host) => lab.netboot(host, seed)));
    earlierRequests = requestsOfVm().length;
    await awaitSteps(...candidates);
    // One of the two becomes an agent, and that may be the one that the kubeconfig names.
    const { FOUNDER } = await verdictOf(candidates[0]);
    await stack.connect();
    await stack.kubectl("config", "set-cluster", stack.name, `--server=https://${FOUNDER}:6443`);
  });
  after(async () => {
    await Promise.allSettled([vm, ...candidates].map((host) => lab.off(host)));
    stack.discard();
  });

  it("has the image built once, and preview then says what memory it takes", async () => {
    assert.match(built, /building the amd64 image: installing Debian/);
    const again = await stack.preview("--expect-no-changes");
    assert.match(again, /The image takes \d+ MB/);
    assert.match(again, /need a data disk/);
    assert.doesNotMatch(again, /builds the/);
  });

  it("boots by UEFI, and restarts instead of starting a damaged image", async () => {
    await on(server, `printf damage | dd of=${current}/amd64/root.squashfs bs=1 seek=50000000 conv=notrunc`);
    await lab.diskless(vm, "uefi");
    await awaitConsole(vm, /bramble: The image (is damaged|matches)/);
    assert.doesNotMatch(lab.consoleOf(vm), /Starting it/);
    await awaitConsole(vm, /Restarting system/);
  });

  it("joins the candidates' cluster once the next run has built that image again, and downloads nothing", async () => {
    assert.match(await stack.up(), /building the amd64 image/);
    await awaitReady();
    assert.deepEqual(await stack.nodesThatAre("Ready"), [name, ...candidates.map(listedName)].sort());

    assert.equal(
      await on(vm, "test -d /sys/firmware/efi; findmnt -no FSTYPE /; lsblk -dno TYPE; command -v tree"),
      "overlay\nloop\n/usr/bin/tree",
    );
    assert.match(await on(vm, "k3s ctr images list -q"), /lab\/airgap-marker/);
    assert.deepEqual(requestsOfVm().slice(earlierRequests), []);
  });

  it("stays Ready with the boot server off", async () => {
    await lab.off(server);
    // Nothing that was cached may help.
    await on(vm, "echo 3 >/proc/sys/vm/drop_caches; tree --version; python3 -c 'import decimal'");
    const renewal = async () =>
      (await stack.get("lease", name, "--namespace=kube-node-lease")).spec.renewTime;
    for (let round = 0; round < 3; round++) {
      const last = await renewal();
      await patiently(vm, "its kubelet's next sign of life", async () => (await renewal()) !== last);
    }
    assert.ok((await stack.nodesThatAre("Ready")).includes(name));
  });

  it("comes back when both lose power, here by BIOS, and waits for the server before and after it has its kernel", async () => {
    await Promise.all([lab.off(server), lab.off(vm)]);
    await lab.diskless(vm, "bios");
    await awaitConsole(vm, /No bootable device/);
    await lab.on(server);
    await awaitConsole(vm, /bramble: Loading/);
    await lab.off(server);
    await awaitConsole(vm, /bramble: Waiting for the boot server/);
    await lab.on(server);
    await awaitReady();
  });
});
