// A stand-in that ignored an input would let the product pass here and behave otherwise for users.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { scratchProject } from "./engine";

const toolset = execFileSync(path.join(__dirname, "../lab/tools/toolset"), { encoding: "utf8" }).trim();

if (toolset === "offline") {
  describe("the plugin stand-ins", function () {
    this.timeout("30m");
    let project;

    before(async () => {
      project = scratchProject();
      const init = await project.pulumi("stack init test");
      assert.equal(init.status, 0, init.output);
    });

    after(() => project && fs.rmSync(project.folder, { recursive: true }));

    for (const input of ["dir", "upper"]) {
      it(`refuse \`${input}\`, which they do not implement`, async () => {
        const { status, output } = await project.pulumi("preview", input);
        assert.notEqual(status, 0);
        assert.match(output, new RegExp(`Unrecognized field '${input}'`));
      });
    }
  });
}
