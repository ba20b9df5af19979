import assert from "node:assert/strict";
import { useFolders } from "./support/files";
import { inLibrary } from "./support/shell";

const agent = { "agent/kubelet.kubeconfig": "", "agent/server-ca.crt": "", "agent/images/airgap.tar": "" };
const started = { ...agent, "server/tls/server-ca.crt": "", "server/cred/passwd": "" };
const etcd = (text) => ({
  ...started,
  "server/db/etcd/member/wal/0.wal": "",
  "server/db/etcd/member/snap/db": text,
});
const [keyless, whole] = [etcd("\0members\0"), etcd("\0/bootstrap/0123456789ab\0")];
const sqlite = { "server/db/state.db": "rows" };
const migrated = { "server/db/state.db.migrated": "rows" };
const attempt = (kind) => ({ "server/bramble-attempt": `KIND=${kind}\n` });

describe("a server's first start", () => {
  const folderOf = useFolders();
  const listing = "find . -type f ! -name bramble-attempt | sed -E 's/[0-9]{8}T[0-9]{6}Z/TIME/' | sort";

  const kept = {
    "a joined agent": ["agent", agent],
    "a server with an external datastore": ["agent", started],
    "a member whose database is damaged": ["etcd", keyless],
    "a member beside an old SQLite file": ["etcd", { ...whole, ...sqlite }],
    "a member whose record is damaged": ["etcd", { ...keyless, "server/bramble-attempt": "" }],
    "a founder that has saved its keys": ["etcd", { ...whole, ...attempt("found") }],
    "a joining server that etcd has taken in": ["etcd", { ...keyless, ...attempt("join") }],
    "a move from SQLite that has not begun": ["sqlite", { ...started, ...sqlite, ...attempt("migrate") }],
    "a move from SQLite that has ended": ["etcd", { ...whole, ...migrated, ...attempt("migrate") }],
    "a move with both SQLite files": ["etcd", { ...whole, ...sqlite, ...migrated, ...attempt("migrate") }],
  };
  for (const [what, [data, files]] of Object.entries(kept)) {
    it(`never clears ${what}`, () => {
      const folder = folderOf(files);
      const before = inLibrary(folder, listing);
      assert.equal(inLibrary(folder, `clear_attempt; cluster_data; ${listing}`), `${data}\n${before}`);
    });
  }

  it("has got its vote only once the server that it joins through lists it as no learner", () => {
    const member = (address, more = "") =>
      `{"ID":1,"name":"n","peerURLs":["https://${address}:2380"]${more}}`;
    const hasVote = (kind, ...members) =>
      inLibrary(
        folderOf({ ...keyless, ...attempt(kind) }),
        `own_address() { echo 192.0.2.2; }
        members_at() { ${members.length > 0} && echo '{"members":[${members}]}'; }
        if has_got_vote; then echo yes; else echo no; fi`,
      );
    const [other, own] = [member("192.0.2.21"), member("192.0.2.2")];
    assert.equal(hasVote("join", other, own), "yes");
    assert.equal(hasVote("join", other, member("192.0.2.2", ',"isLearner":true')), "no");
    assert.equal(hasVote("join", other), "no");
    assert.equal(hasVote("join"), "no");
    assert.equal(hasVote("found", own), "no");
  });

  it("is not started again by the wait for it, if somebody stops it meanwhile", () => {
    const calls = inLibrary(
      folderOf({}),
      `RUN=$PWD READY_SECONDS=0
      timeout() { shift 2; "$@"; }
      give_up() { echo "$1"; }
      systemctl() {
        echo "$1" >>calls
        case $* in *SubState*) echo start ;; *NRestarts*) echo 0 ;; *) false ;; esac
      }
      await_k3s "its API" true
      cat calls`,
    );
    assert.match(calls, /k3s.service has not started/);
    assert.doesNotMatch(calls, /^start$/m);
  });

  const cleared = {
    "a founding that ended before etcd": { ...started, ...attempt("found") },
    "a join that ended before etcd": { ...started, ...attempt("join") },
  };
  for (const [what, files] of Object.entries(cleared)) {
    it(`counts ${what} as blank, and keeps only images and snapshots`, () => {
      const folder = folderOf({ ...files, "server/db/snapshots/old": "" });
      assert.equal(
        inLibrary(folder, `cluster_data; clear_attempt >/dev/null; cluster_data; ${listing}`),
        "none\nnone\n./agent/images/airgap.tar\n./server/db/snapshots/old",
      );
    });
  }

  it("sets a broken restore aside, and then takes data that is put there by hand for whole", () => {
    for (const record of [attempt("restore"), { "state/restoring": "" }]) {
      const script = `cluster_data; clear_attempt >/dev/null; cluster_data
        mv server/db/etcd-set-aside-* server/db/etcd; clear_attempt; cluster_data`;
      assert.equal(inLibrary(folderOf({ ...whole, ...record }), script), "none\nnone\netcd");
    }
  });

  it("is no part of an uninstall, which calls every function named undo_*", () => {
    const hooks = inLibrary(folderOf({}), "compgen -A function undo_ | xargs");
    assert.equal(hooks, "undo_clock undo_data_disk undo_firewall undo_proxy undo_user_files undo_vip");
  });

  it("sets aside an etcd that never got the cluster's keys", () => {
    const folder = folderOf({ ...keyless, ...attempt("found") });
    const said = inLibrary(folder, `cluster_data; clear_attempt >/dev/null; ${listing}`);
    assert.match(said, /^none\n[^]*etcd-set-aside-TIME\/member\/snap\/db/);
    assert.doesNotMatch(said, /db\/etcd\/|tls/);
  });

  it("goes back to SQLite, with its keys, from a move that broke off", () => {
    for (const files of [
      { ...whole, ...sqlite },
      { ...keyless, ...migrated },
    ]) {
      const script =
        "cluster_data; clear_attempt >/dev/null; cluster_data; cat server/db/state.db; ls server/tls; test ! -e server/db/etcd";
      assert.equal(
        inLibrary(folderOf({ ...files, ...attempt("migrate") }), script),
        "sqlite\nsqlite\nrowsserver-ca.crt",
      );
    }
  });

  it("keeps the authorities that the user had put there", () => {
    const script = "begin_attempt found; touch server/tls/made.crt; clear_attempt >/dev/null; ls server/tls";
    assert.equal(inLibrary(folderOf({ "server/tls/server-ca.key": "" }), script), "server-ca.key");
  });

  it("is not recorded on a joined agent, and is forgotten by a server that becomes one", () => {
    assert.equal(inLibrary(folderOf(agent), "begin_attempt join; cluster_data"), "agent");
    const script = "ROLE=agent clear_attempt >/dev/null; touch agent/kubelet.kubeconfig; cluster_data";
    assert.equal(inLibrary(folderOf({ ...started, ...attempt("join") }), script), "agent");
  });
});

