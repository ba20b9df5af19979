// The start of every visit, against a sudo of the test's own.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { script } from "../../components/base/scripts";
import { diagnoseFailure } from "../../components/remote/diagnose";
import { useFolders } from "./support/files";

/** It refuses with $REFUSAL, wants $PASSWORD if that is set, and keeps each line that it takes for a password. */
const sudo = `#!/bin/bash
[[ -z $REFUSAL ]] || { echo "$REFUSAL $*" >&2 && exit 1; }
if [[ $1 == -kn ]]; then
  [[ -z $PASSWORD ]] || { echo "sudo: a password is required" >&2 && exit 1; }
  exec "\${@:2}"
fi
for _ in 1 2 3; do
  IFS= read -r line || break
  echo "$line" >>attempts
  [[ $line != "$PASSWORD" ]] || exec "\${@:4}"
done
exit 1`;

describe("becoming root", () => {
  const folderOf = useFolders();

  function visit(program, { password = "", ...env } = {}) {
    const cwd = folderOf({ sudo, attempts: "" });
    fs.chmodSync(path.join(cwd, "sudo"), 0o755);
    const become = script("remote/become.sh").replace("EUID", "1000").replace("/run/systemd/system", "/");
    const result = spawnSync("bash", ["-s"], {
      cwd,
      env: { PATH: `${cwd}:${process.env.PATH}`, ...env },
      input: `${become}${password}\n${program}\n`,
      encoding: "utf8",
    });
    return { ...result, attempts: fs.readFileSync(path.join(cwd, "attempts"), "utf8") };
  }

  it("runs a script that fails only once, and does not take that for a refusal", () => {
    const { status, stdout, stderr, attempts } = visit("echo ran; echo why >&2; exit 1", { password: "pw" });
    assert.deepEqual([status, stdout, stderr, attempts], [1, "ran\n", "why", ""]);
  });

  it("gives sudo the password, and none of the script's lines", () => {
    const right = visit("echo ran", { password: "pw", PASSWORD: "pw" });
    assert.deepEqual([right.stdout, right.attempts], ["ran\n", "pw\npw\n"]);
    const wrong = visit("echo ran", { password: "typo", PASSWORD: "pw" });
    assert.match(wrong.stdout, /denied=wrong-password/);
    assert.equal(wrong.attempts, "typo\n");
  });

  it("says why sudo refused, also if the refusal quotes the command", () => {
    assert.match(visit("echo ran", { PASSWORD: "pw" }).stdout, /denied=no-password/);
    assert.match(visit("echo ran", { REFUSAL: "you must have a tty" }).stdout, /denied=needs-terminal/);
    assert.match(visit("echo ran", { REFUSAL: "not allowed to execute" }).stdout, /denied=no-password not/);
  });

  it("ends by a signal if a shutdown ends the script, which the client reports as a lost connection", () =>
    assert.equal(visit("kill -TERM $$").signal, "SIGTERM"));

  it("names a lack of memory if the script or one of its commands is killed", () => {
    for (const kill of ["sh -c 'kill -KILL $$'", "kill -KILL $$"]) {
      const { status, stdout } = visit(`set -e; printf began; ${kill}; echo not reached`);
      const { message } = diagnoseFailure({ name: "pi", host: "192.0.2.11" }, status, [stdout]);
      assert.match(message, /^On pi .*\nbegan\nA command was killed, probably for lack of memory/);
    }
  });

  it("gives the status of a script that fails without a word", () => {
    const { message } = diagnoseFailure({ name: "pi", host: "192.0.2.11" }, visit("exit 3").status, []);
    assert.match(message, /status 3/);
  });
});
