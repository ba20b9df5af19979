import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { parseSpec } from "../../components/plan/parse";
import { imageName } from "../../components/software/bootserver/image-inputs";
import * as lab from "../lab/client";
import { macOf } from "./support/boot-server";
import { on, reimage, withRole } from "./support/hosts";
import { killAt } from "./support/interruption";
import {
  awaitCluster,
  awaitSteps,
  boot,
  discard,
  listedName,
  netbootStack,
  unlistedName,
  useDarkHosts,
} from "./support/netboot";
import { olderVersion, version } from "./support/stack";

const light = { bootstrapHttp: false, serverConfig: { disable: ["traefik"] } };
const bootsOf = (hosts) => Promise.all(hosts.map((host) => on(host, "cat /proc/sys/kernel/random/boot_id")));
const rowsOf = (preview) =>
  [...preview.matchAll(/^ +(node-\S+) +(?:server|agent) +(.*)$/gm)].map((row) => row.slice(1));

/** How many times each host has booted from the stack's seeds. */
function bootCounts(stack, hosts) {
  const requests = fs.readFileSync(lab.requestLog, "utf8").split("\n");
  const isSeed = (line) => line.includes(`/${stack.name}/`) && line.includes("/user-data ");
  return hosts.map(
    (host) => requests.filter((line) => line.startsWith(`${lab.address(host)} `) && isSeed(line)).length,
  );
}

describe("netboot: `reboot` upgrades three servers and an agent that have no disks", function () {
  this.bail(true);
  const hosts = useDarkHosts(4);
  const [a, b, c, d] = hosts;
  const names = [...[a, b, c].map(listedName), unlistedName(d)];
  const knownHosts = path.join(lab.home, ".ssh", process.env.BRAMBLE_LAB_KNOWN_HOSTS);
  let stack, cluster;

  before(async () => {
    const config = { ...light, version: olderVersion, reboot: "first" };
    stack = await netbootStack({ candidates: [a, b, c].map(lab.address) }, config);
    // A key that is wrong for every host, which neither stops the rollout nor is touched by it.
    const key = fs.readFileSync(path.join(lab.home, ".ssh/id_ed25519.pub"), "utf8");
    fs.writeFileSync(knownHosts, `${hosts.map(lab.address)} ${key}`);
  });
  after(() => discard(stack));

  it("takes the value that the stack begins with for no request", async () => {
    await stack.up();
    await stack.connect();
    await Promise.all([boot(stack, "candidate", a, b, c), boot(stack, "agent", d)]);
    await awaitSteps(...hosts);
    await awaitCluster(stack, names.slice(0, 3), names.slice(3));
    await stack.kubectl("create", "configmap", "made-by-hand", "--from-literal=says=still here");
    await stack.kubectl("cordon", names[2]);
    cluster = await stack.clusterId();
    assert.match(await stack.assertNoDiff(), /No host changes until it next boots/);
  });

  it("says at preview what it will do to each node, servers first", async () => {
    Object.assign(stack.config, { version, reboot: "second" });
    const words = `drain and reboot; upgrade ${olderVersion} -> ${version}; loses its local volumes`;
    assert.deepEqual(
      rowsOf(await stack.preview()),
      names.map((name, index) => [name, index < 3 ? `${words}; joins etcd anew` : words]),
    );
  });

  it("is killed as the second server goes down, and the next run reboots no node twice", async () => {
    const known = fs.readFileSync(knownHosts, "utf8");
    await killAt(stack, new RegExp(`waiting: ${names[1]} has not come back`));
    const preview = await stack.preview();
    assert.match(preview, new RegExp(`Already rebooted: ${names[0]}`));
    await stack.up();

    assert.deepEqual(bootCounts(stack, hosts), [2, 2, 2, 2]);
    assert.equal(fs.readFileSync(knownHosts, "utf8"), known);
  });

  it("leaves the same cluster and its objects, on the new version", async () => {
    assert.equal(await stack.clusterId(), cluster);
    assert.equal((await stack.get("configmap", "made-by-hand")).data.says, "still here");
    assert.deepEqual(await stack.nodesThatAre("EtcdIsVoter"), names.slice(0, 3));
    assert.deepEqual(await stack.nodesThatAre("Ready"), names.toSorted());
    for (const { metadata, spec, status } of (await stack.get("nodes")).items) {
      assert.equal(status.nodeInfo.kubeletVersion, version);
      assert.equal(Boolean(spec.unschedulable), metadata.name === names[2], metadata.name);
    }
    await stack.assertNoDiff();
  });

  it("refuses a downgrade, and any reboot while a server is down", async () => {
    const boots = await bootsOf([a, b, d]);
    Object.assign(stack.config, { version: olderVersion, reboot: "third" });
    assert.match(await stack.refused(), /would be a downgrade/);
    stack.config.version = version;
    await lab.off(c);
    assert.match(
      await stack.upFails(),
      new RegExp(`not ready for it:\\s+${names[2]} .* does not answer over SSH`),
    );
    assert.deepEqual(await bootsOf([a, b, d]), boots);
  });
});

