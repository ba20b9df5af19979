import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { mock } from "node:test";
import { keepReports, recentSeconds, takeReports } from "../../components/remote/recent-survey";

const root = path.join(__dirname, "../..");
const request = { target: { name: "a", host: "192.0.2.1" }, settings: { VERSION: "1" } };
const report = { bootId: "one" };

describe("the reports that a preview keeps for its update", () => {
  let home, run;
  beforeEach(() => {
    home = fs.mkdtempSync(path.join(os.tmpdir(), "home-"));
    fs.mkdirSync(path.join(home, ".ssh"));
    mock.method(os, "userInfo", () => ({ homedir: home }));
    keepReports((run = randomUUID()), Date.now(), [[request, report]]);
  });
  afterEach(() => {
    os.userInfo.mock.restore();
    fs.rmSync(home, { recursive: true });
  });
  const files = () => fs.readdirSync(path.join(home, ".ssh")).map((name) => path.join(home, ".ssh", name));

  it("are for the user's eyes alone, and serve the same request of the same run once", () => {
    assert.deepEqual(
      files().map((file) => fs.statSync(file).mode & 0o777),
      [0o600],
    );
    assert.equal(takeReports("another run"), undefined);
    const recent = takeReports(run);
    assert.deepEqual(recent(request), report);
    assert.equal(recent({ ...request, settings: { VERSION: "2" } }), undefined);
    assert.deepEqual(files(), []);
  });

  it("serve no update that comes later", () => {
    keepReports(run, Date.now() - (recentSeconds + 1) * 1000, [[request, report]]);
    assert.equal(takeReports(run), undefined);
  });

  it("stop no run if their file is damaged, and a later run deletes it", () => {
    const [file] = files();
    fs.truncateSync(file, 10);
    assert.equal(takeReports(run), undefined);
    fs.utimesSync(file, 0, 0);
    keepReports("a later run", Date.now(), []);
    assert.ok(!fs.existsSync(file));
  });

  /** What two runs of the program make of a command that starts each through a language host. */
  function seenUnder(...command) {
    const [name, ...args] = command;
    const program = `require("./components/remote/current-up").currentUp().then((run) => console.log(JSON.stringify(run ?? null)))`;
    const script = `for _ in 1 2; do sh -c 'node --require ./bin/sources.js -e "$PROGRAM"; exit'; done`;
    fs.writeFileSync(path.join(home, name), `#!/bin/sh\n${script}\n`, { mode: 0o755 });
    const options = { cwd: root, encoding: "utf8", env: { ...process.env, PROGRAM: program } };
    return execFileSync(path.join(home, name), args, options).trim().split("\n").map(JSON.parse);
  }

  it("belong to one `pulumi up`, and to no other command", () => {
    const [preview, update] = seenUnder("pulumi", "up", "--yes");
    assert.ok(preview);
    assert.equal(update, preview);
    assert.notEqual(seenUnder("pulumi", "up", "--yes")[0], preview);
    assert.deepEqual(seenUnder("pulumi", "preview"), [null, null]);
    assert.deepEqual(seenUnder("automation", "up"), [null, null]);
  });
});
