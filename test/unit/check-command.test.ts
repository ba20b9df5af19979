import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { parse } from "yaml";
import { checkStackFile } from "../../components/cli/check/findings";
import { readStackFile } from "../../components/cli/check/stack-file";
import { useFolders } from "./support/files";

const root = path.join(__dirname, "../..");
const secure = "{ secure: v1:abc }";
const sound = `config:
  bramble:version: v1.34.3+k3s1
  bramble:nodes:
    pi-1: { host: 192.0.2.11, role: server }
`;
const withKeys = (...keys) => sound + keys.map((key) => `  ${key}\n`).join("");

describe("`bramble check`", () => {
  const folderOf = useFolders();
  const read = (text, project = "bramble") => readStackFile(path.join(folderOf({ text }), "text"), project);
  const found = (text) =>
    checkStackFile(read(text)).map(({ severity, code, key }) => `${severity} ${code} ${key}`);

  /** With no program on PATH, and nothing in the environment. */
  function check(cwd, ...args) {
    const command = [path.join(root, "bin/bramble.js"), "check", ...args];
    return spawnSync(process.execPath, command, { cwd, env: { PATH: cwd }, encoding: "utf8" });
  }

  it("passes the project's own stack files", () => {
    for (const file of [
      "Pulumi.dev.yaml",
      "Pulumi.kubeadm.yaml",
      "Pulumi.rke2.yaml",
      "examples/three-pis.yaml",
      "examples/netboot.yaml",
    ])
      assert.deepEqual(found(fs.readFileSync(path.join(root, file))), [], file);
  });

  it("reads values as Pulumi hands them over", () => {
    const text = `config:
      bramble:version: 1.30
      token: 0123
      bramble:survey: false
      bramble:proxy:
      bramble:reboot: 2026-12-26
      bramble:timeouts: { stepSeconds: 1_000 }
      bramble:api: '{"vip": "192.0.2.10"}'
      bramble:ssh: &ssh { port: 022, user: no }
      bramble:nodes: { a: { ssh: { <<: *ssh, port: 23 } } }
      aws:region: somewhere`;
    assert.deepEqual(read(text).config, {
      version: "1.3",
      token: "83",
      survey: false,
      proxy: "",
      reboot: "2026-12-26 00:00:00 +0000 UTC",
      timeouts: { stepSeconds: 1000 },
      api: { vip: "192.0.2.10" },
      ssh: { port: 18, user: "no" },
      nodes: { a: { ssh: { port: 23, user: "no" } } },
    });
    assert.equal(read(text, "mine").config.token, undefined);
  });

  it("reads a file from Windows like any other", () => {
    assert.deepEqual(read(`\ufeff${sound.replaceAll("\n", "\r\n")}`), read(sound));
  });

  it("counts a secret as set, whatever key it is under, and does not judge it", () => {
    const text = withKeys(
      `bramble:token: ${secure}`,
      `bramble:agentToken: ${secure}`,
      `bramble:ssh: { sudoPassword: ${secure}, port: ${secure} }`,
      `bramble:serverConfig: ${secure}`,
      `bramble:proxy: { url: ${secure} }`,
      `bramble:secrets: { word: ${secure} }`,
      `bramble:registries: { configs: { r.example: { auth: { auth: ${secure} } } } }`,
      `bramble:files: [{ path: /etc/word, content: ${secure} }]`,
    ).replace("192.0.2.11", secure);
    assert.deepEqual(found(text), []);
    assert.ok(read(text).encrypted.includes("files.0.content"));
  });

  it("still finds the faults beside a secret, and in the name of its key", () => {
    assert.deepEqual(
      found(withKeys(`bramble:ssh: { sudoPasword: ${secure}, port: 0 }`, "bramble:secrets: { a: plain }")),
      [
        "refusal unknown-key ssh.sudoPasword",
        "refusal invalid-value ssh.port",
        "warning plain-secret secrets.a",
      ],
    );
  });

  it("refuses an encrypted key that the distribution does not take", () => {
    const keys = [
      "bramble:distribution: kubeadm",
      "bramble:api: { vip: 192.0.2.9 }",
      `bramble:agentToken: ${secure}`,
    ];
    assert.deepEqual(found(withKeys(...keys).replace("+k3s1", "")), ["refusal key-not-supported agentToken"]);
  });

  it("makes its last checks also beside a secret that has a form of its own", () => {
    const source = path.join(folderOf({ large: "x".repeat(90_000) }), "large");
    const files = Array.from({ length: 9 }, (_, index) => ({ path: `/etc/large-${index}`, source }));
    const large = `bramble:files: ${JSON.stringify(files)}`;
    const alone = found(withKeys(large));
    assert.equal(alone.length, 1);
    for (const secret of [`bramble:proxy: { url: ${secure} }`, `bramble:ssh: { port: ${secure} }`])
      assert.deepEqual(found(withKeys(large, secret)), alone);
  });

  it("finds keys that Pulumi would never hand to Bramble", () => {
    assert.deepEqual(
      found(`${withKeys("brambel:timezone: UTC")}bramble:hostname: true\nenvironment: [shared]\n`),
      [
        "refusal key-outside-config bramble:hostname",
        "refusal misspelled-namespace brambel:timezone",
        "warning environment-not-read environment",
      ],
    );
  });

  it("finds a node whose files are too large together", () => {
    const source = path.join(folderOf({ large: "x".repeat(90_000) }), "large");
    const files = Array.from({ length: 9 }, (_, index) => ({ path: `/etc/large-${index}`, source }));
    assert.deepEqual(found(withKeys(`bramble:files: ${JSON.stringify(files)}`)), [
      "refusal bundle-too-large nodes.pi-1",
    ]);
  });

  it("only warns of release files that the checkout lacks", () => {
    assert.deepEqual(found(withKeys("bramble:artifacts: ./not-in-git")), [
      "warning artifacts-not-here artifacts",
    ]);
  });

  it("refuses a file that is no stack file, and never quotes it", () => {
    for (const [text, message] of [
      ["", /no `bramble:` key/],
      ["- hunter2", /no `bramble:` key/],
      [withKeys('bramble:token: "hunter2'), /^Line 5: this is not valid YAML/],
      [withKeys("bramble:version: hunter2"), /^Line 5: .*duplicate key/],
      [withKeys("version: hunter2"), /Both version and bramble:version/],
      [withKeys("bramble:ssh: &a { hunter2: *a }"), /cannot be read/],
      [Buffer.from(`\ufeff${sound}`, "utf16le"), /not UTF-8/],
    ]) {
      assert.throws(
        () => read(text),
        (error) => message.test(error.message) && !error.message.includes("hunter2"),
      );
    }
  });

  it("checks the manifests from the project's folder, and exits with 1 for a fault in one", () => {
    const secret =
      "apiVersion: v1\nkind: Secret\nmetadata: { name: a }\nstringData: { a: '${secrets.word}' }\n";
    const folder = folderOf({
      "project/Pulumi.yaml": "name: bramble\n",
      "project/manifests/secret.yaml": secret,
      "project/stacks/bad.yaml": withKeys("bramble:manifests: [./manifests]"),
      "project/stacks/good.yaml": withKeys(
        "bramble:manifests: [./manifests]",
        `bramble:secrets: { word: ${secure} }`,
      ),
    });
    const good = check(folder, "project/stacks/good.yaml");
    assert.deepEqual([good.status, good.stdout], [0, ""], good.stderr);
    assert.match(good.stderr, /passes[^]*unchecked: secrets.word/);

    const bad = check(folder, "project/stacks/bad.yaml");
    assert.equal(bad.status, 1);
    assert.match(bad.stderr, /secret.yaml.*secrets.word is not set/);
  });

  it("prints JSON whatever it finds", () => {
    const folder = folderOf({ sound: withKeys(`bramble:token: ${secure}`) });
    const passed = check(folder, "sound", "--json");
    assert.equal(passed.status, 0);
    assert.deepEqual(JSON.parse(passed.stdout), {
      file: "sound",
      passed: true,
      findings: [],
      encrypted: ["token"],
    });

    const failed = check(folder, "missing", "--json");
    assert.equal(failed.status, 1);
    assert.equal(JSON.parse(failed.stdout).findings[0].code, "unusable-stack-file");
  });

  it("works as the example workflow calls it", () => {
    const { jobs } = parse(fs.readFileSync(path.join(root, "examples/github/check.yml"), "utf8"));
    const command = jobs.check.steps.at(-1).run.replace("Pulumi.home.yaml", "Pulumi.dev.yaml");
    const env = { ...process.env, npm_config_update_notifier: "false" };
    const { status, stderr } = spawnSync("sh", ["-c", command], { cwd: root, env, encoding: "utf8" });
    assert.equal(status, 0, stderr);
    assert.match(stderr, /Pulumi.dev.yaml passes/);
  });
});
