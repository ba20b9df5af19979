import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import * as lab from "../../lab/client";
import { on } from "./hosts";

/** Each way in which a secret might be written: base64 depends on where in a longer text it starts. */
function spellings(secret) {
  const encoded = [0, 1, 2].map((skip) => Buffer.from(secret).subarray(skip).toString("base64").slice(0, -4));
  return [secret, ...encoded];
}

const search = (host, script, secrets) =>
  on(host, `list=$(cat); ${script} || [ $? = 1 ]`, secrets.flatMap(spellings).join("\n"));

const patterns = '-aF -f <(echo "$list")';
const disk = "/etc /var /run /root /home /tmp /usr/local";

/** Searches all that Pulumi printed and stored, and the hosts' journals, processes and disks. */
export async function assertSecretsKept(stack, servers, agents, others = []) {
  const [serverToken, agentToken] = await Promise.all(
    ["server", "agent"].map((kind) => on(servers[0], `cat /etc/rancher/*/${kind}-token`)),
  );
  assert.notEqual(serverToken, agentToken);
  const clientKey = /client-key-data: "?([\w+/=]+)/.exec((await stack.outputs()).kubeconfig)[1];
  const secrets = [serverToken, agentToken, clientKey.slice(60, 140), ...others];

  const stored = fs
    .readdirSync(lab.backend, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile() && entry.name.includes(stack.name))
    .map((entry) => fs.readFileSync(path.join(entry.parentPath, entry.name), "utf8"))
    .join("\n");
  assert.match(stored, /command:local:Command/);
  for (const spelling of secrets.flatMap(spellings)) {
    assert.ok(!stack.transcript.includes(spelling), "Pulumi printed a secret");
    assert.ok(!stored.includes(spelling), "the state holds a secret in plain text");
  }

  const files = `grep -rlsD skip --exclude-dir={io.containerd.*,images} ${patterns}`;
  for (const host of [...servers, ...agents]) {
    assert.equal(await search(host, `journalctl --all | grep ${patterns}`, secrets), "", `${host}'s journal`);
    assert.equal(
      await search(host, `ps -eo args -ww | grep ${patterns}`, secrets),
      "",
      `${host}'s processes`,
    );
    const holders = (await search(host, `${files} ${disk} | cat`, secrets)).split("\n");
    // The search can find things: every node holds the agent token.
    assert.ok(holders.some((file) => /^\/etc\/rancher\/\w+\/agent-token$/.test(file)));
    const readable = 'while read -r file; do ! runuser -u nobody -- test -r "$file" || echo "$file"; done';
    assert.equal(
      await on(host, readable, `${holders.join("\n")}\n`),
      "",
      `anyone on ${host} can read a secret`,
    );
  }
  for (const host of agents) {
    assert.equal(
      await search(host, `${files} ${disk} | cat`, [serverToken]),
      "",
      `${host} holds the server token`,
    );
  }
}
