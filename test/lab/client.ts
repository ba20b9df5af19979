// The lab's command line, for tests. Every call resolves to { status, stdout, stderr }.
// `lab`, `ssh` and `run` leave the status to the caller; the rest reject unless it is 0.
import { spawn } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { setTimeout as pause } from "node:timers/promises";

export const cli = path.join(__dirname, "lab");
export const checkout = path.join(__dirname, "../..");

const state = "/var/lib/bramble-lab";
/** Served at http://10.77.0.1/www/. */
export const www = path.join(state, "www");
/** One line a request: client address, method, URL, status. */
export const requestLog = path.join(state, "requests.log");
/** The home folder of what `run` runs. */
export const home = path.join(state, "home");
export const backend = path.join(state, "backend");

/** What sudo asks for on a host of the pios profile. */
export const sudoPassword = fs.readFileSync(path.join(__dirname, "hosts/sudo-password"), "utf8").trimEnd();

export const address = (host) => `10.77.0.${10 + Number(host.replace("pi-", ""))}`;

function call(args, { cwd = checkout, env = {}, input = "" } = {}) {
  return new Promise((resolve, reject) => {
    const child = spawn(cli, args.map(String), { cwd, env: { ...process.env, ...env } });
    const output = { stdout: "", stderr: "" };
    for (const stream of ["stdout", "stderr"]) {
      child[stream].setEncoding("utf8").on("data", (text) => (output[stream] += text));
    }
    child.on("error", reject);
    child.on("close", (status) => resolve({ status, ...output }));
    // A command may end without reading its input.
    child.stdin.on("error", (error) => error.code === "EPIPE" || reject(error));
    child.stdin.end(input);
  });
}

export const lab = (...args) => call(args);

async function must(...args) {
  const result = await call(args.filter((arg) => arg !== undefined));
  if (result.status !== 0)
    throw new Error(`lab ${args.join(" ")} exited ${result.status}:\n${result.stderr}`);
  return result;
}

export const up = (count) => must("up", count);
export const offerRke2 = () => must("rke2");
export const down = () => must("down");
export const off = (host) => must("off", host);
export const on = (host) => must("on", host);
/** False once a host has shut itself down. */
export function isOn(host) {
  const file = path.join(state, "hosts", host, "supervisor");
  try {
    return fs.readFileSync(`/proc/${fs.readFileSync(file, "utf8").trim()}/cmdline`, "utf8").includes(host);
  } catch {
    return false;
  }
}
export const reimage = (host, userDataFile, { profile = "default" } = {}) =>
  must("reimage", host, userDataFile, "--profile", profile);
/** `address(host)` goes on giving the usual one. */
export const changeAddress = (host, to) => must("address", host, to);
/** Resolves once the stall has begun. */
export const stall = (host, seconds) => must("stall", host, seconds);
export const vm = (host, architecture) => must("vm", host, architecture);
/** Resolves once the machine has power. `loader` is bios, uefi or a folder of a Pi's boot files. */
export const diskless = (host, loader) => must("diskless", host, loader);
/** What the host has written to its console since it was powered on. */
export const consoleOf = (host) => fs.readFileSync(path.join(state, "hosts", host, "console.log"), "utf8");
/** The folders of the cgroups that hold a host that is on. */
export const cgroupsOf = (host) =>
  fs
    .readFileSync(path.join(state, "hosts", host, "cgroups"), "utf8")
    .trim()
    .split("\n");
export const netboot = (host, url) => must("netboot", host, url);
export const disk = (host, sizeOrMove) => must("disk", host, sizeOrMove);

/** Runs `argv` on the lab's network. Options: cwd (the checkout by default), env (added), input. */
export const run = (argv, options) => call(["run", ...argv], options);

// With -k, sudo neither uses a ticket nor leaves one.
const sudo = "SUDO_ASKPASS=/usr/lib/lab/askpass sudo -kA ";

/** Runs a bash script on a host, as pi or as root. */
export function ssh(host, script, { root = false, input = "" } = {}) {
  const quoted = `'${script.replaceAll("'", `'\\''`)}'`;
  return call(["ssh", host, `${root ? sudo : ""}bash -c ${quoted}`], { input });
}

/** Repeats `attempt` until it neither throws nor returns false, and resolves to what it returned. */
export async function eventually(what, attempt, seconds = 60, pauseSeconds = 0.5) {
  const deadline = Date.now() + seconds * 1000;
  let last;
  do {
    try {
      const result = await attempt();
      if (result !== false) return result;
      last = "it was still false";
    } catch (error) {
      last = error.message;
    }
    await pause(pauseSeconds * 1000);
  } while (Date.now() < deadline);
  throw new Error(`Waited ${seconds} s for ${what}: ${last}`);
}
