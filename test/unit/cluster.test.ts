import * as pulumi from "@pulumi/pulumi";
import assert from "node:assert/strict";
import { isDeepStrictEqual } from "node:util";
import { gunzipSync } from "node:zlib";
import { parse } from "yaml";
import { shippedFiles } from "../../components/base/scripts";
import { scriptFoldersOf } from "../../components/software/script-folders";
import { isSecret, previewCluster, reveal, tokens } from "./support/mocks";
import { entries } from "./support/world";

const nodes = entries("s1", "a2");
const [serverToken, agentToken] = Object.values(tokens);
const base64 = (text) => Buffer.from(text).toString("base64");
const withoutSecrets = (resources) =>
  JSON.stringify(resources, (_, value) => (isSecret(value) ? undefined : value));

describe("Cluster", () => {
  it("keeps tokens and passwords out of plain inputs, and this machine's paths out of all", async () => {
    const config = { nodes, ssh: { sudoPassword: "SudoPassword" }, bootstrapHttp: { serveToken: true } };
    const { cluster, resources } = await previewCluster(config);
    for (const secret of [serverToken, agentToken, base64(agentToken), "SudoPassword"]) {
      assert.ok(JSON.stringify(resources).includes(secret));
      assert.ok(!withoutSecrets(resources).includes(secret), secret);
    }
    assert.ok(!JSON.stringify(resources).includes(process.cwd()));
    assert.ok(await pulumi.isSecret(cluster.userData));
  });

  it("gives the server token to servers alone, and none to the resources that have a delete", async () => {
    const { resources, userData } = await previewCluster({ nodes, bootstrapHttp: { serveToken: true } });
    const holds = (value) =>
      [serverToken, base64(serverToken)].some((text) => JSON.stringify(value).includes(text));
    assert.deepEqual(
      Object.keys(resources).filter((name) => holds(resources[name])),
      ["Command c-stage-s1"],
    );
    assert.deepEqual([holds(userData.s1), holds(userData.a2)], [true, false]);
    assert.deepEqual(
      Object.keys(resources).filter((name) => resources[name].delete),
      ["Command c-enrol", "Command c-destroy-check"],
    );
  });

  it("wraps the very files that it pushes as user-data, with no permit in them", async () => {
    const { resources, userData } = await previewCluster({ nodes, token: `it's $(mine) "100%"` });
    const { environment, stdin } = resources["Command c-stage-s1"];
    const written = parse(userData.s1).write_files.map(({ path, content = "", encoding }) => [
      path.split("/staged/")[1],
      encoding === "gz+b64" ? gunzipSync(Buffer.from(content, "base64")).toString() : content,
    ]);
    const wrapped = Object.fromEntries(written);
    const plain = Object.entries(environment).filter(([key]) => key.startsWith("bundle/"));
    const pushed = [
      ...Object.entries(shippedFiles(scriptFoldersOf("k3s"))),
      ...plain.map(([key, text]) => [key.slice(7), text]),
      // The tokens of older snapshots are no part of the bundle, so that no card holds them.
      ...Object.entries({ ...JSON.parse(reveal(stdin)).secretFiles, "earlier-tokens": undefined }),
    ];
    for (const [path, text] of pushed) assert.equal(wrapped[path], text, path);
    assert.equal(wrapped["root/etc/rancher/k3s/server-token"], `it's $(mine) "100%"`);
    assert.doesNotMatch(wrapped["root/etc/rancher/k3s/config.yaml"], /cluster-init/);
  });

  it("changes no other node's resources for a new agent, or for another order", async () => {
    const before = (await previewCluster({ nodes })).resources;
    const after = (await previewCluster({ nodes: { ...entries("a3"), a2: nodes.a2, s1: nodes.s1 } }))
      .resources;
    const changed = Object.keys(before).filter((name) => !isDeepStrictEqual(before[name], after[name]));
    assert.deepEqual(
      changed.filter((name) => /-(stage|activate)-|bootstrap-http/.test(name)),
      [],
    );
    assert.ok(after["Command c-activate-a3"]);
  });

  it("takes a host that is another resource's output", async () => {
    const { resources } = await previewCluster({
      nodes: { s1: { host: pulumi.output("192.0.2.7"), role: "server" } },
    });
    assert.equal(JSON.parse(reveal(resources["Command c-stage-s1"].stdin)).target.host, "192.0.2.7");
  });

  it("serves no token unless asked to, claims only /k3s/, and can be left out", async () => {
    const { resources } = await previewCluster({ nodes });
    assert.equal(reveal(resources["Secret c-bootstrap-http"].data), undefined);
    const [rule] = resources["Ingress c-bootstrap-http"].spec.rules;
    assert.deepEqual([rule.host, rule.http.paths.map(({ path }) => path)], [undefined, ["/k3s/"]]);
    const off = await previewCluster({ nodes, bootstrapHttp: false });
    assert.doesNotMatch(Object.keys(off.resources).join(), /bootstrap-http/);
  });

  it("keeps S3 credentials secret, and on the servers", async () => {
    const snapshots = {
      schedule: "0 3 * * *",
      retention: 9,
      s3: { bucket: "b", accessKey: "id", secretKey: "S3Secret" },
    };
    const { resources, userData } = await previewCluster({ nodes, snapshots });
    const { secretFiles } = JSON.parse(reveal(resources["Command c-stage-s1"].stdin));
    assert.deepEqual(parse(secretFiles["root/etc/rancher/k3s/config.yaml.d/30-bramble-snapshots.yaml"]), {
      "etcd-snapshot-schedule-cron": "0 3 * * *",
      "etcd-snapshot-retention": 9,
      "etcd-s3": true,
      "etcd-s3-bucket": "b",
      "etcd-s3-access-key": "id",
      "etcd-s3-secret-key": "S3Secret",
    });
    assert.ok(!withoutSecrets(resources).includes("S3Secret") && !userData.a2.includes("S3Secret"));
  });
});
