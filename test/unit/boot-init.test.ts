// The initramfs's script, with a folder for the machine and mocks for its programs.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import fs from "node:fs";
import { script } from "../../components/base/scripts";
import { useFolders } from "./support/files";

const hash = createHash("sha256").update("root\n").digest("hex");
const usual = `panic=10 bramble.root=http://192.0.2.2/root.squashfs bramble.sha256=${hash} ds=nocloud;s=x`;

/** `answers` has a line for each request: what wget says of a failure, or "ok" and the root's content. */
const mocks = `
  busybox() { :; }; mount() { :; }; ip() { :; }; modprobe() { :; }; xargs() { :; }; sleep() { :; }; date() { echo 0; }
  udhcpc() { echo "lease on $2" >&4; }
  reboot() { echo restarted; exit; }
  switch_root() { echo started; }
  wget() {
    read -r first rest <&3 || { echo "asked too often"; exit; }
    [ "$first" = ok ] || { echo "$first $rest" >&2; return 1; }
    echo "$rest" >"$6"
  }
  exec 3<answers 4>&1`;

describe("a diskless node's first process", () => {
  const folderOf = useFolders();

  function boot(answers, commandLine = usual, model = "Raspberry Pi 3 Model B Plus") {
    const folder = folderOf({
      "proc/device-tree/model": model,
      "proc/uptime": "999.5 1.0",
      answers: answers.map((line) => `${line}\n`).join(""),
      "proc/cmdline": `${commandLine}\n`,
      "run/.keep": "",
      "dev/kmsg": "",
      ...Object.fromEntries(
        ["0", "1"].flatMap((card) => [
          [`sys/class/net/eth${card}/device`, ""],
          [`sys/class/net/eth${card}/address`, `02:00:00:00:00:a${card}\n`],
        ]),
      ),
    });
    const init = script("bootserver/image/init.sh")
      .replace(/^export PATH.*/m, "")
      .replaceAll(">/dev/kmsg", ">>/dev/kmsg")
      .replace(/(?<=[ =<>"])\/(?=proc|run|sys|dev\/kmsg)/g, "./")
      .replace(/\/bin\/(?=busybox)|exec (?=switch_root)/g, "");
    const { stdout } = spawnSync("sh", ["-c", `${mocks}\n${init}`], { cwd: folder, encoding: "utf8" });
    const read = (name) => fs.readFileSync(`${folder}/${name}`, "utf8");
    return { did: stdout.trim().split("\n"), said: read("dev/kmsg"), read };
  }

  it("waits for the boot server however long that takes, and says so once", () => {
    const { did, said } = boot([...Array(30).fill("wget: Connection refused"), "ok root"]);
    assert.equal(did.at(-1), "started");
    assert.equal(said.match(/Waiting for the boot server.*Connection refused/g).length, 1);
  });

  it("leaves a long wait to the bootloader on a Pi 4 or 5, which finds a boot server that has moved", () => {
    const { did } = boot(Array(30).fill("wget: Connection refused"), usual, "Raspberry Pi 5 Model B");
    assert.deepEqual(did, ["lease on eth0", "lease on eth1", "restarted"]);
  });

  it("keeps to the interface that the boot loader used", () => {
    const { did, read } = boot(["wget: timed out", "ok root"], `${usual} BOOTIF=01-02-00-00-00-00-A1`);
    assert.deepEqual(did, ["lease on eth1", "lease on eth1", "started"]);
    assert.match(read("run/systemd/network/10-boot.network.d/interface.conf"), /=02:00:00:00:00:a1$/m);
  });

  for (const [what, answer, message, commandLine] of [
    ["a damaged image", "ok r00t", /The image is damaged/],
    ["an image that is gone", "wget: server returned error: HTTP/1.1 404 Not Found", /no longer has/],
    ["a refusal", "wget: server returned error: HTTP/1.1 403 Forbidden", /does not give this machine/],
    ["too little memory", "wget: write error: No space left on device", /does not fit/],
    [
      "no hash to check",
      "ok root",
      /lacks bramble.root or bramble.sha256/,
      "bramble.root=http://192.0.2.2/r",
    ],
  ]) {
    it(`starts nothing, and boots afresh, after ${what}`, () => {
      const { did, said } = boot([answer], commandLine);
      assert.equal(did.at(-1), "restarted");
      assert.match(said, message);
    });
  }
});
