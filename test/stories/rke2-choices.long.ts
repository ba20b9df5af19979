import assert from "node:assert/strict";
import * as lab from "../lab/client";
import { rke2 } from "./support/family";
import { fetchUrl, install, on, useHosts } from "./support/hosts";
import { agent, server, Stack } from "./support/stack";

const middleware =
  "{ apiVersion: traefik.io/v1alpha1, kind: Middleware, metadata: { name: small }, spec: { compress: {} } }";

describe("RKE2 with Calico, behind firewalls", function () {
  this.bail(true);
  const [a, b] = useHosts(2);
  let stack;

  async function servesLeader(port) {
    for (const host of [a, b]) {
      const url = `http://${lab.address(host)}:${port}/k3s/k3s-leader`;
      await lab.eventually(url, async () => (await fetchUrl(url)).body === lab.address(a), 120);
    }
  }

  before(async () => {
    await install(a, "ufw");
    await on(a, "ufw allow 22/tcp; ufw --force enable");
    stack = await Stack.create({
      distribution: "rke2",
      version: rke2.version,
      nodes: { a: server(a), b: agent(b) },
      cni: "calico",
      serverConfig: { "ingress-controller": "none" },
    });
  });
  after(() => stack.discard());

  it("lets an agent in, and with no ingress controller serves bootstrap-http on a node port", async () => {
    assert.match(await stack.up(), /with the ingress controller off, it answers at \S+ node>:30780/);
    await stack.connect();
    assert.deepEqual(await stack.nodesThatAre("Ready"), ["a", "b"]);
    const rules = await on(a, "ufw status");
    assert.match(rules, /9345\/tcp +ALLOW/);
    assert.match(rules, RegExp(`4789/udp +ALLOW +${lab.address(b)}`));
    assert.doesNotMatch(rules, /8472/);
    await on(b, "test -s /etc/cni/net.d/10-calico.conflist");
    await servesLeader(30780);
  });

  it("gets Traefik later, with its images, and waits for its CRDs", async () => {
    // Not sooner: the stand-in has no tunnel, so what a forwards from its node port would come from outside the pod range.
    await install(b, "firewalld");
    await on(b, "systemctl start firewalld");
    stack.config.serverConfig["ingress-controller"] = "traefik";
    stack.config.manifests = [stack.write("small.yaml", middleware)];
    await stack.up();
    await on(b, `test -s ${rke2.data}/agent/images/rke2-images-traefik.linux-amd64.tar.zst`);
    await stack.kubectl("get", "middleware", "small");
    assert.match(
      await on(b, "firewall-cmd --list-rich-rules"),
      RegExp(`"${lab.address(a)}" port port="4789"`),
    );
    // A host port is forwarded to its pod. The pod network's own rules let that through, whatever ufw's policy is.
    assert.match(await on(a, "iptables -S FORWARD"), /^-P FORWARD DROP/);
    await servesLeader(80);
  });

  it("names the flag for which a kubelet keeps exiting, and takes the node back", async () => {
    stack.config.nodes.b.config = { "kubelet-arg": ["max-pod=60"] };
    assert.match(
      await stack.upFails(),
      /The kubelet keeps exiting[^]*unknown flag: --max-pod[^]*back on its earlier/,
    );
    delete stack.config.nodes.b.config;
  });

  it("refuses another pod network", async () => {
    stack.config.cni = "cilium";
    assert.match(await stack.refused(), /cni: .*calico/);
  });
});
