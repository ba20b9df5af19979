// A boot server builds the arm64 image, under emulation if it is a PC, and an emulated machine boots it. QEMU runs none
// of a Pi's firmware, so the story fetches the files for it. The offline tools have no Kubernetes for arm64, so it ends
// with the election.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import * as lab from "../lab/client";
import { assertPisBoot, macOf, pi3Mac } from "./support/boot-server";
import { emulatedKernel, foreignReleases, labImage, patiently } from "./support/diskless";
import { on, useHosts, withRole } from "./support/hosts";
import { verdictOf } from "./support/netboot";
import { Stack } from "./support/stack";
import { vmTimeouts } from "./support/vm";

describe("the arm64 image", function () {
  this.bail(true);
  this.timeout("60m");
  const [server, pi] = useHosts(2);
  const files = ["config.txt", "cmdline.txt", "kernel8.img", "initramfs8"];
  let stack;

  before(async () => {
    stack = await Stack.create({
      nodes: { boot: withRole("bootserver", server) },
      netboot: {
        candidates: [lab.address(pi)],
        machines: [macOf(pi), pi3Mac],
        image: labImage("arm64"),
        kernelArguments: emulatedKernel,
      },
      releaseUrl: foreignReleases("arm64"),
      firstBoot: { authorizedKeys: [fs.readFileSync(`${lab.home}/.ssh/id_ed25519.pub`, "utf8")] },
      timeouts: vmTimeouts,
    });
  });
  after(() => stack.discard());

  it("is built, and leaves no emulation behind", async () => {
    await stack.up();
    assert.equal(
      await on(
        server,
        "grep -c binfmt_misc /proc/mounts || true; ls /srv/bramble/building 2>/dev/null || true",
      ),
      "0",
    );
  });

  it("has every file that a Pi 3B+, 4 and 5 ask for", () => assertPisBoot(pi, server));

  it("has a kernel and an initramfs that are small enough for a Pi's TFTP", async () => {
    for (const file of files)
      await on(pi, `curl -fsS --tftp-blksize 1400 -o /tmp/${file} tftp://${lab.address(server)}/${file}`);
    const { status, stderr } = await lab.run([
      "scp",
      ...files.map((file) => `${lab.address(pi)}:/tmp/${file}`),
      stack.folder,
    ]);
    assert.equal(status, 0, stderr);
    for (const file of files) assert.ok(fs.statSync(path.join(stack.folder, file)).size < 30e6, file);
  });

  it("boots on an emulated machine, which elects itself", async () => {
    await lab.diskless(pi, stack.folder);
    // Each login takes seconds from the emulated processor.
    await patiently(pi, "the election", async () => assert.equal((await verdictOf(pi)).ACTION, "found"), 60);
    assert.equal(await on(pi, "uname -m; findmnt -no FSTYPE /"), "aarch64\noverlay");
  });
});
