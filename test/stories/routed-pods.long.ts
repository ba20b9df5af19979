import assert from "node:assert/strict";
import * as lab from "../lab/client";
import { fetchUrl, install, on, starts, useHosts } from "./support/hosts";
import { agent, server, Stack } from "./support/stack";

describe("k3s with host-gw, behind firewalld", function () {
  this.bail(true);
  const hosts = useHosts(2);
  const [a, b] = hosts;
  let stack;

  const onBoth = (script) => Promise.all(hosts.map((host) => on(host, script)));
  const leaderAt = async (host) => (await fetchUrl(`http://${lab.address(host)}:30780/k3s/k3s-leader`)).body;
  /** There is one pod, so one of the hosts forwards to the other, from its own address. */
  const hostsThatServe = (count) =>
    lab.eventually(`${count} of the hosts to serve the node port`, async () => {
      const answers = await Promise.all(hosts.map(leaderAt));
      return answers.filter((answer) => answer === lab.address(a)).length === count;
    });

  before(async () => {
    await Promise.all(hosts.map((host) => install(host, "firewalld")));
    await onBoth("systemctl start firewalld");
    stack = await Stack.create({
      nodes: { a: server(a), b: agent(b) },
      serverConfig: { "flannel-backend": "host-gw", disable: ["traefik"] },
    });
  });
  after(() => stack.discard());

  it("lets each node reach the other's pods", async () => {
    await stack.up();
    await hostsThatServe(2);
  });

  it("gives that rule to a living cluster that lacks it, and restarts nothing", async () => {
    const before = await starts(...hosts);
    await on(a, `firewall-cmd --zone=trusted --remove-source=${lab.address(b)}`);
    await on(b, `firewall-cmd --zone=trusted --remove-source=${lab.address(a)}`);
    await hostsThatServe(1);
    await stack.up();
    await hostsThatServe(2);
    assert.deepEqual(await starts(...hosts), before);
  });

  it("trusts nobody after a destroy", async () => {
    await stack.destroy();
    for (const scope of ["", "--permanent"])
      assert.deepEqual(await onBoth(`firewall-cmd ${scope} --zone=trusted --list-sources`), ["", ""]);
  });
});
