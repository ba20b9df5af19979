import assert from "node:assert/strict";
import { textOf } from "../../components/base/findings";
import { library } from "../../components/base/scripts";
import { backupsOf, formatBackups } from "../../components/cli/backup";
import { checkBackups } from "../../components/cli/status/backups";
import { parseRepository } from "../../components/config/repository";
import { nodePassword } from "../../components/features/backup/access";
import { has } from "../../components/model/actions";
import { vitalFacts } from "../../components/model/vitals";
import { parseSpec } from "../../components/plan/parse";
import { renderBundle } from "../../components/render/bundle";
import { backupConfig as backup } from "./simulation/backups";
import { base } from "./support/config";
import { reported } from "./support/facts";
import { namesDefinedIn } from "./support/shell-source";
import { entries, healthy, planOf, specOf } from "./support/world";

const kubeadm = { distribution: "kubeadm", version: "v1.34.3", api: { vip: "192.0.2.100" } };

function bundlesOf(config) {
  const spec = specOf(config);
  const materials = {
    owner: { id: "id", stack: "stack" },
    digestKey: "key",
    tokens: { server: "ServerToken", agent: "AgentToken" },
    local: { steps: [], texts: {}, artifacts: [] },
  };
  return Object.fromEntries(spec.nodes.map((node) => [node.name, renderBundle(spec, node, materials)]));
}

describe("`backup`", () => {
  it("takes a repository as restic spells it", () => {
    const sftp = { kind: "sftp", user: "me", host: "nas", port: "22" };
    for (const [text, expected] of Object.entries({
      "s3:s3.amazonaws.com/bucket/": { kind: "s3", url: "s3:s3.amazonaws.com/bucket" },
      "s3:http://nas:9000/bucket/a/b": { kind: "s3" },
      "sftp:me@nas:/my backups": sftp,
      "sftp:me@nas:backups": sftp,
      "sftp://me@[2001:db8::1]:2222//srv": { ...sftp, host: "2001:db8::1", port: "2222" },
      "/mnt//nas/../disk/": { kind: "folder", url: "/mnt/disk" },
    }))
      assert.deepEqual(parseRepository(text), { url: text, ...expected });
  });

  it("refuses what it would misread, without repeating it", () => {
    for (const wrong of [
      ...[
        "backups",
        "s3://bucket/x",
        "s3:https://host",
        "s3:https://me:hunter2@host/bucket",
        "rest:https://host/x",
      ].map((repository) => ({ repository })),
      ...["sftp:nas:/x", "sftp:me@nas:2222:/x", "sftp:me@nas:~/x", "sftp:me@-oProxyCommand:/x"].map(
        (repository) => ({ repository }),
      ),
      { password: "hunter2 " },
      { schedule: "daily" },
      { keep: { daily: 0 } },
    ]) {
      const text = parseSpec({ ...base, backup: { ...backup, ...wrong } })
        .findings.map(textOf)
        .join();
      assert.match(text, new RegExp(`backup.${Object.keys(wrong)}: must`));
      assert.doesNotMatch(text, /hunter2/);
    }
  });

  it("gives the user's password to servers alone, and each node only its own", () => {
    const bundles = bundlesOf({ ...kubeadm, nodes: entries("e1", "l2", "s3", "a4"), backup });
    const holders = (secret, part = "secret") =>
      Object.keys(bundles).filter((name) => JSON.stringify(bundles[name][part]).includes(secret));
    assert.deepEqual(holders(backup.password), ["s3"]);
    assert.deepEqual(holders(nodePassword(backup.password, "a4")), ["a4"]);
    assert.deepEqual(holders(backup.s3.secretKey), ["a4", "s3"]);
    for (const secret of [backup.password, backup.s3.secretKey, nodePassword(backup.password, "a4")])
      assert.deepEqual(holders(secret, "plain"), []);
  });

  it("derives a node's password as it always has, or old backups would not open", () => {
    assert.equal(
      nodePassword("a long password", "pi-2"),
      "adb939ec78a579d800888772338ade0bcbc0a0a89276303955d39820e03ee4f1",
    );
  });

  it("defines no shell function that a node's library has too", () => {
    const own = namesDefinedIn(bundlesOf({ ...base, backup }).s1.secret["backup/lib.sh"]);
    assert.ok(own.includes("take_backup"));
    assert.deepEqual(
      namesDefinedIn(library(["k3s", "kubeadm", "haproxy"])).filter((name) => own.includes(name)),
      [],
    );
  });

  it("adds no step to a stack without it, and restarts nothing when it is added", () => {
    const stepsOf = (config) =>
      Object.keys(bundlesOf(config).s1.secret).filter((name) => name.startsWith("steps/"));
    assert.deepEqual(stepsOf(base), []);
    assert.equal(stepsOf({ ...base, backup }).length, 4);
    for (const { actions } of planOf(specOf({ ...base, backup }), healthy(specOf(base))).hosts)
      assert.ok(
        has(actions, "change") && !has(actions, "restart", "may-restart", "restore-volumes"),
        JSON.stringify(actions),
      );
  });
});

describe("`bramble status`, of backups", () => {
  const hour = 3600;
  const codesOf = (vitals) =>
    checkBackups({
      name: "a2",
      host: "h",
      report: { clock: 100 * hour, facts: reported(vitalFacts, vitals) },
    }).map(({ code }) => code);

  it("warns of one that failed or is overdue, but not of one that is running", () => {
    assert.deepEqual(codesOf({}), []);
    assert.deepEqual(codesOf({ backupDue: 99.5 * hour }), []);
    assert.deepEqual(codesOf({ backupDue: 98 * hour }), ["backup-old"]);
    assert.deepEqual(codesOf({ backupDue: 101 * hour, backupFailure: "No room." }), ["backup-failed"]);
    assert.deepEqual(codesOf({ backupDue: 98 * hour, backupFailure: "Cut short.", backupRunning: true }), []);
    assert.deepEqual(codesOf({ backupDue: 70 * hour, backupRunning: true }), ["backup-old"]);
  });
});

describe("`bramble backup`", () => {
  it("lists one row for all that a node saved at one time", () => {
    const at = (day, node, kind, path) => ({
      time: `2027-01-0${day}T03:00:00`,
      node,
      kind,
      path,
      whole: true,
    });
    const snapshots = [
      at(6, "s1", "etcd"),
      at(6, "s1", "volume", "/a"),
      at(6, "s1", "list"),
      at(5, "a2", "list"),
    ];
    assert.deepEqual(formatBackups(backupsOf(snapshots)).split("\n"), [
      "TIME (UTC)            NODE   ETCD   VOLUMES",
      "2027-01-05T03:00:00   a2     -      0",
      "2027-01-06T03:00:00   s1     yes    1",
    ]);
  });
});
