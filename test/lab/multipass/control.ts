// Puts the stand-in on the PATH of what a test runs, and lets the test see and set its daemon.
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { changeAddress } from "../client";

/** `initial` is the first daemon.json, which README.md describes. */
export function useMultipass(initial = {}, setUp = before, tearDown = after) {
  const { PATH } = process.env;
  const file = (name) => path.join(process.env.LAB_MULTIPASS, name);
  const multipass = {
    daemon: () => JSON.parse(fs.readFileSync(file("daemon.json"), "utf8")),
    /** `change` edits the daemon in place. */
    edit(change) {
      const daemon = multipass.daemon();
      change(daemon);
      fs.writeFileSync(file("daemon.json"), JSON.stringify(daemon));
    },
    /** Gives a VM that is a lab host another address, as the daemon's DHCP server may after a restart. */
    async lease(name, address) {
      await changeAddress(multipass.daemon().vms[name].host, address);
      multipass.edit((daemon) => (daemon.vms[name].address = address));
    },
    states: () =>
      Object.fromEntries(Object.values(multipass.daemon().vms).map(({ name, state }) => [name, state])),
    /** The arguments of each call since this was last asked. */
    calls() {
      const lines = fs.readFileSync(file("calls.log"), "utf8").split("\n").filter(Boolean);
      fs.writeFileSync(file("calls.log"), "");
      return lines.map((line) => JSON.parse(line));
    },
    /** The same, of the commands that start, stop, make or delete a VM. */
    changes: () =>
      multipass.calls().filter(([command]) => !["list", "networks", "get", "exec"].includes(command)),
  };
  setUp(() => {
    process.env.LAB_MULTIPASS = fs.mkdtempSync(path.join(os.tmpdir(), "multipass-"));
    process.env.PATH = `${__dirname}:${PATH}`;
    const networks = [{ name: "mpqemubr0", type: "bridge" }];
    fs.writeFileSync(file("daemon.json"), JSON.stringify({ vms: {}, networks, ...initial }));
    fs.writeFileSync(file("calls.log"), "");
  });
  tearDown(() => {
    fs.rmSync(process.env.LAB_MULTIPASS, { recursive: true });
    process.env.PATH = PATH;
  });
  return multipass;
}
