// Secrets' first key under k3s, and their keys under kubeadm. rotation.test.ts has the stages under k3s.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { parse } from "yaml";
import { script } from "../../components/base/scripts";
import { checkFixedValues } from "../../components/plan/check-fixed";
import { nextKeyStep } from "../../components/plan/secrets-key";
import { nodeSettings } from "../../components/render/bundle";
import { clusterConfiguration } from "../../components/software/kubeadm/config";
import { succeed } from "./remedies/clusters";
import { builtStory } from "./simulation/built";
import { checkHealthy } from "./simulation/promises";
import { sha256 } from "./simulation/shortcuts";
import { snapshotFile } from "./simulation/story";
import { useFolders } from "./support/files";
import { inLibrary } from "./support/shell";
import { entries, specOf } from "./support/world";

describe("a k3s cluster that was made without encryption", () => {
  const servers = ["n1", "n2", "n3"];
  async function asked() {
    const story = await builtStory({ n1: "server", n2: "server", n3: "server", n4: "agent" });
    Object.assign(story.config, { serverConfig: { "secrets-encryption": true }, rotate: { secretsKey: 1 } });
    return story;
  }
  function assertEncrypted({ world }, names = servers) {
    const { secretsKey } = world.host("n1").etcd;
    assert.match(secretsKey, /^key/);
    for (const name of names) assert.deepEqual(world.host(name).loadedKeys, [secretsKey]);
  }

  it("gets it in one run, also beside a new server and a new token, and restarts no agent", async () => {
    const story = await asked();
    story.list("n5", "server");
    story.config.rotate.token = 1;
    await succeed(story);
    const { plan } = story.run;
    assert.ok(plan.hosts[0].actions.some(({ words }) => words === "begins to encrypt Secrets"));
    assert.ok(!story.world.deeds.some(({ kind, name }) => kind === "restart" && name === "n4"));
    assertEncrypted(story, [...servers, "n5"]);
    await checkHealthy(story);
  });

  it("gets it from the next run, wherever one is killed, and whatever befalls a server then", async () => {
    const built = await asked();
    const faults = [[], ["off", "on"], ["reimage"]];
    for (let skip = 0, killed = true; killed; skip += 5) {
      const story = built.fork();
      ({ killed } = await story.up({ during: [{ before: "any", skip, fault: ["kill"] }] }));
      const isWhole = servers.every((name) => story.world.host(name).running);
      for (const fault of isWhole ? faults[skip % 3] : []) story.befall(fault, "n2");
      await succeed(story);
      assertEncrypted(story);
    }
  });

  it("is told that it has no key yet, if rotate.secretsKey is taken out too soon", async () => {
    const story = await asked();
    await story.up({ during: [{ before: "read-secrets-key", fault: ["kill"] }] });
    delete story.config.rotate;
    await succeed(story);
    assert.match(story.run.output, /its Secrets are not encrypted[^]*Give it a value/);
    story.rotate("secretsKey");
    await succeed(story);
    assertEncrypted(story);
  });

  it("is told so too, after the restore of a snapshot from before", async () => {
    const story = await asked();
    await succeed(story);
    for (const name of servers) story.befall("reimage", name);
    Object.assign(story.config, { rotate: {}, restore: { snapshot: snapshotFile } });
    await succeed(story);
    await succeed(story);
    assert.match(story.run.output, /its Secrets are not encrypted/);
  });

  it("cannot go back", async () => {
    const story = await asked();
    await succeed(story);
    Object.assign(story.config, { serverConfig: {}, rotate: {} });
    assert.ok((await story.up()).refusals.includes("fixed-value-changed"));
  });
});

