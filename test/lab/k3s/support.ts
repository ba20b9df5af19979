// Runs this checkout's stand-in on lab hosts by hand, as someone without Bramble would.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import path from "node:path";
import { on } from "../../stories/support/hosts";
import { eventually, ssh } from "../client";

export const DATA = "/var/lib/rancher/k3s";
export const OLD = "v1.33.4+k3s1";

// Not from the lab's server, which may offer another checkout's build.
export function install(host, version = "v1.34.3+k3s1") {
  const build = execFileSync(path.join(__dirname, "build"), { encoding: "utf8" }).trim();
  const binary = process.arch === "x64" ? "k3s" : "k3s-arm64";
  return on(
    host,
    "cat >/tmp/k3s; install /tmp/k3s /usr/local/bin/k3s; mkdir -p /etc/rancher/k3s",
    readFileSync(path.join(build, "releases", version, binary)),
  );
}

export const configure = (host, config) =>
  on(host, "cat >/etc/rancher/k3s/config.yaml", JSON.stringify(config));

export const stop = (host) => on(host, "systemctl stop k3s");

/** Starts or restarts k3s, and returns once it has told systemd that it is ready, or at once with `wait` off. */
export async function start(host, command, config, { wait = true } = {}) {
  await configure(host, config);
  await on(
    host,
    `cat >/etc/systemd/system/k3s.service
    systemctl daemon-reload
    ${wait ? "timeout 120 systemctl" : "systemctl --no-block"} restart k3s || { journalctl -u k3s -n 40; false; }`,
    `[Service]\nType=notify\nDelegate=yes\nKillMode=process\nTimeoutStartSec=0\nExecStart=/usr/local/bin/k3s ${command}\n`,
  );
}

export async function assertExits(host, command, config, complaint, expected = 1) {
  await configure(host, config);
  const { status, stderr } = await ssh(host, `timeout 60 k3s ${command}`, { root: true });
  assert.match(stderr, complaint);
  assert.equal(status, expected);
}

export const logs = (host, line) =>
  eventually(`${host} to log ${line}`, async () =>
    assert.match(await on(host, "journalctl -u k3s -o cat -n 20"), line),
  );

export async function members(host) {
  const info = JSON.parse(await on(host, "curl -fsSk https://127.0.0.1:6443/db/info"));
  return info.members.map(({ name }) => name.replace(/-[0-9a-f]{8}$/, "")).sort();
}