describe("k3s's unpacked programs", () => {
  const folderOf = useFolders();
  const unpack = "(cd data/hash/bin && sha256sum k3s >.sha256sums); ln -s hash data/current";
  const left = (damage) =>
    inLibrary(
      folderOf({ "data/hash/bin/k3s": "program" }),
      `${unpack}; ${damage}; remove_damaged_programs >/dev/null; ls data`,
    );

  it("stay if they are whole", () => assert.equal(left(":"), "current\nhash"));

  it("go if a power cut has emptied one, or their checksums", () => {
    for (const file of ["k3s", ".sha256sums"]) assert.equal(left(`: >data/hash/bin/${file}`), "current");
  });

  it("are checked again after a start has failed", () => {
    assert.equal(left("remove_damaged_programs; : >data/hash/bin/k3s; distrust_programs"), "current");
  });
});

describe("an excerpt of a log", () => {
  const folderOf = useFolders();
  const excerpt = (lines) =>
    inLibrary(folderOf({ log: `${lines.join("\n")}\n`, masks: "hunter2hunter2\n" }), "telling_lines <log");
  const noise = [..."abcdefgh"].flatMap((word) => [
    `E0102 03:04:05 kubelet.go:1] ${word}`,
    `level=info msg=${word}`,
  ]);

  it("has the cause once, whatever its level and however much follows", () => {
    const waiting = [1, 2, 3, 4].map(
      (time) => `time=${time} level=info msg="Waiting to retrieve agent configuration"`,
    );
    const lines = excerpt(["level=fatal msg=first", ...waiting, ...noise]).split("\n");
    assert.deepEqual(lines.slice(0, 2), ["level=fatal msg=first", `  ${waiting[3]}`]);
    assert.equal(lines.length, 8);
  });

  it("has a refused flag, although the program's usage follows, and the program's last words beside systemd's", () => {
    const systemd = [
      "k3s.service: Main process exited, code=exited, status=1/FAILURE",
      "k3s.service: Failed with result 'exit-code'.",
      "Failed to start k3s.service - k3s server.",
      "Starting k3s.service - k3s server...",
    ];
    const lines = ["flag provided but not defined: -no-such", ...noise, "last words", ...systemd];
    assert.match(excerpt(lines), /no-such[^]*last words[^]*Starting k3s/);
  });

  it("masks a secret before it shortens the line", () => {
    assert.doesNotMatch(excerpt([`${"x".repeat(488)}hunter2hunter2`]), /hunter/);
  });
});

describe("a member of etcd that has no name", () => {
  const folderOf = useFolders();
  it("is left to k3s, and gets no Node", () => {
    const mocks = "member_is_gone() { false; }; cluster_kubectl() { echo called; }";
    assert.equal(inLibrary(folderOf({}), `${mocks}; remove_member pi "" 192.0.2.12`), "");
  });
});
