import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { script } from "../../components/base/scripts";
import { historyOf, parseLog } from "../../components/model/token-log";
import { parseSpec } from "../../components/plan/parse";
import { nextKeyStep } from "../../components/plan/secrets-key";
import { blankStory, builtStory } from "./simulation/built";
import { emptyState } from "./simulation/engine";
import { checkHealthy } from "./simulation/promises";
import { sha256 } from "./simulation/shortcuts";
import { snapshotFile } from "./simulation/story";
import { base } from "./support/config";
import { useFolders } from "./support/files";
import { inLibrary } from "./support/shell";

async function succeed(story) {
  const run = await story.up();
  assert.ok(run.succeeded, run.output);
  return run;
}

const tokensOf = (story) => story.world.host("n1").active.tokens;
const restarted = ({ world }) => world.deeds.filter(({ kind }) => kind === "restart").map(({ name }) => name);

function cutPower(story) {
  for (const fault of ["off", "on"])
    for (const name of Object.keys(story.config.nodes)) story.befall(fault, name);
}

describe("the log of tokens", () => {
  const append = (log, wishes) =>
    execFileSync("sh", ["-c", script("log-tokens.sh")], {
      input: JSON.stringify({ rotate: {}, ...wishes }),
      env: { PATH: process.env.PATH, PULUMI_COMMAND_STDOUT: log },
      encoding: "utf8",
    }).trimEnd();
  const logOf = (...entries) => parseLog(entries.reduce(append, ""));

  it("makes a token for each new value, and keeps it when the setting goes", () => {
    const log = logOf({ rotate: { token: "a" } }, {}, { rotate: { token: "a" } }, { rotate: { token: "b" } });
    const [one, two, three, four] = [1, 2, 3, 4].map(
      (count) => historyOf(log.slice(0, count), "first").renewed,
    );
    assert.match(one.server, /^[0-9a-f]{48}$/);
    assert.deepEqual([two, three], [one, one]);
    assert.notEqual(four.server, one.server);
    assert.equal(four.agent, undefined);
  });

  it("keeps the user's own tokens byte for byte", () => {
    const token = `it's "mine": $(reboot) \\n 100% ünï`;
    assert.deepEqual(historyOf(logOf({ token }, { token: "next" }), "first").serverTokens, [
      "first",
      token,
      "next",
    ]);
  });
});

describe("a `rotate` that cannot work", () => {
  const kubeadm = { distribution: "kubeadm", version: "v1.34.3", api: { vip: "192.0.2.100" } };
  const netboot = {
    nodes: undefined,
    netboot: { candidates: ["192.0.2.11"], candidateDisk: { label: "ssd" } },
  };
  const secretbox = { "secrets-encryption": true, "secrets-encryption-provider": "secretbox" };
  for (const [key, config, cause] of [
    ["agentToken", kubeadm, /kubeadm has no agent token/],
    ["secretsKey", kubeadm, /does not encrypt its Secrets/],
    ["agentToken", { agentToken: "mine" }, /`agentToken` is set/],
    ["token", { adopt: true }, /`adopt` keeps the tokens/],
    ["token", netboot, /keep the old tokens on their disks/],
    ["secretsKey", netboot, /does not reach netbooted servers/],
    ["secretsKey", { serverConfig: secretbox }, /secretbox/],
    [
      "secretsKey",
      { serverConfig: { "kube-apiserver-arg": ["encryption-provider-config=/a"] } },
      /of your own/,
    ],
  ]) {
    it(`is refused: ${cause.source}`, () => {
      const { findings } = parseSpec({ ...base, ...config, rotate: { [key]: "today" } });
      assert.match(findings.find((finding) => finding.key === `rotate.${key}`)?.cause ?? "", cause);
    });
  }
});

