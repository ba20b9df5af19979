// From what a Pi reports to what `bramble eeprom` will do to it.
import { Failure } from "../../base/findings";
import type { FactsOf } from "../../remote/visit";
import { type Board, inForce, type Setting, settingsIn, withSetting } from "./boot-config";
import { defaultOrder, endsInRpiboot, orderInWords, withNetwork } from "./boot-order";

export type Bootloader = FactsOf<"eeprom">;

export interface Change {
  /** The whole new config. Missing if nothing need be written. */
  config?: string;
  order: string;
  /** The change, in words. */
  lines: string[];
  warnings: string[];
}

/** One erasable sector of the EEPROM, less its header. */
const mostBytes = 4076;

export const boardOf = ({ model, serial }: Bootloader): Board => ({ model, serial: serial.slice(-8) });

const dayOf = (seconds: number): string => new Date(seconds * 1000).toISOString().slice(0, 10);

function requireModel({ model, compatible, mac, held }: Bootloader): void {
  if (!model.startsWith("Raspberry Pi"))
    throw new Failure(
      `is no Raspberry Pi${model && `, but a ${model}`}.`,
      "Turn network boot on in its own firmware.",
    );
  if (model.includes("Compute Module"))
    throw new Failure(`is a ${model}, and not a Pi 4 or 5.`, "Write a Compute Module's EEPROM with rpiboot.");
  if (model.includes("3 Model B Plus")) {
    throw new Failure(
      `is a ${model}, which has no EEPROM.`,
      `It boots from the network as it is, once it has no card. For netboot.machines, its MAC address is ${mac}.`,
    );
  }
  if (!/brcm,bcm271[12]/.test(compatible))
    throw new Failure(`is a ${model}, and not a Pi 4 or 5, so it has no EEPROM to set.`, "Leave it out.");
  if (held === "unread")
    throw new Failure(
      "has no rpi-eeprom-config.",
      "Run `sudo apt install rpi-eeprom` on it, or boot it from Raspberry Pi OS.",
    );
}

function requireWritable(pi: Bootloader, settings: Setting[], config: string): void {
  const isSet = (wanted: string) => settings.some(({ key, value }) => key === wanted && Number(value) === 1);
  if (isSet("SIGNED_BOOT"))
    throw new Failure(
      "has SIGNED_BOOT=1, and would not boot with a config that is not signed.",
      "Leave it out.",
    );
  if (isSet("FREEZE_VERSION")) {
    throw new Failure(
      "has FREEZE_VERSION=1, and a new config comes with a new bootloader.",
      "Take that line out there with `sudo rpi-eeprom-config --edit`, and reboot it.",
    );
  }
  if (pi.boardNeeds > pi.imageSuits) {
    throw new Failure(
      "is a newer board than the bootloader in its rpi-eeprom package supports.",
      "Run `sudo apt update && sudo apt install rpi-eeprom` on it.",
    );
  }
  if (Buffer.byteLength(config) > mostBytes) {
    throw new Failure(
      `would have a bootloader config of more than ${mostBytes} bytes, which does not fit.`,
      "Shorten it there with `sudo rpi-eeprom-config --edit`.",
    );
  }
}

/** What stays in the config, and may keep the Pi from the boot server. */
function warningsOf(settings: Setting[], order: string): string[] {
  const kept = (key: string, effect: string, matters = (value: string) => value !== "") => {
    const value = inForce(settings, key)?.value;
    return value !== undefined && matters(value) ? [`${key}=${value} stays, so ${effect}.`] : [];
  };
  const after = inForce(settings, "BOOT_ORDER")?.index ?? -1;
  return [
    ...settings
      .filter(({ key, index }) => key === "BOOT_ORDER" && index > after)
      .map(
        ({ conditions, value }) =>
          `BOOT_ORDER=${value} stays, and counts instead under ${conditions.join(" ")}.`,
      ),
    ...kept("TFTP_IP", "the Pi asks only that address for its files"),
    ...kept(
      "PXE_OPTION43",
      "the Pi ignores Bramble's boot server",
      (value) => !["", "Raspberry Pi Boot"].includes(value),
    ),
    ...kept("SD_BOOT_MAX_RETRIES", "the Pi waits for a card for ever", (value) => value === "-1"),
    ...(endsInRpiboot(order)
      ? ["rpiboot stays, and never ends, so the Pi does not ask a late boot server again."]
      : []),
  ];
}

function bootloaderLine({ built, imageBuilt }: Bootloader): string {
  const next = imageBuilt ? `that of ${dayOf(imageBuilt)}` : "the one in its rpi-eeprom package";
  if (built && built === imageBuilt) return `The bootloader of ${dayOf(built)} is written again with it.`;
  const older =
    imageBuilt && imageBuilt < built ? ", which is older. A newer rpi-eeprom package may avoid that" : "";
  return `The bootloader${built ? ` of ${dayOf(built)}` : ""} is replaced with ${next}${older}.`;
}

/** Throws a Failure whose cause lacks its subject, which is the host. */
export function changeFor(pi: Bootloader, networkFirst: boolean): Change {
  requireModel(pi);
  const board = boardOf(pi);
  const present = inForce(settingsIn(pi.config, board), "BOOT_ORDER")?.value;
  const before = present || defaultOrder;
  const order = withNetwork(before, networkFirst);
  const lines = order === before ? pi.config : withSetting(pi.config, board, "BOOT_ORDER", order);
  const settings = settingsIn(lines, board);
  const warnings = warningsOf(settings, order);
  const shown = (value: string) => `BOOT_ORDER=${value} (${orderInWords(value)})`;
  if (order === before && !pi.unfinished)
    return { order, warnings, lines: [`It already has ${shown(order)}.`] };

  const config = `${lines.join("\n")}\n`;
  requireWritable(pi, settings, config);
  return {
    config,
    order,
    warnings,
    lines: [
      ...(pi.unfinished ? ["An earlier write did not finish."] : []),
      ...(order === before
        ? []
        : [`- ${present ? shown(before) : `no BOOT_ORDER (${orderInWords(before)})`}`]),
      `+ ${shown(order)}`,
      pi.held === "pending"
        ? "It replaces an update that waits for a reboot, whose other settings stay."
        : "Its other settings stay.",
      bootloaderLine(pi),
    ],
  };
}
