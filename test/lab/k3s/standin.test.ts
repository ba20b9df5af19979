import assert from "node:assert/strict";
import { address, down, eventually, reimage, run, ssh, up } from "../client";

const DATA = "/var/lib/rancher/k3s";
const tokens = { token: "for-servers", "agent-token": "for-agents" };
const server = `https://${address("pi-1")}:6443`;

async function asRoot(host, script, input = "") {
  const { status, stdout, stderr } = await ssh(host, `set -e; ${script}`, { root: true, input });
  assert.equal(status, 0, stdout + stderr);
  return stdout.trim();
}

const install = (host, version = "v1.34.3+k3s1") =>
  asRoot(
    host,
    `curl -fsSo /usr/local/bin/k3s http://10.77.0.1/k3s/${version}/k3s
    chmod +x /usr/local/bin/k3s
    mkdir -p /etc/rancher/k3s`,
  );

const configure = (host, config) => asRoot(host, "cat >/etc/rancher/k3s/config.yaml", JSON.stringify(config));

/** Returns once k3s has told systemd that it is ready, or at once with `wait` off. */
async function start(host, role, config, { wait = true } = {}) {
  await configure(host, config);
  await asRoot(
    host,
    `systemd-run ${wait ? "" : "--no-block"} --collect --unit k3s -p Type=notify -p Delegate=yes k3s ${role} ||
      { journalctl -u k3s -n 40; false; }`,
  );
}

async function assertExits(host, role, config, complaint) {
  await configure(host, config);
  const { status, stderr } = await ssh(host, `timeout 30 k3s ${role}`, { root: true });
  assert.match(stderr, complaint);
  assert.equal(status, 1);
}

const logs = (host, line) =>
  eventually(`${host} to log ${line}`, async () =>
    assert.match(await asRoot(host, "journalctl -u k3s -o cat -n 20"), line),
  );

const kubectl = (args) => asRoot("pi-1", `k3s kubectl ${args}`);

async function members(host) {
  const info = JSON.parse(await asRoot(host, "curl -fsSk https://127.0.0.1:6443/db/info"));
  return info.members.map(({ name }) => name.replace(/-[0-9a-f]{8}$/, "")).sort();
}

describe("the k3s stand-in", () => {
  before(async () => {
    await up(3);
    await Promise.all([install("pi-1"), install("pi-2"), install("pi-3", "v1.33.4+k3s1")]);
    await start("pi-1", "server", { ...tokens, "cluster-init": true, disable: "traefik" });
  });
  after(() => down());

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
    assertExits("pi-3", "agent", { server, token: "for-agents", "tls-san": "x" }, /not defined: -tls-san/));

  it("exits on a datastore endpoint that is no URL", () =>
    assertExits("pi-2", "server", { ...tokens, "datastore-endpoint": "etcd" }, /invalid datastore endpoint/));

  it("refuses a server with a wrong token", () =>
    assertExits("pi-2", "server", { server, token: "wrong" }, /level=fatal.*not authorized/));

  it("refuses a server with a mismatched critical value", async () => {
    const config = { ...tokens, server, "cluster-domain": "other.local" };
    await assertExits(
      "pi-2",
      "server",
      config,
      /mismatched: cluster-domain[^]*value mismatch between servers/,
    );
    assert.deepEqual(await members("pi-1"), ["pi-1"]);
  });

  it("refuses a server with the name of a member", async () => {
    await assertExits(
      "pi-2",
      "server",
      { ...tokens, server, "node-name": "pi-1" },
      /duplicate node name found/,
    );
    assert.deepEqual(await members("pi-1"), ["pi-1"]);
  });

  it("keeps an agent with a wrong token trying", async () => {
    await start("pi-3", "agent", { server, token: "wrong" }, { wait: false });
    await logs("pi-3", /(failed to retrieve configuration from server: not authorized[^]*){2}/);
    assert.equal(await asRoot("pi-3", "systemctl show -P ActiveState k3s; systemctl stop k3s"), "activating");
  });

  it("turns away an agent with a new password until its Node is deleted", async () => {
    const config = { server, token: "for-agents" };
    await start("pi-3", "agent", config);
    await kubectl("wait node/pi-3 --for=condition=Ready --timeout=60s");
    assert.equal(
      await kubectl("get node pi-3 -o jsonpath={.status.nodeInfo.kubeletVersion}"),
      "v1.33.4+k3s1",
    );
    await asRoot("pi-3", "systemctl stop k3s; rm /etc/rancher/node/password");
    await start("pi-3", "agent", config, { wait: false });
    await logs("pi-3", /Node password rejected/);
    await kubectl("delete node pi-3 --timeout=60s");
    await kubectl("wait node/pi-3 --for=create --timeout=60s");
  });

  it("joins when given both a server and cluster-init, and leaves by annotation", async () => {
    await start("pi-2", "server", { ...tokens, server, "cluster-init": true, disable: "traefik" });
    assert.deepEqual(await members("pi-1"), ["pi-1", "pi-2"]);
    await eventually("pi-2 to vote", () =>
      kubectl("wait node/pi-2 --for=condition=EtcdIsVoter --timeout=5s"),
    );
    await kubectl("annotate node pi-2 etcd.k3s.cattle.io/remove=true");
    await eventually("pi-2 to leave", async () => assert.deepEqual(await members("pi-1"), ["pi-1"]));
  });

  it("founds a second cluster when told cluster-init on a blank disk", async () => {
    await reimage("pi-2");
    await run(["ssh-keygen", "-R", address("pi-2")]);
    await install("pi-2", "v1.33.4+k3s1");
    await start("pi-2", "server", { ...tokens, "cluster-init": true });
    assert.deepEqual([await members("pi-1"), await members("pi-2")], [["pi-1"], ["pi-2"]]);
    const [first, second] = await Promise.all(
      ["pi-1", "pi-2"].map((host) => asRoot(host, `cat ${DATA}/server/token`)),
    );
    assert.match(second, /^K10[0-9a-f]{64}::server:for-servers$/);
    assert.notEqual(second, first);
  });
});
