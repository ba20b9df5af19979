// Runs the real steps on a lab host, against a tree that lasts for one script.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { shippedFiles } from "../../../components/base/scripts";
import { renderBundle } from "../../../components/render/bundle";
import * as lab from "../../lab/client";
import { on } from "../../stories/support/hosts";
import { entries, materials, specOf } from "../../unit/support/world";

const prelude = fs.readFileSync(path.join(__dirname, "fixture-tree.sh"), "utf8");

/** Leaves the bundle of a one-server config in a folder of the host. */
export async function putBundle(host, config = {}, folder = "/opt/bundle") {
  const spec = specOf({ nodes: entries("s1"), ...config });
  const { plain, secret } = renderBundle(spec, spec.nodes[0], materials);
  const lines = Object.entries({ ...shippedFiles(["k3s", "family"]), ...plain, ...secret }).map(
    ([name, text]) => `${folder}/${name} ${Buffer.from(text).toString("base64")}\n`,
  );
  const unpack = `while read -r file text; do mkdir -p "\${file%/*}"; base64 -d <<<"$text" >"$file"; done`;
  await on(host, `rm -rf ${folder}; mkdir -p /var/lib/bramble; ${unpack}`, lines.join(""));
}

/** The output of a script that must succeed. See fixture-tree.sh for what it can call. */
export async function inFixture(host, script) {
  const { status, stdout, stderr } = await lab.ssh(host, 'unshare --mount --net bash -c "$(cat)"', {
    root: true,
    input: `${prelude}\n${script}`,
  });
  assert.equal(status, 0, stdout + stderr);
  return stdout.trim();
}
