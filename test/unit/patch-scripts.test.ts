// scripts/bin/patch.sh in a folder that stands for a host, with mocks for the package managers and the kernel.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { library, script } from "../../components/base/scripts";
import { parseSettings } from "../../components/model/settings";
import { useFolders } from "./support/files";

const system = `
sync() { :; }
sleep() { command sleep 0.02; }
in_container() { false; }
packages_idle() { :; }
uname() { echo 6.12.25+rpt-rpi-v8; }
has() { [[ $1 == "$MANAGER" ]]; }
dpkg-query() { cat statuses; }
called() { echo "$*" >>calls; }
dpkg() { called dpkg "$@"; }
apt-get() { called apt-get "$@"; }
zypper() { called zypper "$@"; }
dnf() { called dnf "$@"; }
`;

describe("the script that patches a host", () => {
  const folderOf = useFolders();

  function hostWith(manager, files = {}) {
    const root = folderOf({
      calls: "",
      statuses: "installed\nconfig-files\n",
      "boot/firmware/kernel8.img": "old",
      "lib/modules/6.12.25+rpt-rpi-v8/modules.dep": "",
      "var/lib/dpkg/status": "some",
      "bundle/settings": `NODE_NAME=pi\nROLE=server\nSTEP_SECONDS=60\nMANAGER=${manager}\n`,
      "bundle/owner": "OWNER=owner\n",
      "bundle/masks": "hunter2\n",
      "bundle/bin/patch.sh": "",
      ...files,
    });
    const at = (file) => path.join(root, file);
    const read = (file) => (fs.existsSync(at(file)) ? fs.readFileSync(at(file), "utf8") : "");
    const moved = (text) =>
      text.replace(/(?<![\w}])\/(var\/|run\/|boot\b|lib\/modules|proc\/\[)/g, `${root}$&`);
    fs.writeFileSync(at("bundle/bin/patch.sh"), moved(script("bin/patch.sh")));

    return (phase, mocks = "") => {
      fs.writeFileSync(at("bundle/lib.sh"), `${moved(library(["k3s", "family"]))}${system}${mocks}`);
      fs.writeFileSync(at("calls"), "");
      const { status } = spawnSync("bash", [at("bundle/bin/patch.sh"), phase], { cwd: root });
      const [calls, failure] = [read("calls"), read("run/k3s-bootstrap/failure")];
      return { status, calls, failure, ...parseSettings(read("run/k3s-bootstrap/patch-result")) };
    };
  }

  it("asks apt nothing, lets it remove nothing, and keeps needrestart out", () => {
    const { calls, REASON } = hostWith("apt-get")(
      "install",
      'apt-get() { called "${DEBIAN_FRONTEND:-} ${NEEDRESTART_SUSPEND:-}" "$@"; }',
    );
    assert.match(calls, /^noninteractive 1 -qy --no-remove .*--force-confold upgrade --with-new-pkgs\n/);
    assert.equal(REASON, "");
  });

  it("finishes what a power cut has left before it upgrades, and not before the drain", () => {
    for (const files of [{ statuses: "installed\nunpacked\n" }, { "var/lib/dpkg/updates/0001": "" }]) {
      const run = hostWith("apt-get", files);
      assert.match(run("download").calls, /^apt-get -q update [^\n]*\n$/);
      assert.match(run("install").calls, /^dpkg .* --configure --pending\n.* --fix-broken\n.* upgrade /);
    }
  });

  it("fails if a source cannot be read, and masks secrets in what apt said", () => {
    const mock = 'apt-get() { echo "E: no answer from me:hunter2@proxy"; return 100; }';
    const { status, failure } = hostWith("apt-get")("download", mock);
    assert.equal(status, 1);
    assert.match(failure, /No package was changed[^]*me:\[secret\]@proxy/);
  });

  it("refuses a full /boot, unless the patch has begun", () => {
    const run = hostWith("apt-get");
    const full = 'stat() { echo "0 4096"; }';
    const { failure, calls } = run("download", full);
    assert.match(failure, /0 MB free in \S*\/boot, and a new kernel needs about 1 MB/);
    assert.equal(calls, "");
    run("install");
    assert.equal(run("download", full).status, 0);
  });

  it("reboots for new firmware that nothing has announced, also when the phase is repeated", () => {
    const run = hostWith("apt-get");
    assert.match(
      run("install", "apt-get() { echo newer >boot/firmware/kernel8.img; }").REASON,
      /have changed/,
    );
    assert.match(run("install").REASON, /have changed/);
  });

  it("reboots for a newer kernel of the running flavour, and for no other", () => {
    const reasonWith = (kernel) => hostWith("apt-get", { [`lib/modules/${kernel}/a`]: "" })("install").REASON;
    assert.match(reasonWith("6.12.100+rpt-rpi-v8"), /a newer kernel is installed/);
    assert.deepEqual(["6.12.47+rpt-rpi-2712", "6.12.9+rpt-rpi-v8"].map(reasonWith), ["", ""]);
  });

  it("tells the run, and whoever waits for the lock, how a slow upgrade gets on", () => {
    // Each look at the clock finds it a minute later. The upgrade lasts until its line has been passed on.
    const mocks = `uptime_seconds() { echo >>clock; echo $(($(wc -l <clock) * 60)); }
      dnf() {
        echo "Upgrading glibc"
        for _ in {1..1000}; do grep -q glibc "$RUN/lock-holder" && break; sleep; done
        cat "$RUN/lock-holder" "$RUN/progress" >calls
      }`;
    const { calls } = hostWith("dnf")("install", mocks);
    assert.match(
      calls,
      /^the patch \(Upgrading glibc\)\n[^]*::doing upgrading its packages \(Upgrading glibc\)/,
    );
  });

  it("names the upgrades that apt kept back", () => {
    const mock = `apt-get() { [[ $1 != --simulate ]] || printf '%s\\n' 'Inst a [1] (2 Debian)' 'Inst new (1 Debian)'; }`;
    assert.equal(hostWith("apt-get")("install", mock).KEPT_BACK, "a");
  });

  it("runs zypper again after it has upgraded itself, and heeds its call for a reboot", () => {
    const mock = 'zypper() { called "$@"; return $((104 - $(wc -l <calls))); }';
    const { calls, REASON } = hostWith("zypper")("install", mock);
    assert.deepEqual([calls, REASON], ["-n update\n-n update\n", "its system asks for it"]);
    assert.match(
      hostWith("zypper")("install", "zypper() { return 8; }").failure,
      /upgrade of its packages failed/,
    );
  });

  it("downloads and then upgrades with dnf", () => {
    const run = hostWith("dnf");
    assert.match(run("download").calls, /^dnf -y --refresh .* upgrade --downloadonly\n$/);
    assert.equal(run("install").calls, "dnf -y upgrade\n");
  });
});
