// Diskless virtual machines, and what a boot server needs of the lab to build their image.
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { stripVTControlCharacters } from "node:util";
import * as lab from "../../lab/client";
import { version } from "./stack";

const folderFrom = (script, ...args) =>
  execFileSync(path.join(lab.checkout, "test/lab/vm", script), args, { encoding: "utf8" }).trim();

/** Serves a cached folder under `name`, and returns its URL. */
function offer(name, folder) {
  const link = path.join(lab.www, name);
  fs.mkdirSync(path.dirname(link), { recursive: true });
  fs.symlinkSync(folder, `${link}.${process.pid}`);
  fs.renameSync(`${link}.${process.pid}`, link);
  return `http://10.77.0.1/www/${name}`;
}

/** The value of netboot.image with which a lab host can build the image. */
export const labImage = (architecture) => ({
  architectures: [architecture],
  kernel: "debian",
  mirror: offer(`debian-${architecture}`, folderFrom("mirror", architecture)),
  securityMirror: false,
});

/** The value of netboot.kernelArguments that spares an emulated processor what test/lab/vm spares its other machines. */
export const emulatedKernel = [
  ...["quiet", "no_timer_check", "norandmaps", "nokaslr", "mitigations=off", "cryptomgr.notests"],
  ...[
    "init_on_alloc=0",
    "audit=0",
    "lsm=yama",
    "modprobe.blacklist=kvm_amd,cfg80211",
    "systemd.getty_auto=no",
  ],
  ...["getty.target", "modprobe@.service", "systemd-binfmt.service", "user@.service"].map(
    (unit) => `systemd.mask=${unit}`,
  ),
  "systemd.default_timeout_start_sec=900",
];

/** The value of releaseUrl for an architecture that is not this machine's. */
export const foreignReleases = (architecture) =>
  path.posix.dirname(offer(`k3s-${architecture}/${version}`, folderFrom("release", version, architecture)));

/** As `eventually`, for what an emulated machine does. A failure shows the end of its console. */
export const patiently = (host, what, attempt, pauseSeconds = 3) =>
  lab.eventually(what, attempt, 1800, pauseSeconds).catch((error) => {
    throw new Error(`${error.message}\nThe console of ${host}:\n${lab.consoleOf(host).slice(-4000)}`);
  });

/** A firmware moves the cursor in the middle of its words. */
export function awaitConsole(host, pattern) {
  const shows = () => pattern.test(stripVTControlCharacters(lab.consoleOf(host)));
  return patiently(host, `${pattern} on the console`, shows, 0.2);
}
