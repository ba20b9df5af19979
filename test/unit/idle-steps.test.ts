// The real runner, on steps of the test's own.
import assert from "node:assert/strict";
import fs from "node:fs";
import { useRunner } from "./support/runner";

describe("a step that begins with a condition", () => {
  const hostWith = useRunner();

  /** How many shells have read the library, apart from the runner. */
  function run(path, condition) {
    const host = hostWith({ [path]: `\n${condition} || exit 0\n\ntouch "$RUN/worked"` });
    fs.appendFileSync(host.at("state/active/lib.sh"), 'echo >>"$RUN/shells"\n');
    const status = host.run();
    const shells = host.read("run/shells").length - 1;
    return { status, shells, worked: fs.existsSync(host.at("run/worked")), host };
  }

  it("gets no shell if the condition is false, and is in the record all the same", () => {
    const { host, ...result } = run("steps/k3s-10-a.sh", "[[ $ROLE == agent ]]");
    assert.deepEqual(result, { status: 0, shells: 0, worked: false });
    assert.match(host.read("run/records/activation"), /^step k3s-10-a.sh\nexited 0 0$/m);
  });

  it("runs if the condition is true", () => {
    const { status, worked } = run("steps/k3s-10-a.sh", "[[ $ROLE == server ]]");
    assert.deepEqual([status, worked], [0, true]);
  });

  it("fails with its cause if the condition breaks", () => {
    const { status, host } = run("steps/k3s-10-a.sh", "[[ -n $NO_SUCH_SETTING ]]");
    assert.equal(status, 1);
    assert.match(host.read("run/failure"), /NO_SUCH_SETTING: unbound variable/);
  });

  it("always gets its shell if it is the user's", () => {
    assert.equal(run("user-steps/k3s-40-mine.sh", "false").shells, 1);
  });
});
