// support/etcd-database.gz is the database of an etcd 3.6.16 that took 299 writes, and was then given a learner.
import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import { gunzipSync } from "node:zlib";
import { script } from "../../components/base/scripts";
import { parseMembers } from "../../components/model/cluster-view";
import { factsIn } from "./support/facts";
import { useFolders } from "./support/files";
import { inLibrary } from "./support/shell";

const database = gunzipSync(fs.readFileSync(path.join(__dirname, "support/etcd-database.gz")));

describe("the database of a stopped member of etcd", () => {
  const folderOf = useFolders();
  const withDatabase = (content) => folderOf({ "server/db/etcd/member/snap/db": content });
  const run = (folder, visit, command) =>
    factsIn(inLibrary(folder, `${script(`remote/${visit}.sh`)}\nNODE_NAME=pi-1; ${command}`));

  it("tells its revision and its members", () => {
    const { revision, members } = run(withDatabase(database), "read-database", "report_database");
    assert.deepEqual(revision, ["300"]);
    assert.deepEqual(
      parseMembers(members[0]).map(({ name, voter }) => [name, voter]),
      [
        ["pi-1", true],
        ["", false],
      ],
    );
  });

  it("tells a host that has no record the address that it has lost", () => {
    const holding = (address, name = "pi-1") =>
      inLibrary(
        withDatabase(database),
        `NODE_NAME=${name}; global_addresses() { echo "eth0 ${address}/24"; }; joined_address etcd`,
      );
    assert.equal(holding("192.0.2.99"), "127.0.0.1");
    assert.equal(holding("127.0.0.1"), "");
    assert.equal(holding("192.0.2.99", "pi"), "");
  });

  it("looks for its original only at an address that it has lost", () => {
    const asked = (words) =>
      inLibrary(
        withDatabase(database),
        `global_addresses() { echo "eth0 192.0.2.99/24"; }; member_works() { echo "$1"; }
        works_at_old_address ${words} || true`,
      );
    assert.deepEqual(["etcd 192.0.2.11", "etcd 192.0.2.99", "etcd ''", "agent 192.0.2.11"].map(asked), [
      "192.0.2.11",
      "",
      "",
      "",
    ]);
  });

  for (const [fault, content] of Object.entries({
    "is empty": "",
    "is cut short": database.subarray(0, 8192),
    "has lost its pages": Buffer.concat([database.subarray(0, 8192), Buffer.alloc(database.length - 8192)]),
    "is some other file": "x".repeat(10000),
  })) {
    it(`has no revision if it ${fault}`, () => {
      assert.throws(
        () => run(withDatabase(content), "read-database", "report_database"),
        /is (missing|damaged), so etcd was not reset.\nTo go on without this member's data/,
      );
    });
  }

  it("is copied as a snapshot, which ends in its checksum", () => {
    const folder = withDatabase(database);
    const { file } = run(folder, "copy-database", "copy_database");
    assert.match(file[0], /server\/db\/snapshots\/before-move-\w+-pi-1-database$/);
    const checksum = createHash("sha256").update(database).digest();
    assert.ok(fs.readFileSync(file[0]).equals(Buffer.concat([database, checksum])));
    assert.equal(fs.statSync(file[0]).mode & 0o777, 0o600);
    assert.ok(fs.readFileSync(path.join(folder, "server/db/etcd/member/snap/db")).equals(database));
  });

  it("needs room for its copies", () => {
    const withFree = (blocks) =>
      `stat() { if [[ $1 == -f ]]; then echo "${blocks} * 4096"; else command stat "$@"; fi; }; require_room`;
    assert.throws(
      () => run(withDatabase(database), "check-room", withFree(100 * 256)),
      /No member was stopped/,
    );
    run(withDatabase(database), "check-room", withFree(100000));
  });

  it("counts under kubeadm when a reset has broken off just before it put the new one in place", () => {
    const folder = folderOf({ "data.new/member/wal/0.wal": "" });
    const steps = "DATASTORE=$PWD/data; root_data; has_datastore || finish_rebuild; has_datastore; ls";
    assert.equal(inLibrary(folder, steps, "kubeadm"), "etcd\ndata");
  });

  describe("in a reset of k3s", () => {
    const member = () =>
      folderOf({ "server/db/etcd/member/snap/db": database, "server/db/etcd/member/wal/0.wal": "" });
    const halfRestored = "mkdir -p server/db/etcd/member/snap; echo half >server/db/etcd/member/snap/db";
    const listing = "ls server/db | sed -E 's/[0-9]{8}T[0-9]{6}Z/TIME/'";

    it("still counts, with its revision, if the reset breaks off", () => {
      const steps = `begin_reset; root_data; ${halfRestored}; root_data; readable_revision`;
      assert.equal(inLibrary(member(), steps), "etcd\netcd\n300");
    });

    it("is what the next reset, or the next start, begins from", () => {
      const steps = `begin_reset; ${halfRestored}; begin_reset; stat -c %s "$BEFORE_RESET.snapshot"
        ${halfRestored}; abandon_reset; ${listing}; readable_revision`;
      assert.equal(inLibrary(member(), steps), `${database.length + 32}\netcd\n300`);
    });

    it("is set aside once the reset has finished", () => {
      const steps = `begin_reset; ${halfRestored}; mkdir server/db/etcd-old-1; finish_reset; abandon_reset; ${listing}; cat "$(etcd_folder)/member/snap/db"`;
      assert.equal(inLibrary(member(), steps), "etcd\netcd-set-aside-TIME\nhalf");
    });
  });

  it("keeps a server from starting beside a new etcd that has gone on without it, and only then", () => {
    const folder = withDatabase(database);
    const [, id, name] = /"id":(\d+)[^}]*"name":"(pi-1-\w+)"/.exec(
      run(folder, "read-database", "report_database").members[0],
    );
    const member = (name, address) => `{"ID":${id},"name":"${name}","peerURLs":["https://${address}:2380"]}`;
    const successorIf = (...members) =>
      inLibrary(
        folder,
        `SERVERS="192.0.2.11 192.0.2.12 192.0.2.13"; own_address() { echo 192.0.2.12; }
        members_at() { [[ $1 == 192.0.2.13 ]] && ${members.length > 0} && echo '{"members":[${members}]}'; }
        successor || echo none`,
      );
    assert.equal(successorIf(member("pi-1-00000007", "192.0.2.13")), "192.0.2.13");
    assert.equal(successorIf(), "none");
    assert.equal(
      successorIf(member("pi-1-00000007", "192.0.2.13"), member("pi-2-00000008", "192.0.2.12")),
      "none",
    );
    assert.equal(successorIf(member(name, "192.0.2.13")), "none");
  });

  it("stops the reset if it cannot be copied", () => {
    const folder = withDatabase(database);
    fs.writeFileSync(path.join(folder, "server/db/snapshots"), "");
    assert.throws(() => run(folder, "copy-database", "copy_database"), /could not be copied/);
  });
});
