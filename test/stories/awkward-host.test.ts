import assert from "node:assert/strict";
import * as lab from "../lab/client";
import { existing, on, useHosts } from "./support/hosts";
import { server, Stack } from "./support/stack";

const cmdline = "console=tty1 root=PARTUUID=1234-02 cgroup_enable=memory rootwait";
const password = `it's "$(my)" pass\\word`;
const secret = "psk=correct-horse-battery";

// A mount hides the memory cgroup until the next boot, as a Pi's old command line does.
const makeAwkward = `
  mkdir -p /boot/firmware
  echo '${cmdline}' >/boot/firmware/cmdline.txt
  echo 'The file has moved to /boot/firmware/cmdline.txt' >/boot/cmdline.txt
  : >/run/empty
  for file in /proc/cgroups /sys/fs/cgroup/cgroup.controllers; do [ ! -e $file ] || mount --bind /run/empty $file; done
  echo original >/etc/issue.net
  echo "pi:$(cat)" | chpasswd
  sed -i '1i [[ $BASH_EXECUTION_STRING != "bash -s" ]] || printf "Welcome to my Pi"' /home/pi/.bashrc
`;

describe("a server on an awkward host", function () {
  this.bail(true);
  const [host] = useHosts(1);
  const bootId = () => on(host, "cat /proc/sys/kernel/random/boot_id");
  const boots = async () => Number(await on(host, "journalctl -q --list-boots | grep -vc IDX"));
  let stack;

  before(async () => {
    await on(host, makeAwkward, password);
    // Every visit needs the password; the test's own `sudo bash -c` does not.
    await on(
      host,
      `echo 'pi ALL=(ALL) PASSWD: ALL, NOPASSWD: /usr/bin/bash -c *' >/etc/sudoers.d/zz-password`,
    );
    stack = await Stack.create({
      nodes: { kitchen: server(host, { host, packages: ["tree"] }) },
      bootstrapHttp: false,
      hostname: true,
      timezone: "Europe/Paris",
    });
    stack.config.ssh.sudoPassword = await stack.secret(password);
    stack.config.files = [
      { path: "/etc/issue.net", source: stack.write("issue", "ours\r\n") },
      { path: "/etc/my app/wifi.conf", content: await stack.secret(secret) },
    ];
    stack.config.steps = [
      stack.write("k3s-32-read.sh", "cp /etc/issue.net /root/step-saw\ncat '/etc/my app/wifi.conf'\n"),
    ];
  });
  after(() => stack.discard());

  it("prepares it, reboots it once and builds the cluster, in one run", async () => {
    const [id, count] = [await bootId(), await boots()];
    assert.match(await stack.up("--diff"), /memory cgroup off.*rebooted once/);
    assert.notEqual(await bootId(), id);
    assert.equal(await boots(), count + 1);
    assert.equal(
      await on(host, "cat /boot/firmware/cmdline.txt"),
      "console=tty1 root=PARTUUID=1234-02 rootwait cgroup_memory=1 cgroup_enable=memory",
    );
    await stack.connect();
    assert.deepEqual(await stack.nodesThatAre("Ready"), ["kitchen"]);
    assert.equal((await stack.outputs()).apiEndpoint, `https://${lab.address(host)}:6443`);
  });

  it("sets the host name, the time zone, the packages and the sysctls", async () => {
    const seen = await on(
      host,
      "uname -n; realpath /etc/localtime; command -v tree; cat /proc/sys/net/ipv4/ip_forward",
    );
    assert.equal(seen, "kitchen\n/usr/share/zoneinfo/Europe/Paris\n/usr/bin/tree\n1");
  });

  it("places files before the user's steps, and keeps a secret one secret", async () => {
    assert.equal(await on(host, "cat /root/step-saw; stat -c %a /etc/issue.net"), "ours\n644");
    assert.equal(await on(host, "cd '/etc/my app'; stat -c %a wifi.conf; cat wifi.conf"), `600\n${secret}`);
    const state = await lab.run(["pulumi", "stack", "export", "--stack", stack.name]);
    const journal = await on(host, "journalctl --no-pager");
    assert.match(journal, /\[secret\]/);
    for (const text of [stack.transcript, state.stdout, journal]) assert.ok(!text.includes(secret));
  });

  it("takes its own ports and routes for no fault, and has nothing more to do", async () => {
    assert.doesNotMatch(await stack.assertNoDiff(), /overlaps|ports in use|cgroup/);
  });

  it("gives the host its own files back at destroy", async () => {
    await stack.destroy();
    assert.equal(await on(host, "cat /etc/issue.net"), "original");
    const ours = [
      "'/etc/my app/wifi.conf'",
      "/etc/sysctl.d/90-bramble.conf",
      "/etc/systemd/system/k3s.service.d",
    ];
    assert.deepEqual(await existing(host, ...ours, "/var/lib/bramble"), []);
  });
});
