// The host is a container with a made-up device tree, and rpi-eeprom is a stand-in.
import assert from "node:assert/strict";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { parse } from "yaml";
import { parseSpec } from "../../components/plan/parse";
import * as lab from "../lab/client";
import { on, useHosts } from "./support/hosts";
import { version } from "./support/stack";
import { installTerminal, Terminal } from "./support/terminal";

const tree = "/sys/firmware/devicetree/base";
const factory = "[all]\nBOOT_UART=0\n# mine\nPOWER_OFF_ON_HALT=1\n";

describe("bramble eeprom", function () {
  this.bail(true);
  const [host] = useHosts(1, { profile: "pios" });
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), "eeprom-"));
  const passwordFile = path.join(folder, "password");
  const login = `pi@${lab.address(host)}`;
  const command = ["node", "bin/bramble.js", "eeprom", login, "--sudo-password-file", passwordFile];
  const writes = async () => Number(await on(host, "wc -l </var/lib/eeprom/writes"));

  async function eeprom(status, ...flags) {
    const result = await lab.run(["--no-pulumi", ...command, ...flags]);
    assert.equal(result.status, status, result.stdout + result.stderr);
    return result;
  }

  /** Makes the host a Pi that has just booted with this config, and a bootloader of 2023-01-11. */
  const become = (model, chip, config) =>
    on(
      host,
      `mkdir -p ${tree}/chosen/bootloader
      printf '%s\\0' '${model}' >${tree}/model
      printf '%s\\0' raspberrypi,board brcm,${chip} >${tree}/compatible
      printf '%s\\0' 100000009ffefdef >${tree}/serial-number
      printf '\\x63\\xbe\\xf5\\x24' >${tree}/chosen/bootloader/build-timestamp
      rm -f /run/bramble-eeprom.* /boot/firmware/*
      { echo BUILD_TIMESTAMP=1673458980; cat; } | tee /var/lib/eeprom/chip >/var/lib/eeprom/booted
      : >/var/lib/eeprom/writes`,
      config,
    );

  before(async () => {
    installTerminal();
    fs.writeFileSync(passwordFile, lab.sudoPassword, { mode: 0o600 });
    await on(host, "mkdir -p /var/lib/eeprom /boot/firmware");
    // A container's /sys is a tmpfs of its own, with some of the kernel's folders mounted in it.
    await on(host, "test $(stat -f -c %T /sys) = tmpfs; mount -o remount,rw /sys");
  });
  after(() => fs.rmSync(folder, { recursive: true }));

  it("refuses other machines by name, and a Pi without the tool", async () => {
    assert.match((await eeprom(1, "--yes")).stderr, /is no Raspberry Pi/);
    await become("Raspberry Pi 3 Model B Plus Rev 1.3", "bcm2837", "");
    assert.match(
      (await eeprom(1, "--yes")).stderr,
      /3 Model B Plus Rev 1.3, which has no EEPROM[^]*is 02:77:/,
    );
    await become("Raspberry Pi 4 Model B Rev 1.4", "bcm2711", factory);
    assert.match((await eeprom(1, "--yes")).stderr, /sudo apt install rpi-eeprom/);

    const images = "/usr/lib/firmware/raspberrypi/bootloader/default";
    await on(
      host,
      `cat >/usr/bin/rpi-eeprom-config
      chmod +x /usr/bin/rpi-eeprom-config
      ln /usr/bin/rpi-eeprom-config /usr/bin/rpi-eeprom-update
      mkdir -p ${images}
      echo 'BUILD_TIMESTAMP=1779000000 MFG_VER: 1' >${images}/pieeprom-2026-05-17.bin`,
      fs.readFileSync(path.join(__dirname, "support/rpi-eeprom.sh"), "utf8"),
    );
  });

  it("shows the change, and without a terminal writes nothing", async () => {
    const { stderr } = await eeprom(1);
    assert.match(
      stderr,
      /- no BOOT_ORDER \(card, USB, start over\)\n +\+ BOOT_ORDER=0xf241 \(card, USB, network, start over\)/,
    );
    assert.match(stderr, /bootloader of 2023-01-11 is replaced with that of 2026-05-17/);
    assert.match(stderr, /add --yes/);
    assert.equal(await writes(), 0);
  });

  it("asks on a terminal, and writes only after a yes, and only what it showed", async () => {
    const terminal = new Terminal(folder);
    await lab.run(["--no-pulumi", ...terminal.command("bash")]);
    async function answer(word, meanwhile) {
      await terminal.paste(`clear; ${command.join(" ")}\n`, { bracketed: true });
      await terminal.shows(/\[y\/N\]$/);
      await meanwhile?.();
      terminal.type(word);
      return terminal.status(60);
    }
    try {
      assert.deepEqual([await answer(""), await writes()], [1, 0]);
      const edit = () => on(host, `(echo; printf '${factory}HDMI_DELAY=0\\n') >/boot/firmware/pieeprom.upd`);
      assert.deepEqual([await answer("y", edit), await writes()], [1, 0]);
      assert.match(terminal.text(), /has changed since it was shown/);
      assert.deepEqual([await answer("y"), await writes()], [0, 1]);
      assert.match(terminal.text(), /reboot it once with its card in/);
    } finally {
      terminal.close();
    }
    const waiting = await on(host, "rpi-eeprom-config /boot/firmware/pieeprom.upd");
    assert.equal(waiting, `${factory}HDMI_DELAY=0\nBOOT_ORDER=0xf241`);
  });

  it("writes nothing a second time, and prints an entry for netboot.machines", async () => {
    const { stdout, stderr } = await eeprom(0);
    assert.match(stderr, /already has BOOT_ORDER=0xf241[^]*reboot it once/);
    assert.equal(await writes(), 1);
    assert.match(stdout, /serial 9ffefdef$/m);
    const nodes = { boot: { host: "192.0.2.2", role: "bootserver" } };
    const { spec } = parseSpec({ version, nodes, netboot: { candidates: ["a"], machines: parse(stdout) } });
    assert.deepEqual(spec.netboot.machines, [await on(host, "cat /sys/class/net/eth0/address")]);
  });

  it("writes a Pi 5 again after a failure, and not after a success", async () => {
    await become("Raspberry Pi 5 Model B Rev 1.0", "bcm2712", "[all]\nBOOT_ORDER=0xf461\nPCIE_PROBE=1\n");
    await on(host, "touch /var/lib/eeprom/broken");
    assert.match(
      (await eeprom(1, "--yes")).stderr,
      /UPDATE FAILED\s+Keep the Pi on, and run the command again/,
    );
    await on(host, "rm /var/lib/eeprom/broken");
    assert.match((await eeprom(0, "--yes")).stderr, /An earlier write did not finish/);
    assert.equal(
      await on(host, "tail -n +2 /var/lib/eeprom/chip"),
      "[all]\nBOOT_ORDER=0xf2461\nPCIE_PROBE=1",
    );

    const [machine] = JSON.parse((await eeprom(0, "--yes", "--json")).stdout).machines;
    assert.deepEqual([machine.changed, machine.bootOrder, await writes()], [false, "0xf2461", 2]);
  });
});
