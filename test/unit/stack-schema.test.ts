import Ajv from "ajv";
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { parse } from "yaml";
import { stackSchema, stackSchemaFile } from "../../docs/stack-schema";

const root = path.join(__dirname, "../..");
const saved = JSON.parse(fs.readFileSync(stackSchemaFile, "utf8"));
const validate = new Ajv().compile(saved);
const accepts = (keys) => validate(parse(`encryptionsalt: x\nconfig: { ${keys} }`));

describe("docs/stack.schema.json", () => {
  it("is current", () => {
    assert.deepEqual(saved, JSON.parse(JSON.stringify(stackSchema())), "Run `npm run docs`.");
  });

  it("accepts the project's own stack files", () => {
    for (const file of ["Pulumi.dev.yaml", "examples/three-pis.yaml", "examples/netboot.yaml"])
      assert.ok(validate(parse(fs.readFileSync(path.join(root, file), "utf8"))), file);
  });

  for (const keys of [
    "bramble:token: { secure: v1:abc }",
    "bramble:ssh: { sudoPassword: { secure: v1:abc }, port: '22' }",
    "bramble:serverConfig: 'disable: traefik'",
    "bramble:steps: ./k3s-40-mine.sh",
    "bramble:survey: 'false'",
    "bramble:bootstrapHttp: true",
    "bramble:network: ",
    "aws:region: somewhere",
  ]) {
    it(`accepts ${keys}`, () => assert.ok(accepts(keys)));
  }

  for (const keys of [
    "bramble:verison: v1",
    "bramble:nodes: { a: { role: server } }",
    "bramble:nodes: { a: { host: a, role: captain } }",
    "bramble:nodes: { a: { host: a, lables: {} } }",
    "bramble:ssh: { port: 70000 }",
  ]) {
    it(`marks ${keys}`, () => assert.equal(accepts(keys), false));
  }
});
