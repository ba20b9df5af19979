import assert from "node:assert/strict";
import * as lab from "../lab/client";
import { existing, on, useHosts } from "./support/hosts";
import { server, Stack } from "./support/stack";
import { addressAfter, holders, soleHolder } from "./support/vip";
import { whileWriting } from "./support/writer";

describe("a floating address for the API", function () {
  this.bail(true);
  const hosts = useHosts(3);
  const [one, two, three] = hosts;
  const vip = addressAfter(three);
  const others = (host) => hosts.filter((other) => other !== host);
  const throughVip = () => stack.kubectl(`--server=https://${vip}:6443`, "get", "--raw=/readyz");
  let stack;

  before(async () => {
    const nodes = { one: server(one), two: server(two), three: server(three) };
    stack = await Stack.create({ nodes, bootstrapHttp: false });
    // VRRP has to pass a firewall too.
    const ufw = "apt-get update -qq; apt-get install -qq ufw; ufw allow 22/tcp; ufw --force enable";
    await on(two, `export DEBIAN_FRONTEND=noninteractive; ${ufw}`);
    await stack.up();
    await stack.connect();
  });
  after(() => stack.discard());

  it("is refused while another machine answers on it", async () => {
    stack.config.api = { vip: "10.77.0.1" };
    assert.match(await stack.refused(), /another machine \(02:77:00:00:00:01\) already answers on 10.77.0.1/);
  });

  it("is added to the running cluster", async () => {
    stack.config.api = { vip };
    await whileWriting(stack, hosts.map(lab.address), () => stack.up());
    assert.equal(await throughVip(), "ok");
    assert.equal((await holders(vip, hosts)).length, 1);
    assert.deepEqual(await existing(one, "/etc/keepalived/keepalived.conf"), []);
    await stack.assertNoDiff();
  });

  it("moves when its holder loses power, and does not move back", async () => {
    const first = await soleHolder(vip, hosts);
    await whileWriting(stack, [vip], () => lab.off(first));
    const second = await soleHolder(vip, others(first));

    await lab.on(first);
    const log = "journalctl --boot --unit bramble-vip --output cat";
    await lab.eventually("its return", async () => /Entering BACKUP/.test(await on(first, log)), 120);
    assert.deepEqual(await holders(vip, hosts), [second]);
  });

  it("is given up by a server whose k3s dies, which can hold it again once k3s is back", async () => {
    const holder = await soleHolder(vip, hosts);
    await on(holder, "systemctl kill --kill-whom=main --signal=KILL k3s");
    await soleHolder(vip, others(holder));
    assert.deepEqual(await holders(vip, [holder]), []);
    await lab.eventually("the API", throughVip);
    await lab.eventually("keepalived", () => on(holder, "systemctl is-active bramble-vip"), 120);
  });

  it("is taken from the running cluster", async () => {
    delete stack.config.api;
    await stack.up();
    await stack.connect();
    assert.equal(await stack.kubectl("get", "--raw=/readyz"), "ok");
    assert.deepEqual(await holders(vip, hosts), []);
    const ours = ["/run/bramble-vip", "/etc/systemd/system/{,*/}bramble-vip*", "/usr/local/sbin/bramble-vip"];
    for (const host of hosts) assert.deepEqual(await existing(host, ...ours), []);
    assert.doesNotMatch(await on(two, "ufw status"), /224\.0\.0\.18/);
  });
});
