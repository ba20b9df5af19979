import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import * as lab from "../lab/client";
import { cardFile, writeCards } from "./support/cards";
import { member } from "./support/family";
import { existing, hostNames, on, reimage, starts } from "./support/hosts";
import { assertSecretsKept } from "./support/secrets";
import { agent, server, Stack } from "./support/stack";

const snippet = `\ufeffwrite_files:\r
  - { path: /root/mine, permissions: 0640, content: "0755" }\r
runcmd:\r
  - [cp, -p, /root/mine, /root/copied]\r
`;

describe(`${member.name} hosts booted from their cards`, function () {
  this.bail(true);
  const [one, two, three] = hostNames(3);
  let stack, logStart;

  const card = (name, file) => cardFile(stack, name, file);
  const journal = (host) => on(host, "journalctl -u k3s-bootstrap -o cat");
  const downloads = (host) =>
    fs
      .readFileSync(lab.requestLog, "utf8")
      .slice(logStart)
      .split("\n")
      .filter((line) => line.startsWith(`${lab.address(host)} `) && line.includes("/releases/"));
  const state = async () => (await lab.run(["pulumi", "stack", "export", "--stack", stack.name])).stdout;

  before(async () => {
    await lab.up(0);
    stack = await Stack.create({ nodes: { one: server(one), two: agent(two) }, bootstrapHttp: false });
    stack.config.firstBoot = {
      authorizedKeys: ["~/.ssh/id_ed25519.pub"],
      snippets: [stack.write("mine.yaml", snippet)],
    };
    logStart = fs.readFileSync(lab.requestLog, "utf8").length;
  });
  after(async () => {
    await Promise.all([one, two, three].map((host) => lab.lab("off", host)));
    stack.discard();
  });

  it("writes private cards, which git ignores, before any host is up", async () => {
    assert.match((await writeCards(stack)).stderr, /hold secrets/);
    for (const file of ["user-data", "meta-data", "network-config"]) {
      assert.equal(fs.statSync(card("two", file)).mode & 0o777, 0o600);
    }
    assert.deepEqual(await stack.outputs(), {});
    const git = (...args) => spawnSync("git", args, { cwd: stack.folder, encoding: "utf8" }).stdout;
    git("init");
    assert.equal(git("status", "--porcelain"), "?? mine.yaml\n?? stack.yaml\n");
  });

  it("prepares a server and an agent, and founds nothing", async () => {
    await reimage(one, card("one"));
    await reimage(two, card("two"));
    for (const host of [one, two]) {
      await lab.eventually(`${host} to look for a cluster`, async () => {
        assert.match(await journal(host), /There is no server to join/);
      });
      assert.deepEqual(await existing(host, `${member.data}/{server,agent}`), []);
      assert.equal(await on(host, "stat -c %a /root/copied; cat /root/copied"), "640\n0755");
      assert.equal(await on(host, "systemctl show -p Restart --value k3s-bootstrap"), "on-failure");
    }
  });

  it("founds with `pulumi up`, which downloads nothing again", async () => {
    const before = [one, two].map(downloads);
    assert.ok(before.every((lines) => lines.length > 0));
    await stack.up();
    await stack.connect();
    assert.deepEqual(await stack.nodesThatAre("Ready"), ["one", "two"]);
    assert.deepEqual([one, two].map(downloads), before);
    assert.equal(await on(two, "systemctl show -p Restart --value k3s-bootstrap"), "no");
  });

  it("writes a further card without changing the living stack", async () => {
    const read = () => ["user-data", "meta-data"].map((file) => fs.readFileSync(card("two", file), "utf8"));
    const [stateBefore, cardBefore] = [await state(), read()];
    assert.match(stateBefore, /command:local:Command/);
    stack.config.nodes.three = agent(three);
    await writeCards(stack);
    assert.ok((await state()) === stateBefore, "the state changed");
    assert.deepEqual(read(), cardBefore);
    await reimage(three, card("three"));
  });

  it("deletes nothing when the command's variable strays into a `pulumi up`", async () => {
    const stray = ["env", `BRAMBLE_CARDS_EXCHANGE=${stack.folder}`];
    const { status, stdout } = await lab.run([...stray, ...stack.command("up", "--yes", "--skip-preview")]);
    assert.notEqual(status, 0);
    assert.match(stdout, /is for `bramble cards` alone/);
    assert.doesNotMatch(stdout, /delet/);
    assert.ok((await stack.outputs()).kubeconfig);
  });

  it("lets that agent join by itself, and takes it over without a restart", async () => {
    await lab.eventually("three to join", () => on(three, "systemctl is-active k3s-bootstrap"), 120);
    assert.deepEqual(await stack.nodesThatAre("Ready"), ["one", "three", "two"]);
    const before = [await starts(one, two, three), downloads(three)];
    await stack.up();
    assert.deepEqual([await starts(one, two, three), downloads(three)], before);
  });

  it("leaves a node alone when cloud-init's command comes after `pulumi up`", async () => {
    assert.match(await on(three, "bash /var/lib/bramble/staged/first-boot.sh"), /left as it is/);
    const paths = ["/var/lib/bramble/applied", "/etc/systemd/system/k3s-bootstrap.service.d/retry.conf"];
    assert.deepEqual(await existing(three, ...paths), [paths[0]]);
  });

  it("takes back a node that was re-imaged with its card, and is being turned away", async () => {
    await reimage(two, card("two"));
    await lab.eventually(
      "two to try",
      () => on(two, `journalctl -u ${member.units.agent} | grep -qi 'password rejected'`),
      120,
    );
    assert.match(await stack.up(), /evicting the earlier two/);
    const { status } = await stack.get("node", "two");
    assert.equal(status.nodeInfo.bootID, await on(two, "cat /proc/sys/kernel/random/boot_id"));
  });

  it("keeps the secrets where they belong", () => assertSecretsKept(stack, [one], [two, three]));
});
