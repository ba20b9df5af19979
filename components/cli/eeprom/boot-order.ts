// A Raspberry Pi bootloader's BOOT_ORDER. Each hexadecimal digit is a way to boot, and they are tried from right to left.
import { Failure } from "../../base/findings";

const [card, network, rpiboot, stop, restart] = ["1", "2", "3", "e", "f"];

const names: Record<string, string> = {
  0: "card, and wait for one",
  [card]: "card",
  [network]: "network",
  [rpiboot]: "rpiboot",
  4: "USB",
  5: "USB 2.0",
  6: "NVMe",
  7: "HTTP",
  [stop]: "stop",
  [restart]: "start over",
};

/** What a bootloader does if its config has no BOOT_ORDER. */
export const defaultOrder = "0xf41";

/** The digits in the order of their use, as far as the bootloader can get. */
function digitsOf(order: string): string[] {
  const digits = /^(0x[\da-f]{1,8}|[1-9]\d{0,8}|0)$/i.test(order)
    ? [...Number(order).toString(16)].reverse()
    : ["?"];
  const end = digits.findIndex((digit) => digit === stop || digit === restart);
  const reached = end < 0 ? digits : digits.slice(0, end + 1);
  if (reached.every((digit) => digit in names)) return reached;
  throw new Failure(
    `has BOOT_ORDER=${order}, which Bramble does not understand.`,
    "Correct it there with `sudo rpi-eeprom-config --edit`, for example to 0xf41.",
  );
}

export const orderInWords = (order: string): string =>
  digitsOf(order)
    .map((digit) => names[digit])
    .join(", ");

/** rpiboot waits for a USB host for ever. */
export const endsInRpiboot = (order: string): boolean => digitsOf(order).includes(rpiboot);

/**
 * Adds the card and the network where they are missing, after the other devices, so that the Pi still boots what it boots
 * today. It ends with a restart, so that the Pi outwaits a boot server that comes up late.
 */
export function withNetwork(order: string, networkFirst: boolean): string {
  const given = digitsOf(order);
  let devices = given
    .filter((digit) => ![rpiboot, stop, restart].includes(digit))
    .map((digit) => (digit === "0" ? card : digit));
  if (networkFirst) devices = [network, ...devices.filter((digit) => digit !== network)];
  devices.push(...[card, network].filter((digit) => !devices.includes(digit)));
  let digits = [...devices, ...(given.includes(rpiboot) ? [rpiboot] : []), restart];
  if (digits.length > 8) digits = [...new Set(digits)];
  return digits.join() === given.join() ? order : `0x${digits.reverse().join("")}`;
}
