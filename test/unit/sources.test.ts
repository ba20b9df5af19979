import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";

const root = path.join(__dirname, "../..");

describe("the SDK in a checkout", () => {
  it("starts without the TypeScript compiler, and loads it for a function that needs it", () => {
    const program = `
      const pulumi = require("@pulumi/pulumi");
      const isLoaded = () => Object.keys(require.cache).some((file) => file.includes("/typescript/"));
      const before = isLoaded();
      pulumi.runtime.serializeFunction(() => 6 * 7)
        .then(({ text }) => console.log(before, isLoaded(), text.includes("6 * 7")));`;
    const args = ["--require", "./bin/quick-sdk.js", "-e", program];
    assert.equal(execFileSync("node", args, { cwd: root, encoding: "utf8" }), "false true true\n");
  });
});

describe("running from source", () => {
  let clone;
  const write = (file, text) => {
    fs.mkdirSync(path.dirname(path.join(clone, file)), { recursive: true });
    fs.writeFileSync(path.join(clone, file), text);
    fs.utimesSync(path.join(clone, file), 0, 0);
  };
  const options = () => ({ cwd: clone, encoding: "utf8", stdio: "pipe" });
  const operator = () => execFileSync("node", ["-e", 'require("pulumi-bramble/operator")'], options());

  beforeEach(() => {
    clone = fs.mkdtempSync(path.join(os.tmpdir(), "clone-"));
    for (const name of ["bin", "package.json"])
      fs.cpSync(path.join(root, name), path.join(clone, name), { recursive: true });
    fs.mkdirSync(path.join(clone, "node_modules"));
    fs.symlinkSync(path.join(root, "node_modules/@swc"), path.join(clone, "node_modules/@swc"));
  });
  afterEach(() => fs.rmSync(clone, { recursive: true }));

  it("sees an edit that keeps a file's size and time, and never runs an old build", () => {
    write("dist/operator/main.js", 'console.log("built")');
    for (const word of ["one", "two"]) {
      write("components/operator/main.ts", `console.log("${word}" as string)`);
      assert.equal(operator(), `${word}\n`);
    }
  });

  it("works where nothing can be kept", () => {
    write("node_modules/.cache", "");
    write("components/operator/main.ts", "console.log(1 as number)");
    assert.equal(operator(), "1\n");
  });

  it("says so when a package lacks its build", () => assert.throws(operator, /without its build/));
});
