// Each VM has a folder on this machine, with a key of its own and a known_hosts of its own.
import { spawnSync } from "node:child_process";
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { userInfo } from "node:os";
import { Failure } from "../../base/findings";
import type { Vm } from "../../config/keys/machines";
import type { Inside } from "../../model/machines";

export const keyComment = "bramble-vm";

/** With a ~, which ssh expands, so that the state holds no path of this machine. */
const folderOf = ({ name }: Vm): string => `~/.ssh/bramble-vms/${name}`;

export const keyFileOf = (vm: Vm): string => `${folderOf(vm)}/id_ed25519`;

const knownHostsOf = (vm: Vm): string => `${folderOf(vm)}/known_hosts`;

const expanded = (path: string): string => userInfo().homedir + path.slice(1);

const read = (path: string): string =>
  existsSync(expanded(path)) ? readFileSync(expanded(path), "utf8").trim() : "";

/** The host key goes by the VM's name, since addresses pass from one VM to another. The user's config is for other hosts. */
export const vmArguments = (vm: Vm): string[] => [
  ...["-F", "/dev/null", "-o", `UserKnownHostsFile=${knownHostsOf(vm)}`, "-o", `HostKeyAlias=${vm.name}`],
  ...["-o", "StrictHostKeyChecking=yes", "-o", "CheckHostIP=no", "-o", "UpdateHostKeys=no"],
];

/** Empty unless both halves are there. */
const publicKeyOf = (vm: Vm): string => (read(keyFileOf(vm)) ? read(`${keyFileOf(vm)}.pub`) : "");

export const canLogIn = (vm: Vm, { hostKey, authorizedKeys }: Inside): boolean =>
  read(knownHostsOf(vm)) === `${vm.name} ${hostKey}` &&
  publicKeyOf(vm) !== "" &&
  authorizedKeys.includes(publicKeyOf(vm));

export const forgetKeys = (vm: Vm): void => rmSync(expanded(folderOf(vm)), { recursive: true, force: true });

/** Pins the VM's host key, makes a key if there is none, and gives that key's public half. */
export function keepKeys(vm: Vm, hostKey: string): string {
  if (!publicKeyOf(vm)) {
    forgetKeys(vm);
    mkdirSync(expanded(folderOf(vm)), { recursive: true, mode: 0o700 });
    const args = ["-q", "-t", "ed25519", "-N", "", "-C", keyComment, "-f", expanded(keyFileOf(vm))];
    const { error, status, stderr } = spawnSync("ssh-keygen", args, { encoding: "utf8", timeout: 60_000 });
    if (status !== 0) {
      throw new Failure(
        `ssh-keygen could not make ${keyFileOf(vm)}: ${error?.message ?? stderr.trim()}`,
        "Install the OpenSSH client on this machine, and check that you can write to ~/.ssh.",
      );
    }
  }
  writeFileSync(expanded(knownHostsOf(vm)), `${vm.name} ${hostKey}\n`, { mode: 0o600 });
  return publicKeyOf(vm);
}
