// Patching, shutting the rack down, and removed hosts that come back on, with real apt and dpkg.
import assert from "node:assert/strict";
import fs from "node:fs";
import * as lab from "../lab/client";
import { AptSource } from "./support/apt-source";
import { existing, install, on, useHosts, withRole } from "./support/hosts";
import { assertReady, kubeadmStack, vipFor } from "./support/kubeadm";
import { linesOf } from "./support/preview";
import { Stack } from "./support/stack";
import { problemsIn, statusOf } from "./support/status";
import { whileWriting } from "./support/writer";

/** In each, `m1` to `m3` are etcd's members, and `a` is an agent. */
const layouts = {
  k3s: { m1: "server", m2: "server", m3: "server", a: "agent" },
  kubeadm: { m1: "etcd", m2: "etcd", m3: "etcd", l: "loadbalancer", s: "server", a: "agent" },
};

/** What the upgrade of the package `tool` does is up to a script that the story leaves on the host. */
const tool = (version) => ({
  files: { "/etc/tool.conf": `version ${version}\n` },
  postinst: "[ ! -e /root/on-upgrade ] || . /root/on-upgrade",
});

/** Unlike most of Debian's packages, this one does not restart its service. */
const daemon = {
  files: {
    "/usr/bin/daemon": fs.readFileSync("/bin/sleep"),
    "/usr/lib/systemd/system/daemon.service": "[Service]\nExecStart=/usr/bin/daemon 86400\n",
  },
  postinst: "systemctl daemon-reload; systemctl start daemon",
};

/** Restarts sshd, and drops its packets for longer than a connection survives. */
const cutConnection = `systemctl restart ssh
nft 'table inet cut { chain incoming { type filter hook input priority 0; tcp dport 22 drop; }; }'
sleep 40; nft delete table inet cut`;

/** Holds dpkg's lock, as unattended-upgrades would, until the patch says that it waits. */
const lockHolder = `import fcntl, pathlib, time
lock = open("/var/lib/dpkg/lock-frontend", "w")
fcntl.lockf(lock, fcntl.LOCK_EX)
record = pathlib.Path("/run/k3s-bootstrap/records/patch")
while not (record.exists() and "waiting" in record.read_text()): time.sleep(1)`;

