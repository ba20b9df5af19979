// What Bramble makes of the output of kubectl and sops. test/contract/manifests.test.ts runs the real ones.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { textOf } from "../../components/base/findings";
import { readManifests } from "../../components/workloads/manifests";
import { useFolders } from "./support/files";

const object = (kind, rest, metadata) => ({
  apiVersion: "v1",
  kind,
  metadata: { name: "a", ...metadata },
  ...rest,
});

describe("manifests that another program reads", () => {
  const folderOf = useFolders();

  /** Both programs print `output`, or fail with it if it is text. */
  function read(files, output) {
    const fails = typeof output === "string";
    const script = `#!/bin/sh\ncat "$(dirname "$0")/output" ${fails ? ">&2; exit 1" : ""}\n`;
    const tools = folderOf({
      kubectl: script,
      sops: script,
      output: fails ? output : JSON.stringify(output),
    });
    for (const name of ["kubectl", "sops"]) fs.chmodSync(path.join(tools, name), 0o755);
    const usual = process.env.PATH;
    process.env.PATH = `${tools}:${usual}`;
    try {
      const { objects, findings } = readManifests({ manifests: [folderOf(files)], secrets: {} });
      return { count: objects.length, said: findings.map(textOf).join("\n") };
    } finally {
      process.env.PATH = usual;
    }
  }
  const listing = (...resources) => JSON.stringify({ resources });

  for (const [tool, text] of [
    ["git-crypt", "\0GITCRYPT\0\xff"],
    ["age", "age-encryption.org/v1\n-> X25519"],
    ["Ansible Vault", "$ANSIBLE_VAULT;1.1;AES256\n3132"],
  ]) {
    it(`refuses what a generator has copied from a file of ${tool}`, () => {
      for (const built of [
        object("Secret", { data: { key: btoa(text) } }),
        object("ConfigMap", { binaryData: { key: btoa(text) } }),
        object("ConfigMap", { data: { key: text } }),
      ]) {
        const { count, said } = read({ "kustomization.yaml": listing() }, built);
        assert.match(said, new RegExp(`ata.key comes from a file that is encrypted with ${tool}`));
        assert.equal(count, 0);
      }
    });
  }

  for (const field of ["annotations", "labels"]) {
    it(`refuses encrypted ${field}, also in a List`, () => {
      const cipher = "ENC[AES256_GCM,data:x]";
      const secret = (value) => object("Secret", {}, { [field]: { hook: value } });
      const inList = (kind, item) => ({ apiVersion: "v1", kind, items: [item] });
      for (const [saved, plain] of [
        [secret(cipher), secret("hunter2")],
        [inList(cipher, secret(cipher)), inList("List", secret("hunter2"))],
      ]) {
        const { count, said } = read(
          { "a.json": JSON.stringify({ ...saved, sops: { mac: cipher } }) },
          plain,
        );
        assert.match(said, /hook is encrypted, but would show/);
        assert.equal(count, 0);
      }
    });
  }

  it("warns of each remote resource that has no ref, in a base too, and shows no login", () => {
    const files = {
      "kustomization.yaml": listing(
        "base",
        "https://git.example/pinned//deploy?ref=v1",
        "git@git.example:a/b",
      ),
      "base/kustomization.yaml": listing("https://me:hunter2@git.example/a.yaml"),
    };
    const { count, said } = read(files, object("ConfigMap"));
    assert.deepEqual(said.match(/\S+(?= has no `ref`)/g), [
      "git@git.example:a/b",
      "https://git.example/a.yaml",
    ]);
    assert.equal(count, 1);
  });

  it("shows no login when a fetch fails", () => {
    const { said } = read(
      { "kustomization.yaml": listing() },
      "cannot fetch 'https://hunter2@git.example/a@b'",
    );
    assert.match(said, /cannot fetch 'https:\/\/git.example\/a@b'/);
  });
});
