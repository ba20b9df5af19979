// What the backups' scripts do with the system's restic, and a folder repository. It needs root, but no lab.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { useFolders } from "../unit/support/files";
import { hostIn } from "./support/backup-host";

function succeeds({ status, output }) {
  assert.equal(status, 0, output);
  return output;
}

function fails({ status, output }, words) {
  assert.notEqual(status, 0, output);
  assert.match(output, words);
}

describe("a node's backups in a folder", function () {
  this.timeout("5m");
  const folderOf = useFolders();
  let share, backup, folder, host;
  const read = (name) => fs.readFileSync(host.at(name), "utf8");
  const erase = (name) => fs.rmSync(host.at(name), { recursive: true, force: true });
  const odd = "volumes/a [b]*, c";

  before(() => {
    // It is a filesystem of its own, as a share is.
    share = fs.mkdtempSync("/dev/shm/share-");
    backup = { repository: share, password: "a long password", keep: { last: 2 } };
    folder = folderOf({});
    host = hostIn(folder, { backup });
  });
  after(() => fs.rmSync(share, { recursive: true }));

  it("start no repository where the share is not mounted", () => {
    const at = (repository) => hostIn(folderOf({}), { backup: { ...backup, repository } }).open();
    fails(at(path.join(share, "missing")), /is missing on this host/);
    const onCard = fs.mkdtempSync("/var/tmp/share-");
    fails(at(onCard), /on this host's root disk/);
    // It fails unless the folder is empty.
    fs.rmdirSync(onCard);
  });

  it("do not take storage that does not answer for storage without a backup", () => {
    const sftp = { privateKey: "-----BEGIN OPENSSH PRIVATE KEY-----", hostKey: "ssh-ed25519 AAAA1" };
    const config = { backup: { repository: "sftp:me@127.0.0.1:/x", password: "p", sftp } };
    fails(hostIn(folderOf({}), config).restore(), /Could not reach the repository/);
  });

  it("are not taken to be none on storage that has lost the servers' too", () => {
    const elsewhere = `access[folder]='' access[nodeUrl]=${share}/lost/nodes/a2; require_known_storage`;
    fails(host.shell(elsewhere), /neither this node's backups/);
    succeeds(
      host.shell(
        `access[clusterUrl]=${share}/lost/cluster access[clusterPassword]=theirs; ensure_repository cluster`,
      ),
    );
    succeeds(host.shell(elsewhere));
  });

  it("keep each volume's last ones, also of a volume that is gone or empty", () => {
    succeeds(host.open());
    host.write(`${odd}/.hidden`, "monday");
    host.write("volumes/db/data/file", "monday");
    host.write("volumes/old/file", "monday");
    host.declare(odd, "volumes/db", "volumes/old");
    succeeds(host.take("2026-01-05"));

    host.write(`${odd}/.hidden`, "tuesday");
    erase("volumes/db/data/file");
    host.declare(odd, "volumes/db");
    succeeds(host.take("2026-01-06"));

    host.write(`${odd}/.hidden`, "wednesday");
    erase("volumes/db");
    fails(host.take("2026-01-07"), /volumes\/db is gone/);
    assert.match(read("state/backup/failure"), /Its earlier backups are kept/);
    assert.deepEqual(host.saved(), ["05 db", "05 old", "06 a [b]*, c", "07 a [b]*, c"]);
  });

  it("are not written to by another cluster", () => {
    fails(host.take("2026-01-08", { CLUSTER: "another" }), /holds the backups of another cluster/);
    host.write("run/founding-permit", "found");
    fails(host.open(), /set restore.backup: latest/);
    erase("run/founding-permit");
  });

  it("restore what is missing, but no deleted volume, and nothing over data", () => {
    erase("volumes");
    host.write(`${odd}/mine`, "newer");
    assert.match(succeeds(host.restore()), /leaving .* as it is, since it holds data/);
    assert.deepEqual(fs.readdirSync(host.at(odd)), ["mine"]);
    assert.equal(read("volumes/db/data/file"), "monday");
    assert.deepEqual(fs.readdirSync(host.at("volumes")), ["a [b]*, c", "db"]);
  });

  it("finish a restore that was killed, at either stage", () => {
    erase("volumes");
    host.write(`${odd}/.bramble-restoring/earlier/half`, "wed");
    fs.mkdirSync(host.at(`${odd}/lost+found`));
    host.write("volumes/db/moved", "first");
    host.write("volumes/db/.bramble-restored/waiting", "second");
    succeeds(host.restore());
    assert.deepEqual(fs.readdirSync(host.at(odd)), [".hidden", "lost+found"]);
    assert.equal(read(`${odd}/.hidden`), "wednesday");
    assert.deepEqual(fs.readdirSync(host.at("volumes/db")), ["moved", "waiting"]);
  });

  it("write over no file that has turned up since a restore was killed", () => {
    host.write("volumes/db/.bramble-restored/moved", "from the backup");
    fails(host.restore(), /db\/moved holds data that was not there/);
    assert.equal(read("volumes/db/moved"), "first");
    erase("volumes/db/moved");
    succeeds(host.restore());
    assert.equal(read("volumes/db/moved"), "from the backup");
  });

  it("restore from the time that is named, and refuse one before all backups", () => {
    erase("volumes");
    fails(
      hostIn(folder, { backup, restore: { backup: "2025-12-31" } }).restore(),
      /none from 2025-12-31 or earlier/,
    );
    succeeds(hostIn(folder, { backup, restore: { backup: "2026-01-06" } }).restore());
    assert.equal(read(`${odd}/.hidden`), "tuesday");
  });

  it("go on after a power cut has left a lock, and then forget the deleted volume", () => {
    host = hostIn(folder, { backup });
    const locks = path.join(share, "nodes/a2/locks");
    // The copy of a running restic's lock outlasts it.
    host.shell(`mkfifo "$RUN/input"; restic_in node backup --stdin <"$RUN/input" &>/dev/null & exec 7>"$RUN/input"
      wait_for 60 compgen -G '${locks}/*[0-9a-f]'; sleep 1; cp -a '${locks}' "$RUN/locks"; exec 7>&-; wait
      cp -a "$RUN/locks/." '${locks}'`);
    assert.equal(fs.readdirSync(locks).length, 1);
    succeeds(host.take("2026-01-09"));
    assert.deepEqual(fs.readdirSync(locks), []);
    assert.deepEqual(host.saved(), ["05 db", "07 a [b]*, c", "09 a [b]*, c", "09 db"]);
    assert.ok(!fs.existsSync(host.at("state/backup/failure")));
  });

  describe("of a pod that asks to be stopped", () => {
    const node = () => JSON.parse(read("api/a2"));
    const isRunning = () => JSON.parse(read("api/pods")).items.length > 0;
    function runPod(kind) {
      const metadata = {
        namespace: "n",
        name: "db-1",
        annotations: { "bramble/backup": "stop" },
        ownerReferences: [{ controller: true, kind }],
      };
      const spec = { volumes: [{ name: "config" }, { persistentVolumeClaim: { claimName: "db" } }] };
      host.write("api/pods", JSON.stringify({ items: [{ metadata, spec, status: { phase: "Running" } }] }));
      host.declare("volumes/db");
    }
    const cordon = (annotations) =>
      host.write(
        "api/a2",
        JSON.stringify({ metadata: { name: "a2", annotations }, spec: { unschedulable: true } }),
      );

    it("are taken between its stop and the end of the cordon", () => {
      runPod("StatefulSet");
      assert.match(
        succeeds(host.take("2026-01-18")),
        /before its pods stop\nstopping n\/db-1\nsaving .*db\nthe stopped pods may start/,
      );
      assert.deepEqual([isRunning(), node().spec.unschedulable], [false, null]);
      assert.doesNotMatch(host.shell("backups_in node").stdout, /draft/);
    });

    it("are taken live, and fail, if the pod could not come back", () => {
      runPod("Job");
      fails(host.take("2026-01-19"), /nothing would start it again/);
      runPod("ReplicaSet");
      cordon({});
      fails(host.take("2026-01-20"), /a2 is cordoned/);
      assert.deepEqual([isRunning(), node().spec.unschedulable], [true, true]);
      assert.deepEqual(
        host.saved().filter((each) => each.endsWith("db")),
        ["19 db", "20 db"],
      );
    });

    it("leave the cordon to a drain that has begun meanwhile", () => {
      cordon({ "bramble/cordoned-for-backup": "true", "bramble/cordoned": "true" });
      succeeds(host.shell("end_backup_cordon"));
      assert.deepEqual(
        [node().metadata.annotations["bramble/cordoned-for-backup"], node().spec.unschedulable],
        [null, true],
      );
    });
  });

  it("restore the last whole copy of a volume whose disk began to fail", () => {
    host.write("api/pods", '{"items":[]}');
    host.write("volumes/db/data/file", "sound");
    succeeds(host.take("2026-01-13"));
    // With FAILING_DISK, root cannot read it, as after an I/O error.
    fs.chmodSync(host.at("volumes/db/data/file"), 0);
    for (const day of [14, 15])
      fails(host.take(`2026-01-${day}`, { FAILING_DISK: "true" }), /restic could not save/);
    erase("volumes");
    assert.match(succeeds(host.restore()), /from the backup of 2026-01-13[^]*passing over .* 2026-01-15/);
    assert.equal(read("volumes/db/data/file"), "sound");
    succeeds(host.take("2026-01-16"));
    assert.deepEqual(
      host.saved().filter((each) => each.endsWith("db")),
      ["13 db", "14 db", "15 db", "16 db"],
    );
  });

  it("fail on schedule, and in a restore, once the repository has vanished", () => {
    fs.rmSync(path.join(share, "nodes/a2"), { recursive: true });
    fails(host.take("2026-01-16"), /has vanished/);
    fails(host.restore(), /has vanished/);
    host.write("run/backup-on-demand", "");
    succeeds(host.take("2026-01-17"));
  });

  describe("on a node of their own", () => {
    let other;
    beforeEach(() => {
      // Unlike /tmp, it is on the root disk.
      other = hostIn(fs.mkdtempSync("/var/tmp/node-"), {
        backup: { ...backup, repository: fs.mkdtempSync(`${share}/other-`) },
      });
      succeeds(other.open());
      other.declare("volumes/db");
    });
    afterEach(() => fs.rmSync(other.at("."), { recursive: true }));

    it("bring back the folder of a volume that has never had a file", () => {
      fs.mkdirSync(other.at("volumes/db"), { recursive: true });
      fs.chownSync(other.at("volumes/db"), 1883, 1883);
      succeeds(other.take("2026-01-05"));
      fs.rmSync(other.at("volumes"), { recursive: true });
      succeeds(other.restore());
      assert.equal(fs.statSync(other.at("volumes/db")).uid, 1883);
      assert.deepEqual(fs.readdirSync(other.at("volumes/db")), []);
    });

    it("fail once a volume that has backups can no longer be saved, and still restore it", () => {
      other.write("volumes/db/file", "history");
      succeeds(other.take("2026-01-05"));
      // As where a disk that is mounted on demand has died.
      fails(other.take("2026-01-06", {}, "filesystem_at() { echo autofs; }"), /can no longer be saved/);
      fs.rmSync(other.at("volumes"), { recursive: true });
      succeeds(other.restore());
      assert.equal(fs.readFileSync(other.at("volumes/db/file"), "utf8"), "history");
    });

    it("do not take what a pod writes in the place of a lost disk for the volume, until the user asks", () => {
      other.write("volumes/db/file", "written in the mount point");
      const withDisk = `mount -t tmpfs disk '${other.at("volumes/db")}'; echo history >'${other.at("volumes/db/file")}'`;
      succeeds(other.take("2026-01-05", {}, withDisk));
      fails(other.take("2026-01-06"), /was on a disk of its own/);
      assert.deepEqual(other.saved(), ["05 db"]);
      other.write("run/backup-on-demand", "");
      succeeds(other.take("2026-01-07"));
      assert.deepEqual(other.saved(), ["05 db", "07 db"]);
    });
  });

  it("are due at the first scheduled time after the last good one", () => {
    host.write("state/backup/succeeded", `${Date.parse("2026-01-05T03:00:10Z") / 1000}\n`);
    for (const [TZ, due] of [
      ["UTC", "2026-01-06T03:00Z"],
      ["America/New_York", "2026-01-05T08:00Z"],
    ])
      assert.equal(Number(host.shell("backup_due", { TZ }).stdout), Date.parse(due) / 1000);
  });

  it("are of the local volumes that may be on a node", () => {
    const on = (operator, value) => ({
      nodeAffinity: {
        required: { nodeSelectorTerms: [{ matchExpressions: [{ key: "host", operator, values: [value] }] }] },
      },
    });
    const skip = { annotations: { "bramble/backup": "skip" } };
    const claimRef = (name) => ({ claimRef: { namespace: "n", name } });
    const volumes = [
      { spec: { local: { path: "/mine/" }, ...on("In", "a2"), ...claimRef("mine") } },
      { spec: { hostPath: { path: "/anywhere" } } },
      { spec: { local: { path: "/theirs" }, ...on("In", "s1") } },
      { spec: { local: { path: "/not-mine" }, ...on("NotIn", "a2") } },
      { spec: { local: { path: "/dev/sda" }, volumeMode: "Block" } },
      { spec: { nfs: { path: "/export" } } },
      { spec: { local: { path: "/skipped" } }, metadata: skip },
      { spec: { local: { path: "/films" }, ...claimRef("films") } },
    ];
    const answers = [
      { metadata: { name: "a2", labels: { host: "a2" } } },
      { items: volumes },
      { items: [{ metadata: { namespace: "n", name: "films", ...skip } }] },
    ];
    const program = path.join(__dirname, "../../scripts/backup/volumes.jq");
    const found = execFileSync("jq", ["-c", "--from-file", program], {
      input: JSON.stringify(answers),
      encoding: "utf8",
    });
    assert.deepEqual(
      found
        .trim()
        .split("\n")
        .map((line) => JSON.parse(line)),
      [
        { path: "/anywhere", claims: [], pinned: false },
        { path: "/mine", claims: ["n/mine"], pinned: true },
      ],
    );
  });
});
