// A boot server with real dnsmasq and nginx, on a host that already runs both, beside the lab's own dnsmasq as the
// router. The images are placeholders, and the machines are test/lab/boot-client.py. Other stories build the real ones.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { parseSpec } from "../../components/plan/parse";
import { imageName } from "../../components/software/bootserver/image-inputs";
import * as lab from "../lab/client";
import {
  answersTo,
  argument,
  assertPisBoot,
  bootAs,
  macOf,
  offersTo,
  pi3Mac,
  serial,
} from "./support/boot-server";
import { existing, fetchUrl, install, on, useHosts, withRole } from "./support/hosts";
import { Stack } from "./support/stack";
import { problemsIn, statusOf } from "./support/status";

const accessViolation = 69;

describe("a boot server", function () {
  this.bail(true);
  const [server, candidate, agent, stranger] = useHosts(4);
  const [router, address] = ["10.77.0.1", lab.address(server)];
  const units = "bramble-dnsmasq bramble-nginx bramble-requests bramble-admit";
  let stack, rules, first;

  const starts = () => on(server, `systemctl show -p InvocationID --value ${units} nginx pihole`);
  const seedUrl = (got) => argument(got, "ds").replace("nocloud;s=", "");
  const statusCode = (host, url) => on(host, `curl -s --path-as-is -o /dev/null -w '%{http_code}' '${url}'`);
  const seedOf = async (host) => on(host, `curl -fsS ${seedUrl(await bootAs(host, "pi5"))}user-data`);
  const published = async () => argument(await bootAs(agent, "pi4"), "bramble.generation");

  async function plantImages(host) {
    const script = fs.readFileSync(path.join(__dirname, "support/placeholder-image.sh"), "utf8");
    const { spec } = parseSpec(stack.config);
    for (const each of spec.netboot.image.architectures)
      await on(host, `bash -s ${imageName(spec, each)}`, script);
  }

  async function assertHostsOwnWork() {
    assert.equal((await fetchUrl(`http://${address}/`)).status, 200);
    assert.equal(
      await on(server, "systemctl is-active pihole; stat -c %U /var/lib/nginx/body"),
      "active\nwww-data",
    );
  }

  before(async () => {
    await install(server, "ufw", "nginx", "dnsmasq-base");
    await on(server, "ufw allow 22/tcp; ufw allow 80/tcp; ufw --force enable; systemctl start nginx");
    rules = await on(server, "ufw show added");
    stack = await Stack.create({
      nodes: { boot: withRole("bootserver", server) },
      netboot: {
        candidates: [lab.address(candidate)],
        machines: [macOf(candidate), macOf(agent), pi3Mac],
        image: { architectures: ["arm64", "amd64"], memoryGB: 8 },
      },
    });
    await plantImages(server);
  });
  afterEach(async function () {
    if (this.currentTest.state !== "failed") return;
    const journal = await lab.ssh(server, "journalctl -u 'bramble-*' -u k3s-bootstrap -n 60 -o cat", {
      root: true,
    });
    console.log(journal.stdout);
  });
  after(() => stack.discard());

  it("refuses a host that is a DHCP server itself, and a port that is taken", async () => {
    const pihole = "systemd-run --unit pihole dnsmasq -k --conf-file=/dev/null --no-resolv";
    // It has a range for no network that exists, and so answers nobody.
    await on(server, `${pihole} --dhcp-range=192.0.2.1,static`);
    stack.config.netboot.httpPort = 80;
    const output = await stack.refused();
    assert.match(output, /67\/udp \(dnsmasq\)[^]*have the router hand out the addresses/);
    assert.match(output, /80\/tcp \(nginx\)[^]*Set netboot.httpPort to a free port/);
    await on(server, `systemctl stop pihole; ${pihole}`);
    delete stack.config.netboot.httpPort;
  });

  it("is set up beside the host's own dnsmasq and nginx, and then shows no diff", async () => {
    assert.match(await stack.preview(), /boot +bootserver +new at \S+; the boot service is set up/);
    assert.match(await stack.up(), /boot serves the boot network/);
    assert.match(await stack.assertNoDiff(), /No node changes/);
    await assertHostsOwnWork();
    assert.match(await on(server, "ufw status"), /67\/udp +ALLOW[^]*6480\/tcp +ALLOW/);
    assert.equal(fs.existsSync(path.join(lab.checkout, "netboot", stack.name)), false);
  });

  it("hands out no address, and gives a Pi 3B+, 4 and 5 every file", async () => {
    const { offers } = await bootAs(agent, "pi4");
    assert.deepEqual(offers.map((offer) => [offer.server, offer.address]).sort(), [
      [router, lab.address(agent)],
      [address, "0.0.0.0"],
    ]);
    await assertPisBoot(agent, server);
    first = await published();
  });

  it("gives a PC iPXE, by BIOS and by UEFI, and iPXE its script", async () => {
    assert.deepEqual(Object.keys((await bootAs(agent, "bios")).files), ["undionly.kpxe"]);
    assert.deepEqual(Object.keys((await bootAs(agent, "uefi")).files), ["snponly.efi"]);
    const urls = (await bootAs(agent, "ipxe")).commandLine.match(/http:\S+\/amd64\/\S+/g);
    assert.deepEqual(await Promise.all(urls.map((url) => statusCode(agent, url))), ["200", "200", "200"]);
  });

  it("gives the candidates' seed to a candidate alone", async () => {
    const { userData } = await stack.outputs();
    assert.equal(await seedOf(candidate), userData.candidate.trim());
    assert.equal(await seedOf(agent), userData.agent.trim());
    const seed = seedUrl(await bootAs(agent, "pi4"));
    for (const name of ["meta-data", "vendor-data", "network-config"])
      assert.equal(await statusCode(agent, seed + name), "200");
    for (const name of ["candidate/user-data", "../arm64/../seed/candidate/user-data", "candidate", ""])
      assert.equal(await statusCode(agent, seed + name), "404", name);
    const byTftp = await lab.ssh(
      agent,
      `curl -sS --path-as-is tftp://${address}/../seed/candidate/user-data`,
    );
    assert.equal(byTftp.status, accessViolation, byTftp.stderr);
    for (const user of ["pi", "www-data", "dnsmasq -g bramble-boot"])
      await on(server, `! runuser -u ${user} -- cat /srv/bramble/current/seed/candidate/user-data`);
    assert.equal(await statusCode(server, `${seed}user-data`), "403");
    assert.doesNotMatch(stack.transcript, /PRIVATE KEY/);
  });

  it("gives an unlisted machine no answer and no seed, and shows it in status", async () => {
    assert.deepEqual(await answersTo(stranger, "pi5"), [router]);
    const seed = seedUrl(await bootAs(agent, "pi4"));
    assert.equal(await statusCode(stranger, `${seed}user-data`), "403");
    const status = await statusOf(stack, 1);
    assert.deepEqual(problemsIn(status), ["api-down"]);
    assert.deepEqual(status.bootServer.booted, [
      { address: lab.address(agent), seed: "agent", generation: first },
      { address: lab.address(candidate), seed: "candidate", generation: first },
    ]);
    // Other stories' machines share this network.
    const ignored = status.bootServer.ignored.map(({ mac }) => mac);
    assert.deepEqual(
      [stranger, agent].map(macOf).filter((mac) => ignored.includes(mac)),
      [macOf(stranger)],
    );
    assert.match((await stack.bramble("status")).stdout, new RegExp(`${macOf(stranger)} +${serial} +Pi 5`));
    assert.match((await stack.bramble("logs", "boot", "--lines", "200")).stdout, /proxy-ignored/);
  });

  it("answers that machine once it has its line, with no restart and no new generation", async () => {
    const before = await starts();
    stack.config.netboot.machines.push(macOf(stranger));
    await stack.up();
    const got = await bootAs(stranger, "pi5");
    assert.equal(argument(got, "bramble.generation"), first);
    assert.equal(await statusCode(stranger, `${seedUrl(got)}user-data`), "200");
    assert.equal(await starts(), before);
  });

  it("answers any Pi when it is told to, and still no laptop", async () => {
    stack.config.netboot.machines.pop();
    stack.config.netboot.anyPi = true;
    await stack.up();
    for (const model of ["bios", "uefi", "ipxe"])
      assert.deepEqual(await answersTo(stranger, model), [router]);
    assert.doesNotMatch(await seedOf(stranger), /PRIVATE KEY-/);
  });

  it("publishes a new seed, and lets a machine that has begun to boot the last one finish", async () => {
    delete stack.config.netboot.anyPi;
    stack.config.timezone = "Europe/Paris";
    const begun = await bootAs(agent, "pi4");
    await stack.up();
    assert.deepEqual(await answersTo(stranger, "pi5"), [router]);
    assert.match(await seedOf(agent), /TIME_ZONE=Europe\/Paris/);
    assert.equal(
      await on(agent, `curl -fsS tftp://${address}/${first}/cmdline.txt`),
      begun.commandLine.trim(),
    );
    assert.doesNotMatch(await on(agent, `curl -fsS ${seedUrl(begun)}user-data`), /TIME_ZONE=Europe/);
  });

  it("goes back to the generation that status names, here along with a reboot", async () => {
    const bootId = () => on(server, "cat /proc/sys/kernel/random/boot_id");
    const before = await bootId();
    stack.config.nodes.boot.reboot = "once";
    stack.config.netboot.generation = (await statusOf(stack, 1)).bootServer.kept[0];
    await stack.up();
    assert.equal(await published(), first);
    assert.notEqual(await bootId(), before);
    delete stack.config.netboot.generation;
  });

  it("reports drift, and mends it", async () => {
    await on(
      server,
      "systemctl stop bramble-nginx; rm /srv/bramble/machines /srv/bramble/previous/tftp/cmdline.txt; ufw delete allow 69/udp",
    );
    const preview = await stack.preview();
    for (const drift of [/bramble-nginx.service is not running/, /machines was changed/, /ufw lacks rules/])
      assert.match(preview, drift);
    await stack.up();
    assert.match(await seedOf(agent), /TIME_ZONE=Europe\/Paris/);
    await stack.preview("--expect-no-changes");
  });

  it("serves again after a power cut, also if its address comes late", async () => {
    const before = await published();
    await lab.off(server);
    assert.deepEqual(problemsIn(await statusOf(stack, 1)), ["unreachable boot", "api-down"]);
    await lab.on(server);
    await lab.eventually("the boot server", async () => (await published()) === before);

    const late = `ip address del ${address}/24 dev eth0; systemctl restart ${units}; sleep 5;
      ip address add ${address}/24 dev eth0; ip route replace default via ${router}; touch /run/address-is-back`;
    await on(server, `systemd-run --no-block bash -c 'sleep 1; ${late}'`);
    await lab.eventually("its address", () => on(server, "test -e /run/address-is-back"));
    await lab.eventually("its seed", () => seedOf(agent));
  });

  it("is not forgotten while it is off, and is uninstalled when its entry is deleted", async () => {
    const { nodes } = stack.config;
    delete stack.config.nodes;
    stack.config.netboot.folder = path.join(stack.folder, "seeds");
    assert.match(await stack.preview(), /The boot server boot will be uninstalled/);
    await lab.off(server);
    assert.match(await stack.upFails(), /may still serve the cluster's keys[^]*BRAMBLE_GIVE_UP=boot/);
    await lab.on(server);
    await on(server, "systemd-run --unit pihole dnsmasq -k --conf-file=/dev/null --no-resolv");
    await stack.up();
    await assertUninstalled(server);
    assert.equal(await on(server, "ufw show added"), rules);
    await assertHostsOwnWork();
    stack.config.nodes = nodes;
  });

  it("moves to another host only under a new name, and installs nginx there without its web site", async () => {
    delete stack.config.netboot.image.architectures;
    await Promise.all([plantImages(server), plantImages(stranger)]);
    await stack.up();
    stack.config.nodes = { boot: withRole("bootserver", stranger) };
    assert.match(await stack.refused(), /is a new host[^]*give the entry another name too/);
    stack.config.nodes = { second: withRole("bootserver", stranger) };
    await stack.up();
    await assertUninstalled(server, lab.address(stranger));
    assert.match(await seedOf(candidate), /PRIVATE KEY-/);
    assert.equal(await on(stranger, "ss -Htln sport = :80; systemctl is-enabled nginx || true"), "disabled");
  });

  it("takes every listed machine for a Pi while it has no image for a PC", async () => {
    const offers = await offersTo(agent, "bios");
    assert.equal(offers.find(({ pxe }) => pxe).menu, "Raspberry Pi Boot");
  });

  it("is uninstalled by a destroy", async () => {
    await stack.destroy();
    await assertUninstalled(stranger);
  });

  async function assertUninstalled(host, ...successors) {
    assert.deepEqual(await answersTo(agent, "pi4"), [router, ...successors]);
    const paths = [
      "/srv/bramble",
      "/var/lib/bramble",
      "/etc/systemd/system/bramble-*.service",
      "/usr/local/*/bramble*",
    ];
    assert.deepEqual(await existing(host, ...paths), []);
    assert.equal(await on(host, "getent passwd bramble-boot || getent group bramble-boot || true"), "");
  }
});