describe("a k3s server's keys for Secrets", () => {
  const folderOf = useFolders();
  const config = "server/cred/encryption-config.json";
  const run = (folder, lines) =>
    inLibrary(folder, `mkdir -p state; KEYS_CHANGED=state/changed SECRETS_ENCRYPTED=true; ${lines}`);
  const read = (folder, name) => fs.readFileSync(path.join(folder, name), "utf8");

  it("begin as a config that encrypts nothing, with k3s's stamp, and older than etcd's copy", () => {
    const folder = folderOf({});
    run(folder, "ensure_encryption_config; secrets_are_plain");
    const [{ providers }] = JSON.parse(read(folder, config)).resources;
    assert.deepEqual(providers.flatMap(Object.keys), ["identity", "aescbc"]);
    assert.equal(run(folder, "secrets_key_stamp"), `start-${sha256(read(folder, config))}`);
    assert.equal(run(folder, "stat -c %Y server/cred/*"), "0\n0");
  });

  it("are left alone if there are any, and not made for a cluster that has not asked", () => {
    const own = folderOf({ [config]: "own" });
    assert.equal(run(own, `ensure_encryption_config; secrets_are_plain || cat ${config}`), "own");
    assert.equal(run(folderOf({}), "SECRETS_ENCRYPTED= ensure_encryption_config; ls"), "state");
  });

  it("count as new for rotate.secretsKey only on a host that has yet to found the cluster", () => {
    const record = "SECRETS_KEY_RECORD=./record SECRETS_KEY=1; record_first_key; text_of record";
    const founding = { "server/bramble-attempt": "KIND=found\n" };
    const etcd = { "server/db/etcd/member/wal/0.wal": "", "server/db/etcd/member/snap/db": "/bootstrap/" };
    assert.equal(run(folderOf(founding), record), "DONE=1");
    assert.equal(run(folderOf({ ...founding, ...etcd }), record), "");
  });

  it("are missed in a restored database only by a server that is told not to encrypt", () => {
    const folder = folderOf({ encrypted: "\0k8s:enc:aescbc:v1:aescbckey-2026:\0", plain: "\0k8s\0" });
    const misses = (setting, file) =>
      run(folder, `if SECRETS_ENCRYPTED=${setting} cannot_read_secrets ${file}; then echo yes; fi`) === "yes";
    assert.ok(misses(false, "encrypted"));
    assert.ok(!misses(false, "plain") && !misses(true, "encrypted") && !misses("", "encrypted"));
  });

  it("go back to that config after a first stage, which etcd may not have, and after no other", () => {
    const stage = `note_keys_before_stage; echo staged >${config}; yield_keys_to_datastore; ensure_encryption_config`;
    run(folderOf({}), `ensure_encryption_config; ${stage}; secrets_are_plain`);
    assert.equal(run(folderOf({ [config]: "own" }), `${stage}; cat ${config}`), "staged");
  });
});

describe("kubeadm.secretsEncryption", () => {
  const specWith = (kubeadm, more = {}) =>
    specOf({
      distribution: "kubeadm",
      version: "v1.34.3",
      api: { vip: "192.0.2.100" },
      nodes: entries("s1"),
      kubeadm,
      ...more,
    });
  const [off, on] = [specWith({}), specWith({ secretsEncryption: true })];
  const withArguments = (...extraArgs) =>
    specWith({ secretsEncryption: true, clusterConfiguration: { apiServer: { extraArgs } } });

  it("adds one flag to the API server's own, and nothing to a cluster that has not asked", () => {
    assert.deepEqual(Object.keys(clusterConfiguration(off).apiServer), ["certSANs"]);
    const { extraArgs } = clusterConfiguration(withArguments({ name: "v", value: "2" })).apiServer;
    assert.deepEqual(extraArgs, [
      { name: "v", value: "2" },
      { name: "encryption-provider-config", value: inLibrary(".", "echo $ENCRYPTION_CONFIG", "kubeadm") },
    ]);
  });

  it("is refused beside a config of the user's own", () => {
    assert.throws(() => withArguments({ name: "encryption-provider-config", value: "/mine" }), /of your own/);
  });

  it("comes on only with rotate.secretsKey, and never goes off", () => {
    const codes = (FIXED, spec) =>
      checkFixedValues({ ...spec.nodes[0], report: { settings: { FIXED, ROLE: "server" } } }, spec).map(
        ({ code }) => code,
      );
    const [wasOff, wasOn] = [off, on].map((spec) => nodeSettings(spec, spec.nodes[0]).FIXED);
    for (const earlier of [wasOff, "{}"]) assert.deepEqual(codes(earlier, on), ["encryption-needs-key"]);
    assert.deepEqual(codes(wasOff, specWith({ secretsEncryption: true }, { rotate: { secretsKey: 1 } })), []);
    assert.deepEqual(codes(wasOn, on), []);
    assert.deepEqual(codes(wasOn, off), ["fixed-value-changed"]);
  });
});

