import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";

describe("the Go modules of the lab's Pulumi", () => {
  it("agree on the version of each library but Pulumi's own, so that the first build compiles it once", () => {
    const versions = new Map();
    for (const folder of ["tools/engine", "tools/language", "plugins"]) {
      const text = fs.readFileSync(path.join(__dirname, "../lab", folder, "go.mod"), "utf8");
      for (const [, name, version] of text.matchAll(/^\t(\S+) (v\S+)/gm))
        versions.set(name, new Set(versions.get(name)).add(version));
    }
    const differing = [...versions].filter(([, { size }]) => size > 1).map(([name]) => name);
    assert.deepEqual(differing, ["github.com/pulumi/pulumi/pkg/v3", "github.com/pulumi/pulumi/sdk/v3"]);
  });
});
