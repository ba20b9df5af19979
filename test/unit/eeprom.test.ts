import assert from "node:assert/strict";
import { withNetwork } from "../../components/cli/eeprom/boot-order";
import { changeFor } from "../../components/cli/eeprom/change";

const piWith = (config, facts = {}) => ({
  model: "Raspberry Pi 4 Model B Rev 1.4",
  compatible: "raspberrypi,4-model-b brcm,bcm2711",
  serial: "100000009ffefdef",
  mac: "dc:a6:32:01:02:03",
  held: "running",
  config: config.split("|"),
  state: "",
  unfinished: false,
  built: 1673458980,
  imageBuilt: 1779000000,
  boardNeeds: 0,
  imageSuits: 1,
  ...facts,
});
const written = (...args) =>
  changeFor(piWith(...args), false)
    .config?.trimEnd()
    .replaceAll("\n", "|");

describe("a Pi's boot order", () => {
  for (const [before, last, first] of [
    ["0xf41", "0xf241", "0xf412"],
    ["0xf461", "0xf2461", "0xf4612"],
    ["0xf14", "0xf214", "0xf142"],
    ["0xF21", "0xF21", "0xf12"],
    ["0xf6", "0xf216", "0xf162"],
    ["0xf2", "0xf12", "0xf12"],
    ["0x21", "0xf21", "0xf12"],
    ["0x0", "0xf21", "0xf12"],
    ["1", "0xf21", "0xf12"],
    ["0xe41", "0xf241", "0xf412"],
    ["0x2f41", "0xf241", "0xf412"],
    ["0x31", "0xf321", "0xf312"],
    ["0xf4141411", "0xf241", "0xf412"],
  ]) {
    it(`goes from ${before} to ${last}, or with the network first to ${first}, and stays there`, () => {
      assert.deepEqual([withNetwork(before, false), withNetwork(before, true)], [last, first]);
      assert.deepEqual([withNetwork(last, false), withNetwork(first, true)], [last, first]);
    });
  }

  it("is refused if it makes no sense", () => {
    for (const order of ["f41", "0x", "0xfa1", "0x123456789", "-1"])
      assert.throws(() => withNetwork(order, false), /does not understand/);
  });
});

describe("a Pi's bootloader config", () => {
  for (const [before, after] of [
    ["", "BOOT_ORDER=0xf241"],
    ["[all]|A=1|# BOOT_ORDER=0x1|", "[all]|A=1|# BOOT_ORDER=0x1|BOOT_ORDER=0xf241"],
    ["BOOT_ORDER=0x4|A=1|BOOT_ORDER=0xf1\r", "BOOT_ORDER=0x4|A=1|BOOT_ORDER=0xf21"],
    ["[all]|A=1||[none]|BOOT_ORDER=0xf21", "[all]|A=1|BOOT_ORDER=0xf241||[none]|BOOT_ORDER=0xf21"],
    ["BOOT_ORDER=0xf21|[pi4]|BOOT_ORDER=0xf1", "BOOT_ORDER=0xf21|[pi4]|BOOT_ORDER=0xf21"],
    [
      "[pi5]|[pi4]|BOOT_ORDER=0xf1|[pi400]|BOOT_ORDER=0x1",
      "[pi5]|[pi4]|BOOT_ORDER=0xf21|[pi400]|BOOT_ORDER=0x1",
    ],
    [
      "[0x9ffefdef]|BOOT_ORDER=0xf1|[0x1]|BOOT_ORDER=0x1",
      "[0x9ffefdef]|BOOT_ORDER=0xf21|[0x1]|BOOT_ORDER=0x1",
    ],
    ["[gpio7=0]|[pi4]|BOOT_ORDER=0xf21", "BOOT_ORDER=0xf241|[gpio7=0]|[pi4]|BOOT_ORDER=0xf21"],
    ["A=1|[config.txt]|[all]|BOOT_ORDER=0xf21", "A=1|BOOT_ORDER=0xf241|[config.txt]|[all]|BOOT_ORDER=0xf21"],
  ]) {
    it(`changes only the order that is in force: ${JSON.stringify(before)}`, () => {
      assert.equal(written(before), after);
      assert.equal(written(after), undefined);
    });
  }

  it("is written again after a write that did not finish", () => {
    assert.equal(written("BOOT_ORDER=0xf21", { unfinished: true }), "BOOT_ORDER=0xf21");
  });

  it("warns of what may keep the Pi from the boot server, and of an older bootloader", () => {
    const config = "TFTP_IP=192.0.2.9|SD_BOOT_MAX_RETRIES=-1|[gpio7=0]|BOOT_ORDER=0x3";
    const { warnings, lines } = changeFor(piWith(config, { imageBuilt: 1600000000 }), false);
    assert.deepEqual(
      warnings.map((text) => text.split(" ")[0]),
      ["BOOT_ORDER=0x3", "TFTP_IP=192.0.2.9", "SD_BOOT_MAX_RETRIES=-1"],
    );
    assert.match(lines.at(-1), /of 2023-01-11 is replaced with that of 2020-09-13, which is older/);
  });

  for (const [config, facts, message] of [
    ["", { model: "" }, /is no Raspberry Pi\./],
    ["", { model: "Raspberry Pi Compute Module 4 Rev 1.0" }, /Compute Module 4 Rev 1.0, and not a Pi 4 or 5/],
    ["", { model: "Raspberry Pi Zero 2 W", compatible: "brcm,bcm2837" }, /Zero 2 W, and not a Pi 4 or 5/],
    ["", { boardNeeds: 2 }, /is a newer board/],
    ["SIGNED_BOOT=1", {}, /not signed/],
    ["FREEZE_VERSION=1", {}, /FREEZE_VERSION=1/],
    ["#".repeat(4070), {}, /does not fit/],
  ]) {
    it(`is refused with ${message}`, () => assert.throws(() => written(config, facts), message));
  }
});
