// The step that installs k3s, with mocks of systemd and of all that it copies.
import assert from "node:assert/strict";
import { script } from "../../components/base/scripts";
import { useFolders } from "./support/files";
import { inLibrary } from "./support/shell";

describe("installing k3s", () => {
  const folderOf = useFolders();
  const files = [
    "/etc/rancher/k3s/config.yaml",
    "/etc/systemd/system/k3s-bootstrap.service",
    "/etc/systemd/system/k3s.service",
    "/etc/systemd/system/systemd-time-wait-sync.service.d/10-bramble-clock.conf",
  ].map((path) => `644 none ${path}\n`);

  /** The file `loaded` lists the units that systemd has in memory. `meanwhile` runs while the files are installed. */
  const reloads = (more, meanwhile = ":") =>
    inLibrary(
      folderOf({
        files: files.join(""),
        loaded: "k3s-bootstrap.service\n",
        "state/releases/v1/a": "",
        ...more,
      }),
      `BRAMBLE_LIB=/dev/null RUN=$PWD VERSION=v1 USER_FILES=/user
      write_output() { :; }; write_file() { :; }; link_tools() { :; }; make_snapshot_folder() { :; }
      dropped_arguments() { :; }; release_binary() { echo a; }; doing() { :; }
      install_files() { touch "$STATE/installed"; ${meanwhile}; }
      systemctl() {
        if [[ $1 == list-units ]]; then printf '%s\\n' "\${@:4}" | grep -xFf "$RUN/loaded" || (($? == 1)); else echo "$1"; fi
      }
      ${script("family/steps/k3s-50-install.sh")}`,
    ) === "daemon-reload";

  it("does not reload systemd the first time", () => assert.equal(reloads({}), false));

  it("reloads it at any later time, and after the user's own files or steps", () => {
    for (const file of ["state/installed", "root/user/list", "user-steps/k3s-40-a.sh"])
      assert.ok(reloads({ [file]: "" }), file);
  });

  it("reloads it if it has read a unit that gets a drop-in", () =>
    assert.ok(reloads({ loaded: "systemd-time-wait-sync.service\n" })));

  it("reloads it if it has read a unit during the installation", () =>
    assert.ok(reloads({}, 'echo k3s.service >>"$RUN/loaded"')));
});