for (const [distribution, roles] of Object.entries(layouts)) {
  describe(`maintenance under ${distribution}`, function () {
    this.timeout("30m");
    const names = Object.keys(roles);
    const hosts = useHosts(names.length);
    const host = Object.fromEntries(names.map((name, index) => [name, hosts[index]]));
    const withPods = names.filter((name) => ["server", "agent"].includes(roles[name])).sort();
    const api = distribution === "k3s" ? [host.m1, host.m2].map(lab.address) : [vipFor(hosts)];
    let stack, source;

    const change = (action) => whileWriting(stack, api, action);
    const onEach = (script) => Promise.all(hosts.map((each) => on(each, script)));
    const onUpgrade = (name, script) => on(host[name], "cat >/root/on-upgrade", script);
    const toolOn = (name) => on(host[name], "dpkg-query -W -f '${Version} ${db:Status-Status}' tool");
    const cordoned = async () =>
      (await stack.get("nodes")).items.filter(({ spec }) => spec.unschedulable).map((n) => n.metadata.name);

    async function rebootedBy(action) {
      const bootIds = () => onEach("cat /proc/sys/kernel/random/boot_id");
      const before = await bootIds();
      await action();
      const after = await bootIds();
      return names.filter((_, index) => before[index] !== after[index]);
    }

    before(async () => {
      source = new AptSource();
      source.publish("tool", "1", tool(1));
      source.publish("daemon", "1", daemon);
      await Promise.all(hosts.map((each) => source.addTo(each)));
      await install(host.m2, "daemon");
      const nodes = Object.fromEntries(names.map((name) => [name, withRole(roles[name], host[name])]));
      const config = { nodes, packages: ["tool"], patch: "december" };
      stack = await (distribution === "k3s"
        ? Stack.create({ ...config, bootstrapHttp: false })
        : kubeadmStack({ ...config, api: { vip: api[0] } }));
      assert.doesNotMatch(await stack.up(), /upgrading its packages/);
      await stack.connect();
    });
    after(() => [stack?.discard(), source.discard()]);

    it("patches every node, and reboots those that need it or were asked to", () =>
      change(async () => {
        source.publish("tool", "2", tool(2));
        source.publish("daemon", "2", daemon);
        source.publish("kubelet", "9");
        await onEach("echo mine >/etc/tool.conf");
        // A kernel as Raspberry Pi OS installs one, with no word in /run.
        await onUpgrade(distribution === "k3s" ? "m1" : "s", "echo new >/boot/kernel8.img");
        await onUpgrade("m3", cutConnection);
        await on(host.a, `systemd-run --quiet -p RuntimeMaxSec=1200 python3 -c '${lockHolder}'`);
        stack.config.patch = "january";
        stack.config.nodes[distribution === "k3s" ? "a" : "l"].reboot = "january";

        const lines = linesOf(await stack.preview());
        for (const name of names) {
          assert.match(lines[name], /its packages are upgraded; rebooted/);
          assert.equal(lines[name].includes("drained"), withPods.includes(name));
        }
        let output;
        const rebooted = await rebootedBy(async () => (output = await stack.up()));
        assert.deepEqual(rebooted, distribution === "k3s" ? ["m1", "m2", "a"] : ["m2", "l", "s"]);
        assert.match(output, /m2: rebooting, because daemon still runs code that has been replaced/);
        assert.match(output, /m3: the connection was lost during the patch/);
        assert.match(output, /a: waiting for the package manager to be free/);
        for (const name of withPods) assert.match(output, new RegExp(`draining ${name}\\b`));
        for (const name of names) assert.equal(await toolOn(name), "2 installed");
        assert.deepEqual([...new Set(await onEach("rm -f /root/on-upgrade; cat /etc/tool.conf"))], ["mine"]);
        if (distribution === "kubeadm")
          assert.match(await on(host.a, "dpkg-query -W -f '${Version}' kubelet"), /^1\.34\./);
        assert.deepEqual(await cordoned(), []);
      }));

    it("finishes one node's patch through a power cut, and stops while the node is not healthy", () =>
      change(async () => {
        source.publish("tool", "3", tool(3));
        // A second ExecStart keeps the service from starting.
        const dropIn = `/etc/systemd/system/${distribution === "k3s" ? "k3s-agent" : "containerd"}.service.d/broken.conf`;
        await onUpgrade(
          "a",
          `[ -e /root/halfway ] || { touch /root/halfway; sleep 600; }
          mkdir -p $(dirname ${dropIn}); printf '[Service]\\nExecStart=/bin/false\\n' >${dropIn}
          touch /root/finished; echo new >/boot/kernel8.img; touch /run/reboot-required`,
        );
        stack.config.nodes.a.patch = "february";
        const failure = stack.upFails();
        await lab.eventually(
          "dpkg",
          async () => (await existing(host.a, "/root/halfway")).length > 0,
          300,
          2,
        );
        await lab.off(host.a);
        await lab.on(host.a);
        assert.match(await failure, /a \(\S+\) is not healthy after its patch[^]*Mend the host/);
        assert.deepEqual(await cordoned(), ["a"]);
        assert.deepEqual([await toolOn("a"), await toolOn("m1")], ["3 installed", "2 installed"]);
        assert.match((await stack.bramble("logs", "a")).stdout, /Patch, which upgrades .*: succeeded/);

        await on(host.a, `rm ${dropIn}; systemctl daemon-reload`);
        await stack.up();
        assert.deepEqual(await cordoned(), []);
      }));

    it("comes back by itself after the rack was shut down", () =>
      change(async () => {
        for (const name of names.toReversed()) await lab.ssh(host[name], "poweroff", { root: true });
        for (const each of hosts) await lab.eventually(`${each} to be off`, () => !lab.isOn(each), 300);
        assert.match(await stack.refused(), /does not answer over SSH/);
        await Promise.all(hosts.toReversed().map((each) => lab.on(each)));
        await onEach("systemctl start k3s-bootstrap");
        await assertReady(stack, withPods);
        await stack.up("--expect-no-changes");
      }));

    it("retires a member and an agent that were off at their removal, once they are back on", () =>
      change(async () => {
        // Under k3s, the agent will come back without the address that the stack has for it.
        if (distribution === "k3s") {
          const lease = vipFor([host.a]);
          await on(host.a, `ip address add ${lease}/24 dev $(ip -o route show default | cut -d' ' -f5)`);
          Object.assign(stack.config.nodes.a, { host: lease, address: lab.address(host.a) });
          await stack.up();
        }
        const gone = [host.m3, host.a];
        await Promise.all(gone.map((each) => lab.off(each)));
        const isDown = async () => !(await stack.nodesThatAre("Ready")).includes("a");
        await lab.eventually("the agent to be missed", isDown, 180, 3);
        delete stack.config.nodes.m3;
        delete stack.config.nodes.a;
        await stack.up();
        assert.doesNotMatch(await stack.preview("--expect-no-changes"), /come back/);

        await Promise.all(gone.map((each) => lab.on(each)));
        await lab.eventually("the agent to join by itself", async () => !(await isDown()), 180, 3);
        const problems = problemsIn(await statusOf(stack, 1));
        for (const name of ["m3", "a"])
          assert.ok(problems.includes(`removed-host-back ${name}`), `${problems}`);
        const lines = linesOf(await stack.preview());
        assert.match(
          lines.a,
          /^came back after its removal; drained, removed from the cluster and uninstalled/,
        );
        assert.match(lines.m3, /^came back after its removal; .*uninstalled/);

        await stack.up();
        for (const each of gone) assert.deepEqual(await existing(each, "/var/lib/bramble"), []);
        await assertReady(
          stack,
          withPods.filter((name) => name in stack.config.nodes),
        );
        await stack.up("--expect-no-changes");
      }));
  });
}
