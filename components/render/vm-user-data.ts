// What a new VM is launched with. It holds no secret, and no key: those come later, over SSH.
import { createHash } from "node:crypto";
import type { VmMark } from "../model/machines";
import { formatUserData } from "../model/user-data";

/** Of the VM's second interface. It begins as those of QEMU do. */
export const macOf = (name: string): string =>
  [
    "52",
    "54",
    "00",
    ...(createHash("sha256").update(name).digest("hex").match(/../g) ?? []).slice(0, 3),
  ].join(":");

/** Multipass rewrites the YAML and drops its quotes, so the content goes as base64, and the mode is left at 0644. */
const file = (path: string, lines: string[]) => ({
  path,
  encoding: "b64",
  content: Buffer.from(lines.map((line) => `${line}\n`).join("")).toString("base64"),
});

export function vmUserData(mark: VmMark): string {
  const markFile = file("/etc/bramble-vm.json", [JSON.stringify(mark)]);
  if (!mark.fixed) return formatUserData({ write_files: [markFile] });

  // Netplan hands Ubuntu's interfaces to systemd-networkd. Unlike `netplan apply`, a reload leaves the first one alone.
  const networkFile = file("/etc/systemd/network/05-bramble.network", [
    "[Match]",
    `MACAddress=${macOf(mark.name)}`,
    "[Network]",
    `Address=${mark.fixed.address}/${mark.fixed.prefix}`,
    "IPv6AcceptRA=no",
  ]);
  return formatUserData({ write_files: [markFile, networkFile], runcmd: [["networkctl", "reload"]] });
}
