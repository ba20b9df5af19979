// Hosts that get other addresses.
import assert from "node:assert/strict";
import * as lab from "../../lab/client";
import { on } from "./hosts";

/** The same last number, on the lab's second subnet. */
export const onNewSubnet = (address) => address.replace("10.77.0.", "10.77.1.");

/** `moves` has an address for each host. They get them while they run, and then lose their power and boot there. */
export async function moveHosts(moves) {
  const all = (action) => Promise.all(Object.entries(moves).map((move) => action(...move)));
  await all(lab.changeAddress);
  await all((host) => lab.off(host));
  await all((host) => lab.on(host));
}

/** The uid of each Node, which must outlast a move. */
export async function identities(stack) {
  const { items } = await stack.get("nodes");
  return Object.fromEntries(items.map(({ metadata }) => [metadata.name, metadata.uid]));
}

/** Every Node is Ready, at its address in `addresses`. */
export const assertReadyAt = (stack, addresses) =>
  lab.eventually("the nodes", async () => {
    const { items } = await stack.get("nodes");
    const addressOf = ({ status }) => status.addresses.find(({ type }) => type === "InternalIP").address;
    assert.deepEqual(
      Object.fromEntries(items.map((node) => [node.metadata.name, addressOf(node)])),
      addresses,
    );
    assert.deepEqual(await stack.nodesThatAre("Ready"), Object.keys(addresses).sort());
  });

/** The addresses of etcd's voters, as a server or an etcd host sees them. */
export async function voters(host) {
  const script = 'source /var/lib/bramble/active/lib.sh; load_bundle "$ACTIVE"; voter_addresses';
  return (await on(host, script)).split("\n").sort();
}

/** Members of etcd can agree on their log and still hold different data. One write then gets a different revision on each. */
export async function assertOneHistory(stack, servers) {
  const name = `history-${Date.now()}`;
  await stack.kubectl("create", "configmap", name);
  const revisionAt = async (address) =>
    (await stack.get("configmap", name, `--server=https://${address}:6443`)).metadata.resourceVersion;
  const revisions = await Promise.all(servers.map(revisionAt));
  assert.equal(new Set(revisions).size, 1, `the servers have revisions ${revisions}`);
}
