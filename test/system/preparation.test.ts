import assert from "node:assert/strict";
import { on, useHosts } from "../stories/support/hosts";
import { inFixture, putBundle } from "./support/fixture";

describe("the preparing steps", function () {
  this.timeout("2m");
  const [host] = useHosts(1);
  const run = (script) => inFixture(host, script);
  before(() => putBundle(host));

  describe("swap, on fixture trees", () => {
    const swapping = `
      put /etc/fstab 'LABEL=swap /swap ext4 defaults 0 1' '/swap.img\tnone\tswap\tsw 0 0' '#/old none swap sw'
      for unit in dphys-swapfile zramswap; do
        put /etc/systemd/system/$unit.service '[Install]' WantedBy=multi-user.target
        /usr/bin/systemctl --root=/ enable --quiet $unit.service
      done
      put /etc/rpi/swap.conf '[Main]'
      cover /proc/swaps Filename '/dev/zram0 partition 1 0 100'`;

    it("turns every source off, now and for later boots", async () => {
      const output = await run(`${swapping}
        step 06; calls swapoff; step 06; cat /etc/fstab /etc/rpi/swap.conf.d/*
        for unit in dphys-swapfile.service zramswap.service swap.target; do /usr/bin/systemctl --root=/ is-enabled $unit || true; done`);
      assert.deepEqual(output.split("\n"), [
        "swapoff --all",
        "LABEL=swap /swap ext4 defaults 0 1",
        "# Turned off by Bramble: /swap.img\tnone\tswap\tsw 0 0",
        "#/old none swap sw",
        ...["[Main]", "Mechanism=none", "disabled", "disabled", "masked"],
      ]);
    });

    it("leaves swap and modules to the machine that runs a container", async () => {
      const script = `${swapping}\nmock systemd-detect-virt; step 06; step 08; calls 'swapoff|modprobe|systemctl'`;
      assert.equal(await run(script), "");
    });
  });

  describe("the kernel, on fixture trees", () => {
    it("loads the missing modules, and writes only the sysctls that differ", async () => {
      const output = await run(`
        mount -t tmpfs none /proc/sys/net; cd /proc/sys/net; mkdir -p /sys/module/overlay
        put ipv4/ip_forward 0; put bridge/bridge-nf-call-iptables 1; put bridge/bridge-nf-call-ip6tables 1
        touch -d @0 */*; step 08; calls modprobe; find . -type f -newermt @1 | xargs grep -H .`);
      assert.equal(output, "modprobe br_netfilter\n./ipv4/ip_forward:1");
    });

    it("names a module that cannot be loaded", async () => {
      assert.match(await run(`mock modprobe 'exit 1'; ! step 08`), /cannot load the module overlay/);
    });
  });

  describe("the clock, on fixture trees", () => {
    // Each question to timedatectl takes a minute of the host's uptime.
    const booting = (answer) => `
      cover /proc/uptime '0.0 0'; touch /run/time-client
      mock timedatectl 'n=$(grep -c timedatectl /run/calls); echo "$((n * 60)).0 0" >/proc/uptime; ${answer}'
      step 02; calls timedatectl | wc -l`;

    it("waits for time sync", async () => {
      assert.equal(await run(booting("((n < 2)) && echo no || echo yes")), "2");
    });

    it("goes on when no time server answers, and does not wait again", async () => {
      assert.match(await run(`${booting("echo no")}; step 02`), /^No time server has answered.*\n2$/);
    });

    it("does not wait where nothing would set the clock", async () => {
      assert.equal(await run(`cover /proc/uptime '0.0 0'; step 02; calls timedatectl | wc -l`), "1");
    });
  });

  describe("packages", () => {
    const install = (names) =>
      `export BUNDLE=/opt/bundle ROLE=server STEP_SECONDS=2; source $BUNDLE/lib.sh; (install_packages ${names}) 2>&1 || echo failed`;

    it("gives up on a lock that stays held, and leaves it", async () => {
      const output = await on(
        host,
        `flock /var/lib/dpkg/lock-frontend bash -c '${install("tree")}'; ls /var/lib/dpkg/lock-frontend`,
      );
      assert.match(output, /still busy.*lock-frontend[^]*failed\n\/var\/lib\/dpkg\/lock-frontend$/);
    });

    it("names what apt does not have, and takes no name for a pattern", async () => {
      assert.match(await on(host, install("curl tre.")), /Could not install tre\.\./);
    });

    it("leaves apt alone when all is there, also under a name that is only provided", async () => {
      assert.equal(await run(`mock apt-get; EXTRA_PACKAGES='curl awk' step 14; calls apt-get`), "");
    });

    it("uses zypper where there is no apt, on a fixture tree", async () => {
      const output = await run(`
        mock zypper; mock rpm '[[ $* == *curl ]]'
        mount -t overlay none -o lowerdir=/usr/bin,upperdir=$(mktemp -dp /run),workdir=$(mktemp -dp /run) /usr/bin
        rm /usr/bin/apt-get; EXTRA_PACKAGES='curl nfs-client' step 14; calls zypper`);
      assert.equal(output, "zypper -n install --no-recommends nfs-client");
    });
  });

  describe("files, on fixture trees", () => {
    const odd = "/etc/a b/$(touch x) 100%\\n";
    const files = (content) => [
      { path: "/etc/motd", content },
      { path: "/etc/link", content },
      { path: odd, content: "'$HOME'\n", mode: "0750" },
    ];
    const had = "put /etc/motd theirs; chown pi /etc/motd; chmod 640 /etc/motd; ln -s hosts /etc/link";
    const show = "cat /etc/motd; stat -c '%U %a' /etc/motd; readlink /etc/link; ls '/etc/a b'";
    before(async () => {
      await putBundle(host, { files: files("first\n") }, "/opt/first");
      await putBundle(host, { files: files("second\n") }, "/opt/second");
    });

    it("restores the original, after any number of changes, when the entry goes", async () => {
      const output = await run(`${had}
        BUNDLE=/opt/first step 31; BUNDLE=/opt/second step 31; cat /etc/{motd,link} '${odd}'; stat -c %a '${odd}'
        step 31; ${show}`);
      assert.equal(output, "second\nsecond\n'$HOME'\n750\ntheirs\npi 640\nhosts");
    });

    it("reports an edit as drift, and restores the original at uninstall", async () => {
      const output = await run(`${had}
        BUNDLE=/opt/first step 31; ln -s /opt/first /var/lib/bramble/active; source $BRAMBLE_LIB
        drift_user_files; echo edited >/etc/motd; drift_user_files; undo_user_files; ${show}`);
      assert.equal(output, "/etc/motd was changed\ntheirs\npi 640\nhosts");
    });
  });

  describe("the node's address, on a fixture network", () => {
    it("is the declared one, with its interface, and never the VIP or a VPN's", async () => {
      const output = await run(`
        for link in tun0 end0; do ip link add $link type bridge; ip link set $link up; done
        ip address add 100.64.0.7/24 dev tun0
        for last in 10 11; do ip address add 192.0.2.$last/24 dev end0; done; ip route add default dev end0
        export VIP=192.0.2.10 DECLARED_HOST=pi.local
        step 10; grep ^NODE_ /var/lib/bramble/address; DECLARED_ADDRESS=100.64.0.7 step 10; grep ^NODE_ /var/lib/bramble/address`);
      assert.equal(
        output,
        "NODE_IP=192.0.2.11\nNODE_INTERFACE=end0\nNODE_IP=100.64.0.7\nNODE_INTERFACE=tun0",
      );
    });
  });
});
