import assert from "node:assert/strict";
import { on, reimage, useHosts } from "../../stories/support/hosts";
import { address, eventually, run } from "../client";
import { assertExits, DATA, install, logs, members, OLD, start } from "./support";

describe("the k3s stand-in", () => {
  const [one, two, three] = useHosts(3);
  const tokens = { token: "for-servers", "agent-token": "for-agents" };
  const server = `https://${address(one)}:6443`;
  const kubectl = (args) => on(one, `k3s kubectl ${args}`);

  before(async () => {
    await Promise.all([install(one), install(two), install(three, OLD)]);
    await start(one, "server", { ...tokens, "cluster-init": true, disable: "traefik" });
  });

  it("answers each credential with k3s's status code", async () => {
    const credentials = [[], ["-u", "node:for-agents"], ["-u", "server:for-servers"], ["-u", "node:wrong"]];
    for (const [path, expected] of Object.entries({
      "/ping": "200 200 200 200",
      "/cacerts": "200 200 200 200",
      "/v1-k3s/readyz": "403 200 403 401",
      "/v1-k3s/config": "403 200 403 401",
      "/v1-k3s/apiservers": "403 200 403 401",
      "/v1-k3s/server-bootstrap": "403 403 200 401",
      "/db/info": "403 403 200 401",
      "/readyz": "401 401 401 401",
    })) {
      const request = ["-sk", "-o", "/dev/null", "-w", "%{http_code} ", server + path];
      const requests = credentials.flatMap((credential) => ["--next", ...credential, ...request]);
      const { stdout } = await run(["curl", ...requests.slice(1)]);
      assert.equal(stdout.trim(), expected, path);
    }
  });

  it("exits on a key that agents do not know", () =>
    assertExits(three, "agent", { server, token: "for-agents", "tls-san": "x" }, /not defined: -tls-san/));

  it("exits on a datastore endpoint that is no URL", () =>
    assertExits(two, "server", { ...tokens, "datastore-endpoint": "etcd" }, /invalid datastore endpoint/));

  it("refuses a server with a wrong token", () =>
    assertExits(two, "server", { server, token: "wrong" }, /level=fatal.*not authorized/));

  it("refuses a server with a mismatched critical value", async () => {
    const config = { ...tokens, server, "cluster-domain": "other.local" };
    await assertExits(two, "server", config, /mismatched: cluster-domain[^]*value mismatch between servers/);
    assert.deepEqual(await members(one), [one]);
  });

  it("refuses a server with the name of a member", async () => {
    await assertExits(two, "server", { ...tokens, server, "node-name": one }, /duplicate node name found/);
    assert.deepEqual(await members(one), [one]);
  });

  it("keeps an agent with a wrong token trying", async () => {
    await start(three, "agent", { server, token: "wrong" }, { wait: false });
    await logs(three, /(failed to retrieve configuration from server: not authorized[^]*){2}/);
    assert.equal(await on(three, "systemctl show -P ActiveState k3s; systemctl stop k3s"), "activating");
  });

  it("turns away an agent with a new password until its Node is deleted", async () => {
    const config = { server, token: "for-agents" };
    await start(three, "agent", config);
    await kubectl(`wait node/${three} --for=condition=Ready --timeout=60s`);
    assert.equal(await kubectl(`get node ${three} -o jsonpath={.status.nodeInfo.kubeletVersion}`), OLD);
    await on(three, "systemctl stop k3s; rm /etc/rancher/node/password");
    await start(three, "agent", config, { wait: false });
    await logs(three, /Node password rejected/);
    await kubectl(`delete node ${three} --timeout=60s`);
    await kubectl(`wait node/${three} --for=create --timeout=60s`);
  });

  it("joins when given both a server and cluster-init, and leaves by annotation", async () => {
    await start(two, "server", { ...tokens, server, "cluster-init": true, disable: "traefik" });
    assert.deepEqual(await members(one), [one, two].sort());
    await eventually(`${two} to vote`, () =>
      kubectl(`wait node/${two} --for=condition=EtcdIsVoter --timeout=5s`),
    );
    await kubectl(`annotate node ${two} etcd.k3s.cattle.io/remove=true`);
    await eventually(`${two} to leave`, async () => assert.deepEqual(await members(one), [one]));
  });

  it("founds a second cluster when told cluster-init on a blank disk", async () => {
    await reimage(two);
    await install(two, OLD);
    await start(two, "server", { ...tokens, "cluster-init": true });
    assert.deepEqual([await members(one), await members(two)], [[one], [two]]);
    const [first, second] = await Promise.all([one, two].map((host) => on(host, `cat ${DATA}/server/token`)));
    assert.match(second, /^K10[0-9a-f]{64}::server:for-servers$/);
    assert.notEqual(second, first);
  });
});
