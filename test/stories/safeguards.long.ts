import assert from "node:assert/strict";
import path from "node:path";
import * as lab from "../lab/client";
import { existing, on, starts, useHosts } from "./support/hosts";
import { server, Stack } from "./support/stack";

const db = "/var/lib/rancher/k3s/server/db";

describe("three servers, and commands that could cost their data", () => {
  const hosts = useHosts(3);
  const [a, b, c] = hosts;
  let stack;

  const runs = async (argv, options) => {
    const { status, stdout, stderr } = await stack.run(argv, options);
    assert.equal(status, 0, stdout + stderr);
    return stdout + stderr;
  };

  before(async () => {
    stack = await Stack.create({ nodes: { a: server(a), b: server(b), c: server(c) }, bootstrapHttp: false });
    await stack.up();
    await stack.connect();
  });
  after(() => stack.discard());

  it("refuses to replace enrol", async () => {
    const before = await starts(...hosts);
    const urn = `urn:pulumi:${stack.name}::bramble::bramble:index:Cluster$command:local:Command::cluster-enrol`;
    const { status, output } = await stack.pulumi("up", "--yes", "--skip-preview", "--replace", urn);
    assert.notEqual(status, 0, output);
    assert.match(output, /replacing `enrol` would uninstall the cluster/);
    await stack.up("--expect-no-changes");
    assert.deepEqual(await starts(...hosts), before);
  });

  it("takes a change back after an older state is imported", async () => {
    const backup = ["--stack", stack.name, "--file", path.join(stack.folder, "state.json")];
    await runs(["pulumi", "stack", "export", ...backup]);
    stack.config.files = [{ path: "/etc/note", content: "later\n" }];
    assert.doesNotMatch(await stack.up(), /cluster-kubeconfig updat/);
    assert.deepEqual(await existing(c, "/etc/note"), ["/etc/note"]);

    await runs(["pulumi", "stack", "import", ...backup]);
    delete stack.config.files;
    await stack.up();
    for (const host of hosts) assert.deepEqual(await existing(host, "/etc/note"), []);
    await stack.assertNoDiff();
  });

  it("refuses to restart the only link between two servers", async () => {
    await on(c, `ip route add blackhole ${lab.address(b)}`);
    stack.config.serverConfig = { "kubelet-arg": ["max-pods=60"] };
    try {
      assert.match(
        await stack.refused(),
        /restarts a, .*which etcd cannot afford while b and c do not reach/,
      );
    } finally {
      delete stack.config.serverConfig;
      await on(c, `ip route delete blackhole ${lab.address(b)}`);
    }
  });

  it("stops a destroy at another stack's host, and goes on once that is given up", async () => {
    const before = await starts(a, b);
    await on(b, "sed -i 's/^OWNER=.*/OWNER=another/' /var/lib/bramble/mark");
    const destroy = stack.command("destroy", "--yes", "--skip-preview");
    const resources = async () =>
      JSON.parse(await runs(["pulumi", "stack", "export", "--stack", stack.name]))
        .deployment.resources.map(({ urn }) => urn)
        .sort();
    const whole = await resources();
    const { status, stdout } = await stack.run(destroy);
    assert.deepEqual(await resources(), whole);
    assert.notEqual(status, 0, stdout);
    assert.match(stdout, /Nothing was uninstalled[^]*BRAMBLE_GIVE_UP=b pulumi destroy/);
    assert.deepEqual(await starts(a, b), before);

    assert.match(await runs(["env", "BRAMBLE_GIVE_UP=b", ...destroy]), /uninstalling a, c, which erases/);
    assert.deepEqual(await starts(b), [before[1]]);
    const left = await on(
      a,
      `cd ${db}; find . -type f -size +0 | sed -E 's/-[0-9]{8}T.*//' | LC_ALL=C sort | xargs`,
    );
    assert.equal(left, "./snapshots-agent-token ./snapshots-token ./snapshots/before-destroy");
  });
});