describe("a rotation of the tokens", () => {
  const roles = { n1: "server", n2: "server", n3: "server", n4: "agent" };

  it("restarts no agent for the server token, and keeps both ids", async () => {
    const story = await builtStory(roles);
    const ids = () => [story.world.host("n1").mark.owner, story.world.host("n1").clusterId];
    const [before, old] = [ids(), tokensOf(story)];
    story.rotate("token");
    assert.match((await succeed(story)).output, /written earlier for n1, n2, n3 then cannot join/);
    assert.deepEqual(restarted(story), ["n1", "n1", "n2", "n3"]);
    assert.notEqual(tokensOf(story).server, old.server);
    assert.deepEqual([ids(), tokensOf(story).agent], [before, old.agent]);
    delete story.config.rotate;
    await checkHealthy(story);
  });

  it("leaves a cluster that starts by itself, and a run that finishes, wherever it is killed", async () => {
    for (let skip = 0, killed = true; killed; skip += 2) {
      const story = await builtStory(roles);
      const old = tokensOf(story);
      story.rotate("token");
      story.rotate("agentToken");
      ({ killed } = await story.up({ during: [{ before: "any", skip, fault: ["kill"] }] }));
      cutPower(story);
      assert.equal(story.world.hosts.filter(story.world.serves).length, 3);
      await succeed(story);
      assert.ok(!Object.values(tokensOf(story)).some((token) => Object.values(old).includes(token)));
      await checkHealthy(story);
    }
  });

  it("mends a server that went off before it heard of the new token", async () => {
    const story = await builtStory({ ...roles, n4: "server", n5: "server" });
    story.rotate("token");
    await story.up({ during: [{ before: "activate", fault: ["off", "n5"] }] });
    story.world.host("n5").changing = undefined;
    story.befall("on", "n5");
    assert.ok(story.world.host("n5").lockedOut);
    await succeed(story);
    await checkHealthy(story);
  });

  it("never goes to the generated token that the servers were given beside the user's own", async () => {
    const story = blankStory({ n1: "server" });
    story.config.token = "Mine";
    await succeed(story);
    delete story.config.token;
    assert.deepEqual((await story.up()).refusals, ["unfit-new-token"]);
  });

  it("goes together with a move of the whole rack", async () => {
    const story = await builtStory({ n1: "server", n2: "server", n3: "server" });
    story.move({ n1: "198.51.100.11", n2: "198.51.100.12", n3: "198.51.100.13" });
    story.rotate("token");
    await succeed(story);
    await checkHealthy(story);
  });

  it("restores a snapshot from before two rotations, with today's token", async () => {
    const story = await builtStory({ n1: "server" });
    for (const token of ["Second", "Third"]) {
      story.config.token = token;
      await succeed(story);
    }
    story.befall("reimage", "n1");
    story.config.restore = { snapshot: snapshotFile };
    await succeed(story);
    assert.equal(story.world.host("n1").etcd.sealedWith, "Third");
  });

  it("gives an adopted cluster's agents a token of their own, if they held the server's", async () => {
    const story = await builtStory(roles);
    const shared = tokensOf(story).server;
    for (const host of story.world.hosts.filter(({ active }) => active)) {
      const { tokens, facts } = host.active;
      const digests = facts.digests.map((line) => line.replace(/(?<=agent-token=).*/, sha256(shared)));
      host.active = { ...host.active, tokens: { ...tokens, agent: shared }, facts: { ...facts, digests } };
    }
    Object.assign(story, { state: emptyState(), config: { ...story.config, adopt: true } });
    assert.match((await succeed(story)).output, /take `adopt` out, and set rotate.token/);
    delete story.config.adopt;
    story.rotate("token");
    await succeed(story);
    assert.equal(new Set([shared, ...Object.values(tokensOf(story))]).size, 3);
  });

  for (const [keysFor, cause] of [
    [({ agent }) => ({ token: agent }), /agents would hold the server token/],
    [({ server }) => ({ token: "New", agentToken: server }), /agentToken: .*a token that it has replaced/],
    [() => ({ token: `K10${"0".repeat(64)}::server:new` }), /K10 token is an existing cluster's/],
  ]) {
    it(`is refused before any change: ${cause.source}`, async () => {
      const story = await builtStory(roles);
      Object.assign(story.config, keysFor(tokensOf(story)));
      assert.match((await story.up()).output, cause);
      assert.deepEqual(story.run.ran, []);
    });
  }
});

describe("a server's tokens", () => {
  const folderOf = useFolders();
  const setting = `CHANGING_TOKENS=$PWD/changing RETIRED_TOKENS=$PWD/retired TRIED_TOKEN=$PWD/tried ETC=/etc`;
  const bundle = { "root/etc/server-token": "new", "root/etc/agent-token": 'a "quoted", agent' };

  it("are tried in turn, the wanted one first", () => {
    const starts = "for _ in 1 2 3 4; do try_next_token; cat tried; done; ls server/cred";
    const folder = folderOf({ ...bundle, "server/cred/passwd": "" });
    const said = inLibrary(
      folder,
      `${setting}; expect_token server old dropped; expect_token server old new; ${starts}`,
    );
    assert.equal(said, "new\ndropped\nold\nnew");
  });

  it("are tried from the one that has sealed etcd's database", () => {
    const folder = folderOf({
      ...bundle,
      "server/db/etcd/member/snap/db": `\0/bootstrap/${sha256("old").slice(0, 12)}\0`,
    });
    const starts = "for _ in 1 2 3; do try_next_token; cat tried; done";
    assert.equal(inLibrary(folder, `${setting}; expect_token server old new; ${starts}`), "old\nnew\nold");
  });

  it("are reported as spent if they were replaced, or are kept for older snapshots", () => {
    const folder = folderOf({ retired: "server=a=b\nagent=c\n", "active/earlier-tokens": "d\n" });
    assert.equal(inLibrary(folder, `${setting}; retired_digests`), ["c", "a=b", "d"].map(sha256).join("\n"));
  });

  it("count as retired only if the server has held them", () => {
    const change =
      "expect_token server old dropped; expect_token agent a b; retire_tokens new a; cat retired; ls";
    assert.equal(inLibrary(folderOf({}), `${setting}; ${change}`), "server=old\nretired");
  });

  it("are sealed from another token if k3s refuses, as when etcd holds the keys twice", () => {
    const k3s = `RUN=$PWD; http_request() { grep '"old",server' server/cred/passwd >/dev/null; }`;
    const folder = folderOf({ ...bundle, tried: "new" });
    const said = inLibrary(
      folder,
      `${setting}; ${k3s}; expect_token server old new; try_to_seal; cat server/cred/passwd`,
    );
    assert.equal(said, '"a ""quoted"", agent",node,node,k3s:agent\n"old",server,server,k3s:server');
  });
});

describe("a new key for Secrets", () => {
  async function encrypted() {
    const story = blankStory({ n1: "server", n2: "server", n3: "server", n4: "agent" });
    Object.assign(story.config, {
      serverConfig: { "secrets-encryption": true },
      rotate: { secretsKey: "first" },
    });
    await succeed(story);
    assert.deepEqual(restarted(story), []);
    story.rotate("secretsKey");
    return story;
  }
  const keysOf = ({ world }) => ["n1", "n2", "n3"].flatMap((name) => world.host(name).loadedKeys);

  it("restarts each server three times, and none for a server that joins later", async () => {
    const story = await encrypted();
    await succeed(story);
    assert.deepEqual(restarted(story), Array(3).fill(["n1", "n2", "n3"]).flat());
    story.list("n5", "server");
    await succeed(story);
    assert.deepEqual(restarted(story), []);
  });

  it("is finished by the next run, wherever it is killed", async () => {
    const built = await encrypted();
    for (let skip = 0, killed = true; killed; skip += 5) {
      const story = built.fork();
      ({ killed } = await story.up({ during: [{ before: "any", skip, fault: ["kill"] }] }));
      if (skip % 2) cutPower(story);
      await succeed(story);
      assert.deepEqual(keysOf(story), Array(3).fill(story.world.host("n1").etcd.secretsKey));
      assert.notEqual(keysOf(story)[0], "first");
    }
  });

  it("is named as unfinished if the setting is taken out halfway", async () => {
    const story = await encrypted();
    await story.up({ during: [{ before: "restart-node", fault: ["kill"] }] });
    delete story.config.rotate;
    const [, secretsKey] = /did not finish replacing the key[^]*Set it to (\w+) again/.exec(
      (await succeed(story)).output,
    );
    story.config.rotate = { secretsKey };
    await succeed(story);
    assert.ok(!keysOf(story).includes("first"));
    await checkHealthy(story);
  });

  it("is made again after a restore has brought the old one back", async () => {
    const story = await encrypted();
    await succeed(story);
    for (const name of ["n1", "n2", "n3"]) story.befall("reimage", name);
    story.config.restore = { snapshot: snapshotFile };
    await succeed(story);
    assert.ok(!keysOf(story).includes("first"));
  });

  it("goes no further with servers that have different keys at one stage", () => {
    const servers = ["a", "b"].map((name) => ({
      name,
      stamp: `start-${name}`,
      keys: [name],
      changed: false,
    }));
    assert.throws(() => nextKeyStep(servers, ["a"], "k3s"), /do not all have the same keys/);
  });
});