describe("netboot: `reboot` with one server", function () {
  this.bail(true);
  const [host] = useDarkHosts(1);
  const disk = { path: "/dev/sda", format: true };
  let stack;

  before(async () => {
    stack = await netbootStack({ candidates: [lab.address(host)], candidateDisk: disk }, light);
    await stack.up();
    await stack.connect();
    await lab.reimage(host);
    await lab.off(host);
    await lab.disk(host, "2G");
  });
  after(async () => {
    await lab.disk(host, "out");
    discard(stack);
  });

  it("refuses while no API answers", async () => {
    stack.config.reboot = 1;
    assert.match(await stack.refused(), /the running nodes cannot be found[^]*take `reboot` out/);
  });

  it("refuses another disk than the one that has the cluster", async () => {
    await boot(stack, "candidate", host);
    await awaitSteps(host);
    stack.config.netboot.candidateDisk = { label: "other" };
    assert.match(
      await stack.refused(),
      /has etcd's data on \/dev\/sda[^]*Put the earlier netboot.candidateDisk back/,
    );
    stack.config.netboot.candidateDisk = disk;
  });

  it("reboots nothing while an old copy of the seed is served", async () => {
    const boots = await bootsOf([host]);
    Object.assign(stack.config.netboot, { folder: path.join(stack.folder, "seeds") });
    stack.config.timezone = "Europe/Oslo";
    assert.match(await stack.upFails(), /has another seed than this run wrote.\s+Serve what is now in/);
    assert.deepEqual(await bootsOf([host]), boots);
  });

  it("keeps the cluster on its disk once the seed is served, and loses the root", async () => {
    await stack.kubectl("create", "configmap", "made-by-hand");
    await on(host, "touch /root/left-behind");
    const served = path.join(lab.www, stack.name);
    fs.cpSync(stack.config.netboot.folder, served, { recursive: true });
    assert.match(await stack.preview(), /The API is down while node-\S+ restarts/);
    await stack.up();
    stack.config.netboot.folder = served;

    assert.equal(
      await on(host, "test ! -e /root/left-behind; readlink /etc/localtime | grep -o Oslo"),
      "Oslo",
    );
    await stack.get("configmap", "made-by-hand");
    assert.equal((await stack.get("node", listedName(host))).spec.unschedulable, undefined);
  });

  it("needs no host for a later change", async () => {
    await lab.off(host);
    stack.config.timezone = "UTC";
    assert.match(await stack.preview(), /No host changes until it next boots/);
    await stack.up();
  });
});

// The image is a placeholder, and the story plays the node's firmware, which takes whichever generation is published.
describe("netboot: `reboot` with a boot server", function () {
  this.bail(true);
  const [server, host] = useDarkHosts(2);
  const folderOf = (name) => path.join(lab.home, "../hosts", name);
  const published = () =>
    path.basename(fs.readlinkSync(path.join(folderOf(server), "root/srv/bramble/current")));
  const seedUrl = () => `http://${lab.address(server)}:6480/${published()}/seed/`;
  const zone = () => on(host, "readlink /etc/localtime");
  let stack, firmware;

  before(async () => {
    await Promise.all([reimage(server), lab.reimage(host).then(() => lab.off(host))]);
    await lab.disk(host, "2G");
    stack = await netbootStack(
      {
        candidates: [lab.address(host)],
        candidateDisk: { path: "/dev/sda", format: true },
        machines: [macOf(host)],
        image: { architectures: ["amd64"], memoryGB: 8 },
      },
      { ...light, nodes: { boot: withRole("bootserver", server) }, timezone: "Europe/Oslo" },
    );
    const placeholder = fs.readFileSync(path.join(__dirname, "support/placeholder-image.sh"), "utf8");
    await on(server, `bash -s ${imageName(parseSpec(stack.config).spec, "amd64")}`, placeholder);
    await stack.up();
    await stack.connect();
    await lab.netboot(host, seedUrl());
    await awaitSteps(host);
    const file = path.join(folderOf(host), "seed-url");
    firmware = setInterval(
      () => fs.readFileSync(file, "utf8") === seedUrl() || fs.writeFileSync(file, seedUrl()),
      200,
    );
  });
  after(async () => {
    clearInterval(firmware);
    await lab.disk(host, "out");
    discard(stack);
  });

  it("refuses while the boot server is off, or would not answer the node", async () => {
    stack.config.reboot = 1;
    stack.config.netboot.machines = ["02:77:00:00:02:01"];
    assert.match(
      await stack.refused(),
      new RegExp(`could not boot again. Its first MAC address is ${macOf(host)}`),
    );
    stack.config.netboot.machines = [macOf(host)];
    await lab.off(server);
    assert.match(await stack.upFails(), /boot \(\S+\) does not answer over SSH/);
    await lab.on(server);
  });

  it("publishes a new seed and reboots the node into it, in one run, and leaves the boot server up", async () => {
    const [cluster, boots] = [await stack.clusterId(), await bootsOf([server])];
    assert.match(await zone(), /Oslo/);
    stack.config.timezone = "Europe/Paris";
    assert.match(await stack.preview(), /publishes a new generation[^]*node-\S+ +server +drain and reboot/);
    await stack.up();
    assert.match(await zone(), /Paris/);
    assert.deepEqual([await stack.clusterId(), await bootsOf([server])], [cluster, boots]);
    assert.match(await stack.assertNoDiff(), /The boot server does not change/);
  });
});
