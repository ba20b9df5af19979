import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import * as lab from "../lab/client";
import { on, reimage, useHosts } from "../stories/support/hosts";
import { imagerSnippet, spellings } from "../unit/support/accounts";
import { cardsOf, keyOf } from "../unit/support/cards";
import { Operator } from "./support/operator";

function userData(snippet, key) {
  // With `artifacts` the host downloads nothing, and waits for `pulumi up`.
  const config = { artifacts: "none", firstBoot: { authorizedKeys: [key], snippets: ["mine.yaml"] } };
  const { cards, refusals } = cardsOf(config, { "mine.yaml": snippet });
  assert.equal(refusals, "");
  return cards.a2["user-data"];
}

describe("a snippet's accounts, under cloud-init", () => {
  const [host] = useHosts(1);
  let operator;
  before(() => (operator = new Operator()));
  after(() => operator.discard());

  it("keep their key beside Bramble's, with sudo, in every spelling", async () => {
    const [theirs, ours] = [keyOf("desk"), keyOf("laptop")];
    const cards = Object.entries(spellings(theirs)).map(([name, snippet]) => [name, userData(snippet, ours)]);
    await on(host, "cat >/root/read.py", fs.readFileSync(path.join(__dirname, "support/read-accounts.py")));
    const read = JSON.parse(
      await on(host, "python3 /root/read.py", JSON.stringify(Object.fromEntries(cards))),
    );
    for (const [name] of cards) {
      const { keys, sudo } = read[name];
      assert.deepEqual([name, keys, sudo.at(-1)], [name, [theirs, ours].sort(), "pi ALL=(ALL) NOPASSWD:ALL"]);
    }
  });

  for (const [name, snippetWith] of [
    ["Imager's user-data", imagerSnippet],
    ["a default user without a name", (key) => spellings(key)["user without a name"]],
  ]) {
    it(`let both keys in, with sudo, on a host that boots with ${name}`, async () => {
      const ours = fs.readFileSync(path.join(lab.home, ".ssh/id_ed25519.pub"), "utf8").trim();
      const id = name.replace(/\W/g, "");
      fs.writeFileSync(operator.path("user-data"), userData(snippetWith(operator.key(id)), ours));
      await reimage(host, operator.path("user-data"));
      // For `ssh_pwauth`, cloud-init restarts sshd, which cuts off a login that has just begun.
      await lab.eventually("cloud-init's config", () => on(host, "systemctl is-active cloud-config.service"));
      for (const key of [path.join(lab.home, ".ssh/id_ed25519"), operator.path(id)]) {
        const options = [
          "BatchMode=yes",
          "IdentitiesOnly=yes",
          "StrictHostKeyChecking=no",
          "UserKnownHostsFile=/dev/null",
        ];
        const ssh = ["ssh", "-F", "none", "-i", key, ...options.map((option) => `-o${option}`)];
        const { stdout, stderr } = await lab.run([
          ...ssh,
          `pi@${lab.address(host)}`,
          "sudo -kn id -un; id -Gn",
        ]);
        assert.match(stdout, /^root\n.*\badm\b/, stderr);
      }
    });
  }
});
