import assert from "node:assert/strict";
import fs from "node:fs";
import * as lab from "../../lab/client";
import { fetchSnapshot } from "./snapshot";

const code = "open-sesame";

export const createSecret = (stack) =>
  stack.kubectl("create", "secret", "generic", "door", `--from-literal=code=${code}`);

export async function assertReadableThrough(stack, hosts) {
  for (const host of hosts) {
    const server = `--server=https://${lab.address(host)}:6443`;
    const read = () => stack.kubectl(server, "get", "secret", "door", "--output=jsonpath={.data.code}");
    assert.equal(atob((await lab.eventually(`the Secret through ${host}`, read)).trim()), code);
  }
}

/**
 * Takes a snapshot, in which the Secret must be stored under that key, such as `aescbc:v1:NAME`. Resolves to its path.
 * Earlier revisions of the Secret are in there too, until etcd is compacted.
 */
export async function snapshotUnder(stack, key) {
  const snapshot = await fetchSnapshot(stack);
  const stored = new RegExp(`/registry/secrets/default/door[^]{1,24}k8s:enc:${key.replaceAll("+", "\\+")}:`);
  assert.ok(stored.test(fs.readFileSync(snapshot, "latin1")), `the Secret is not under ${key}`);
  return snapshot;
}