/** The servers' real functions. etcd is a folder, and each API server is the copy of its config that it has read. */
describe("kubeadm's keys for Secrets", () => {
  const folderOf = useFolders();
  const step = script("kubeadm/steps/k3s-59-load-secrets-keys.sh").replace(/^source .*/m, "");

  function cluster() {
    const folder = folderOf({ "etcd/keys": "sealed", token: "first", stored: "identity" });
    const on = (name, lines) =>
      inLibrary(
        folder,
        `mkdir -p ${name}; RUN=${name} ENCRYPTION_CONFIG=${name}/config LOADED_KEYS=${name}/loaded NODE_RECORD=${name}/node
        SECRETS_KEY_RECORD=${name}/record CHANGING_TOKENS=changing RETIRED_TOKENS=retired SECRETS_ENCRYPTED=true READY_SECONDS=0
        wanted_token() { cat token; }
        cipher() { openssl enc -aes-256-cbc -pbkdf2 -iter 1 -a -A -pass "pass:$1" "\${@:2}"; }
        etcd_get() { text_of "etcd/\${1/\\//-}"; }
        etcd_create() { cat >"etcd/\${1/\\//-}"; }
        etcd_ctl() { if [[ $1 == put ]]; then cat >"etcd/\${2##*/}"; else printf '/registry/secrets/a/b\\nk8s:enc:secretbox:v1:%s:\\0x\\ny\\n' "$(<stored)"; fi; }
        patch_all_secrets() { secrets_key_names | sed -n 1p >stored; }
        stop_pods() { text_of ${name}/config >${name}/read; }
        api_reads_keys() { :; }; restart_kubelet() { :; }; api_ready() { :; }; is_activating() { :; }
        ${lines}`,
        "kubeadm",
      );
    const read = (name) => fs.readFileSync(path.join(folder, name), "utf8").trim();
    const keysOf = (name) =>
      parse(read(`${name}/read`)).resources[0].providers.flatMap(({ secretbox }) =>
        secretbox ? secretbox.keys.map(({ name }) => name) : "identity",
      );
    const stateOf = (name) => {
      const lines =
        "secrets_key_stamp; if secrets_key_is_loaded; then echo no; else echo yes; fi; secrets_key_names";
      const [stamp, changed, ...keys] = on(name, lines).split("\n");
      return { name, stamp, changed: changed === "yes", keys };
    };
    /** Takes the steps that the operator would. Each visit is a process of its own, so a kill leaves no other state. */
    function rotate(names, afterEach = () => {}) {
      const { keys: oldKeys } = stateOf(names[0]);
      for (let steps = 0; steps < 12; steps++) {
        const next = nextKeyStep(names.map(stateOf), oldKeys);
        if (next === "done") return;
        if (next.run) on(names[0], `change_secrets_key ${next.run}`);
        else on(next.restart, "restart_node");
        afterEach();
      }
      assert.fail("The rotation does not end.");
    }
    return { on, read, keysOf, rotate };
  }

  it("go from none to one, and then to another, with every Secret in each server's reach", () => {
    const { on, read, keysOf, rotate } = cluster();
    const names = ["a", "b"];
    for (const name of names) on(name, `${step}\nsecrets_are_plain`);
    function assertReadable() {
      const inUse = [read("stored"), ...names.map((name) => keysOf(name)[0])];
      for (const name of names) for (const key of inUse) assert.ok(keysOf(name).includes(key), key);
    }
    const [first, second] = [1, 2].map(() => (rotate(names, assertReadable), read("stored")));
    assert.notEqual(first, second);
    on("new", step);
    for (const name of [...names, "new"]) assert.deepEqual(keysOf(name), [second, "identity"]);
  });

  it("keep the old key while etcd has a Secret under it", () => {
    const { on } = cluster();
    on("a", `${step}\nfor stage in prepare rotate; do change_secrets_key $stage; restart_node; done`);
    assert.throws(
      () => on("a", "patch_all_secrets() { :; }; change_secrets_key reencrypt"),
      /old key is kept[^]*still has 1/,
    );
    assert.match(on("a", "secrets_key_is_loaded; secrets_key_stamp"), /^rotate-/);
  });

  it("follow a new token, and a restore, after which the key counts as not replaced", () => {
    const { on, keysOf, rotate } = cluster();
    on("a", step);
    rotate(["a"]);
    const older = keysOf("a");
    on("a", "cp -r etcd snapshot");
    rotate(["a"]);
    on(
      "a",
      "echo DONE=2 >a/record; rm etcd/keys; printf second >token; echo server=first >changing; reseal_keys; echo sealed >etcd/keys",
    );
    assert.equal(on("a", `${step}\ncat a/record`), "DONE=2");
    on("a", `rm -r etcd; mv snapshot etcd; echo first >earlier-tokens; ${step}\n[[ ! -e a/record ]]`);
    assert.deepEqual(keysOf("a"), older);
  });

  it("stay as they are at a boot, unless the server has missed the dropping of its key", () => {
    const { on, read, rotate } = cluster();
    on("a", step);
    rotate(["a"]);
    on("away", step);
    const boot = `is_activating() { false; }; wanted_token() { echo replaced; }\n${step}`;
    on("away", boot);
    assert.equal(read("away/read"), read("a/read"));
    rotate(["a"]);
    assert.throws(() => on("away", boot), /do not open with this stack's token/);
    assert.equal(read("away/read"), "");
  });

  it("keep a server from joining without them, and are put back if their file is changed", () => {
    const { on, rotate } = cluster();
    on("a", step);
    rotate(["a"]);
    assert.throws(() => on("b", `SECRETS_ENCRYPTED=\n${step}`), /would not read them/);
    assert.equal(on("a", "echo >a/config; drift_encryption_config"), "a/config was changed");
    assert.equal(on("a", `${step}\ndrift_encryption_config`), "");
  });
});
