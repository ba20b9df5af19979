// The lab hosts of a story, and what stories ask of them.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import * as lab from "../../lab/client";
import { allUnits } from "./family";

// Stories that are run side by side in one lab each take their own range of hosts, and their own known_hosts.
const first = Number(process.env.BRAMBLE_LAB_FIRST_HOST ?? 1) + 10 * Number(process.env.MOCHA_WORKER_ID ?? 0);
process.env.BRAMBLE_LAB_KNOWN_HOSTS = `known_hosts-${first}`;
const knownHosts = path.join(lab.home, ".ssh", process.env.BRAMBLE_LAB_KNOWN_HOSTS);

export const hostNames = (count) => Array.from({ length: count }, (_, index) => `pi-${first + index}`);

/**
 * The names of `count` hosts. They are blank for the suite that calls this, and off after it.
 * `profile` is one name for all of them, or a list with a name for each.
 */
export function useHosts(count, { profile } = {}) {
  const hosts = hostNames(count);
  const profileOf = (index) => (Array.isArray(profile) ? profile[index] : profile);
  before(async () => {
    await lab.up(0);
    await Promise.all(
      hosts.map((host, index) => lab.reimage(host, undefined, { profile: profileOf(index) })),
    );
    fs.writeFileSync(knownHosts, "");
  });
  after(() => Promise.all(hosts.map((host) => lab.off(host))));
  return hosts;
}

/** The names of hosts beyond a story's ten, which it brings up with `reimage`. One story at a time may have them. */
export function useSpareHosts(count) {
  const hosts = Array.from({ length: count }, (_, index) => `pi-${80 - index}`);
  // The lab knows no host that was never imaged.
  after(() => Promise.allSettled(hosts.map((host) => lab.off(host))));
  return hosts;
}

/** A blank disk, whose new host key the operator accepts. */
export async function reimage(host, userDataFile, options) {
  await lab.reimage(host, userDataFile, options);
  await forgetHostKey(host);
}

export const forgetHostKey = (host) => lab.run(["ssh-keygen", "-f", knownHosts, "-R", lab.address(host)]);

/** The trimmed output of a script that must succeed as root. */
export async function on(host, script, input) {
  const { status, stdout, stderr } = await lab.ssh(host, `set -e\n${script}`, { root: true, input });
  assert.equal(status, 0, `${host}: ${script}\n${stdout}${stderr}`);
  return stdout.trim();
}

/** Installs packages that the lab offers. */
export const install = (host, ...packages) =>
  on(host, `apt-get update -qq; DEBIAN_FRONTEND=noninteractive apt-get install -qq ${packages.join(" ")}`);

/** Changes whenever k3s or RKE2 is started on one of the hosts. */
export const starts = (...hosts) =>
  Promise.all(hosts.map((host) => on(host, `systemctl show -p InvocationID --value ${allUnits} | xargs`)));

/** Those of the paths that exist. */
export async function existing(host, ...paths) {
  const found = await on(host, `for path in ${paths.join(" ")}; do [ ! -e "$path" ] || echo "$path"; done`);
  return found.split("\n").filter(Boolean);
}

export async function fetchUrl(url, ...flags) {
  const { stdout } = await lab.run(["curl", "-sS", "--max-time", "5", "-w", "\n%{http_code}", ...flags, url]);
  const at = stdout.lastIndexOf("\n");
  return { status: Number(stdout.slice(at + 1)), body: stdout.slice(0, at) };
}

export const withRole = (role, host) => ({ host: lab.address(host), role });
