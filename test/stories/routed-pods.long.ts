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

  it("leaves an address in the zone that the user has moved it to", async () => {
    const move = (from, to) =>
      on(
        a,
        `for scope in '' --permanent; do
          firewall-cmd $scope --zone=${from} --remove-source=${lab.address(b)}
          ${to ? `firewall-cmd $scope --zone=${to} --add-source=${lab.address(b)}` : ""}
        done`,
      );
    await move("trusted", "home");
    await stack.up();
    assert.equal(await on(a, `firewall-cmd --get-zone-of-source=${lab.address(b)}`), "home");
    await move("home");
    await stack.up();
    await hostsThatServe(2);
  });

  it("stops trusting a node in the run that removes it", async () => {
    delete stack.config.nodes.b;
    await stack.up();
    for (const scope of ["", "--permanent"]) {
      const sources = await on(a, `firewall-cmd ${scope} --zone=trusted --list-sources`);
      assert.deepEqual(sources.split(" ").sort(), ["10.42.0.0/16", "10.43.0.0/16"]);
    }
    await stack.assertNoDiff();
  });

  it("trusts nobody after a destroy", async () => {
    await stack.destroy();
    for (const scope of ["", "--permanent"])
      assert.deepEqual(await onBoth(`firewall-cmd ${scope} --zone=trusted --list-sources`), ["", ""]);
  });
});
