// The real runner, on steps of the test's own.
import assert from "node:assert/strict";
import { useRunner } from "./support/runner";

describe("what a node says while its steps run", () => {
  const hostWith = useRunner();
  const said = (host) => host.read("run/progress").match(/^::.*/gm) ?? [];

  it("is nothing for a step that has nothing to do", () => {
    const host = hostWith({ "steps/k3s-10-a.sh": "echo chatter; await etcd 5 true; ! await etcd 0 false" });
    assert.equal(host.run(), 0);
    assert.deepEqual(said(host), []);
  });

  it("names the work, the wait and the user's step, once each and with secrets masked", () => {
    const host = hostWith({
      "steps/k3s-10-a.sh": `doing $'fetching\\nhunter2'; third() { ((++tries == 3)); }; tries=0; await etcd 60 third`,
      "user-steps/k3s-40-mine.sh": "true",
    });
    assert.equal(host.run(), 0);
    assert.deepEqual(said(host), [
      "::doing fetching [secret]",
      "::doing waiting for etcd",
      "::doing running your step k3s-40-mine.sh",
    ]);
  });

  it("tells what a long wait lacks, and again only when that changes", () => {
    const host = hostWith({
      "steps/k3s-10-a.sh": `now=0; read_uptime() { uptime=$now; }; sleep() { now=$((now + 10)); }
        is_done() { if ((now < 60)); then missing="no answer at $now"; else missing="no vote"; fi; false; }
        ! await etcd 120 is_done`,
    });
    assert.equal(host.run(), 0);
    assert.deepEqual(said(host), [
      "::doing waiting for etcd",
      "::waiting waiting for etcd (no answer at 20)",
      "::waiting waiting for etcd (no vote)",
    ]);
  });

  it("leaves whole the list of packages that waited for the package manager", () => {
    const host = hostWith({
      "steps/k3s-10-a.sh": `package_installed() { false; }; uses_apt() { :; }; packages_idle() { :; }; use_proxy() { :; }
        apt_install() { echo "$*" >$RUN/installed; }; install_packages curl nfs-common`,
    });
    assert.equal(host.run(), 0);
    assert.equal(host.read("run/installed"), "curl nfs-common\n");
    assert.deepEqual(said(host), ["::doing installing curl nfs-common"]);
  });
});

describe("a step's failure", () => {
  const hostWith = useRunner();
  function failureOf(step) {
    const host = hostWith({ "steps/k3s-10-a.sh": step });
    assert.equal(host.run(), 1);
    return host.read("run/failure");
  }

  it("begins with its cause and remedy, and then has what led to it", () => {
    assert.equal(
      failureOf("echo 'curl: 404'; fail 'Could not get hunter2.' 'Check it.'"),
      "Could not get [secret].\nCheck it.\nBefore that, step k3s-10-a.sh printed:\n  curl: 404\n",
    );
    assert.equal(failureOf("fail 'No disk.' 'Plug it in.'"), "No disk.\nPlug it in.\n");
    assert.match(failureOf("fail_after 'E: expired' 'No key.'"), /^No key.\n.*\n {2}E: expired\n$/);
  });

  it("does not blame a failure that the step got over", () => {
    assert.equal(
      failureOf("(fail 'No disk.') || true; echo later; exit 3"),
      "Step k3s-10-a.sh failed with status 3:\n  No disk.\n  later\n",
    );
  });

  it("has systemd's words on stopping a unit only if that failed", () => {
    const stop = (status) =>
      `systemctl() { [[ $1 != stop ]] || { echo words >&2; return ${status}; }; }; stop_units a.service`;
    assert.equal(failureOf(`${stop(0)}; fail 'No disk.'`), "No disk.\n");
    assert.equal(failureOf(stop(1)), "Step k3s-10-a.sh failed with status 1:\n  words\n");
  });

  it("leaves out systemd's warning of a changed unit", () => {
    const warning =
      "Warning: The unit file, source configuration file or drop-ins of a.service changed on disk.";
    assert.equal(failureOf(`echo '${warning}'; fail 'No disk.'`), "No disk.\n");
  });

  it("says where the rest of a long output is", () => {
    assert.doesNotMatch(failureOf("seq 25; false"), /bramble logs/);
    assert.match(
      failureOf("seq 26; false"),
      /status 1:\n {2}2\n[^]*26\nTo see more of it, run `bramble logs pi`/,
    );
  });
});
