import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { cli, disk, down, eventually, lab, off, on, reimage, requestLog, run, ssh, up, www } from "./client";
import { alive, labProcesses, outsideTheLab, traces } from "./hosts/footprint";

async function output(pending) {
  const { status, stdout, stderr } = await pending;
  assert.equal(status, 0, stderr);
  return stdout.trim();
}

const asRoot = (script) => output(ssh("pi-1", `set -e; ${script}`, { root: true }));
const bootId = () => asRoot("cat /proc/sys/kernel/random/boot_id");

describe("the lab", function () {
  this.timeout(300_000);
  let untouched, scratch;

  before(async function () {
    // The first run builds the image and k3s.
    this.timeout(1_800_000);
    scratch = fs.mkdtempSync(path.join(os.tmpdir(), "lab-test-"));
    await down();
    untouched = outsideTheLab();
    await up(1);
  });

  after(async () => {
    await down();
    fs.rmSync(scratch, { recursive: true });
  });

  it("passes on input, output and status", async () => {
    const script = "cat; echo 'to stderr' >&2; exit 7";
    const expected = { status: 7, stdout: "in\n", stderr: "to stderr\n" };
    assert.deepEqual(await ssh("pi-1", script, { input: "in\n" }), expected);
    assert.deepEqual(await run(["ssh", "-o", "LogLevel=ERROR", "pi-1", script], { input: "in\n" }), expected);
  });

  it("refuses what it cannot do, and leaves the host alone", async () => {
    const boot = await bootId();
    for (const [args, message] of [
      [["up", "many"], /from 0 to 80/],
      [["off", "pi-9"], /no host 'pi-9'/],
      [["reimage", "pi-1", path.join(scratch, "missing")], /Cannot read/],
      [["disk", "pi-1", "out"], /no data disk/],
      [["address", "pi-1", "10.77.2.11"], /An address is from/],
      [["dance"], /usage/],
    ]) {
      const { status, stderr } = await lab(...args);
      assert.notEqual(status, 0);
      assert.match(stderr, message);
    }
    assert.equal(await bootId(), boot);
  });

  it("has no way out", async () => {
    const ip = async (...args) => JSON.parse(await output(run(["ip", "-json", ...args])));
    const links = (await ip("link")).map((link) => `${link.ifname} ${link.master ?? "-"}`);
    assert.deepEqual(links, ["lo -", "br0 -", "pi-1 br0"]);
    assert.deepEqual(
      (await ip("route")).map((route) => route.dst),
      ["10.77.0.0/24", "10.77.1.0/24"],
    );
    assert.deepEqual(await ip("-6", "route", "show", "default"), []);
    assert.equal(
      await asRoot("echo /sys/class/net/*/ | xargs basename -a; cat /etc/resolv.conf"),
      "eth0\nlo",
    );
  });

  it("serves releases at k3s's address, packages and a scratch folder", async () => {
    const releases = "/var/lib/bramble-lab/k3s/releases";
    const [version] = fs.readdirSync(releases);
    const file = fs.readdirSync(path.join(releases, version)).find((name) => name.startsWith("sha256sum"));
    const sums = fs.readFileSync(path.join(releases, version, file), "utf8").trim();
    const github = `https://github.com/k3s-io/k3s/releases/download/${encodeURIComponent(version)}/${file}`;
    assert.equal(await asRoot("getent hosts github.com | cut -d' ' -f1"), "10.77.0.1");
    assert.equal(await asRoot(`curl -fsS ${github}`), sums);
    assert.equal(await asRoot(`curl -fsS http://10.77.0.1/k3s/${version}/${file}`), sums);
    assert.ok(fs.readFileSync(requestLog, "utf8").includes(`10.77.0.11 GET ${github} 200`));

    fs.writeFileSync(path.join(www, "note"), "hello");
    assert.equal(await asRoot("curl -fsS http://10.77.0.1/www/note"), "hello");
    assert.equal(await asRoot("curl -s -w '%{http_code}' http://10.77.0.1/www/..%2Frequests.log"), "404");
    assert.match(await asRoot("apt-get -qq update; apt-get -qq install tree; tree --version"), /tree v\d/);
  });

  it("reboots with a new boot id, an empty /run and a clean network", async () => {
    const before = await bootId();
    await asRoot("touch /run/mark; ip link add leftover type bridge");
    await ssh("pi-1", "systemctl reboot", { root: true });
    await eventually("a new boot", async () => (await bootId()) !== before);
    await asRoot("test ! -e /run/mark; test ! -e /sys/class/net/leftover");
    assert.equal(await asRoot("journalctl --list-boots --quiet | wc -l"), "2");
  });

  it("keeps its disks through a power cut", async () => {
    await asRoot("echo kept >/var/lib/mark");
    await disk("pi-1", "64M");
    await asRoot("mkfs.ext4 -q -L data /dev/sda; mount /dev/sda /mnt; echo data >/mnt/mark; umount /mnt");
    await eventually("the disk's label", () => asRoot("test -b /dev/disk/by-label/data"));
    await off("pi-1");
    assert.equal((await ssh("pi-1", "true")).status, 255);
    await on("pi-1");
    assert.equal(await asRoot("mount /dev/sda /mnt; cat /var/lib/mark /mnt/mark"), "kept\ndata");
  });

  it("reimages with the user-data given, and keeps the data disk", async () => {
    const identity = () => asRoot("cat /etc/machine-id; cut -d' ' -f2 /etc/ssh/ssh_host_ed25519_key.pub");
    const before = (await identity()).split("\n");
    const key = await output(run(["ssh-keygen", "-y", "-f", "/var/lib/bramble-lab/home/.ssh/id_ed25519"]));
    const file = path.join(scratch, "user-data");
    const config = { ssh_authorized_keys: [key], runcmd: ["touch /run/started", "sleep infinity"] };
    fs.writeFileSync(file, `#cloud-config\n${JSON.stringify(config)}\n`);
    await reimage("pi-1", file);
    await eventually("runcmd to start", () => asRoot("test -e /run/started"));
    await asRoot("test ! -e /var/lib/mark");
    (await identity()).split("\n").forEach((value, index) => assert.notEqual(value, before[index]));
    assert.equal(await asRoot("mount LABEL=data /mnt; cat /mnt/mark"), "data");

    fs.writeFileSync(file, "#cloud-config\n{}\n");
    await disk("pi-1", "out");
    assert.match(traces(), /\/dev\/loop/);
    await reimage("pi-1", file);
    assert.match((await ssh("pi-1", "true")).stderr, /Permission denied/);
    assert.doesNotMatch(traces(), /\/dev\/loop/);
  });

  it("changes no kernel-wide setting, and nothing in ~/.ssh or ~/.kube", async () => {
    await disk("pi-1", "in");
    await reimage("pi-1");
    await asRoot("test -b /dev/sda; test ! -w /proc/sys/kernel/pid_max; findmnt /proc/sys/kernel/panic");
    await output(run(["ssh-keygen", "-R", "pi-1"]));
    assert.equal(outsideTheLab(), untouched);
  });

  it("leaves nothing after a crash", async () => {
    await output(
      run([
        "ssh",
        "-f",
        "-N",
        "-E",
        "/dev/null",
        "-o",
        "ControlPersist=yes",
        "-M",
        "-S",
        `${scratch}/master`,
        "pi-1",
      ]),
    );
    const crashing = spawn(cli, ["up", "3"], { stdio: "ignore" });
    const ended = once(crashing, "exit");
    await eventually("pi-2 to power on", () => fs.existsSync("/var/lib/bramble-lab/hosts/pi-2/cgroups"));
    crashing.kill("SIGKILL");
    await ended;
    const pids = labProcesses();
    assert.match(alive(pids), /systemd-nspawn/);
    await down();
    assert.equal(alive(pids), "");
    assert.equal(traces(), "");
  });
});
