// Stacks that an earlier release itself has built take today's code. This needs a clone with that commit in its history.
import assert from "node:assert/strict";
import * as lab from "../lab/client";
import { useClone } from "./support/clone";
import { existing, fetchUrl, on, useHosts, withRole } from "./support/hosts";
import { assertPodsWork, assertReady, kubeadmStack, vipFor } from "./support/kubeadm";
import { agent, server, Stack } from "./support/stack";
import { whileWriting } from "./support/writer";

const release = process.env.BRAMBLE_LAB_RELEASE ?? "1be6bc9";

const kinds = {
  "k3s, with a data disk and bootstrap-http": {
    hostCount: 2,
    services: ["k3s", "k3s-agent"],
    tokens: "/etc/rancher/k3s/*-token",
    nodes: ["one", "two"],
    async create([one, two], options) {
      await lab.disk(two, "2G");
      // A disk that an earlier story left is replaced only at a boot.
      await lab.off(two);
      await lab.on(two);
      const dataDisk = { path: "/dev/sda", format: true };
      const nodes = { one: server(one), two: agent(two, { dataDisk }) };
      return Stack.create({ nodes, bootstrapHttp: { serveToken: true } }, options);
    },
    async assertWorks(_, [one, two]) {
      await on(two, "findmnt --source /dev/sda --mountpoint /var/lib/rancher/k3s");
      const leader = async () => (await fetchUrl(`http://${lab.address(two)}/k3s/k3s-leader`)).body;
      await lab.eventually("bootstrap-http", async () => (await leader()) === lab.address(one), 120);
    },
  },
  "kubeadm, with stacked etcd": {
    hostCount: 1,
    services: ["kubelet", "containerd", "bramble-etcd", "bramble-vip"],
    tokens: "/etc/bramble/*-token",
    nodes: ["one"],
    create: (hosts, options) =>
      kubeadmStack({ nodes: { one: server(hosts[0]) }, api: { vip: vipFor(hosts) } }, options),
    assertWorks: assertPodsWork,
  },
  "kubeadm, with external etcd and a load balancer": {
    hostCount: 4,
    services: ["kubelet", "containerd", "bramble-etcd", "bramble-haproxy", "bramble-vip"],
    tokens: "/etc/bramble/*-token",
    nodes: ["one", "two"],
    create(hosts, options) {
      const [one, two, etcd, balancer] = hosts;
      const nodes = {
        one: server(one),
        two: agent(two),
        etcd: withRole("etcd", etcd),
        balancer: withRole("loadbalancer", balancer),
      };
      return kubeadmStack({ nodes, api: { vip: vipFor(hosts) } }, options);
    },
    assertWorks: assertPodsWork,
  },
};

/** Each running service with the id of its start, but for those that come and go with a login. */
const runningServices = (host) =>
  on(
    host,
    `systemctl list-units --type=service --state=running --plain --no-legend | cut -d' ' -f1 |
      grep -vE '^(user@|systemd-)' | xargs systemctl show -p Id -p InvocationID`,
  );

/** Each running container of the cluster with its id, which a restart changes. */
async function runningContainers(stack) {
  const { items } = await stack.get("pods", "--all-namespaces");
  return items
    .filter(({ metadata }) => !metadata.name.startsWith("lookup-"))
    .flatMap(({ metadata, status }) =>
      (status.containerStatuses ?? [])
        .filter(({ state }) => state.running)
        .map(({ containerID }) => `${metadata.name} ${containerID}`),
    );
}

for (const [name, kind] of Object.entries(kinds)) {
  describe(`a stack that ${release} built: ${name}`, function () {
    this.bail(true);
    this.timeout("30m");
    const hosts = useHosts(kind.hostCount);
    const clone = useClone(release);
    let stack, built;

    const onEach = (script) => Promise.all(hosts.map((host) => on(host, script)));
    const whatMustStay = async () => ({
      services: await Promise.all(hosts.map(runningServices)),
      containers: await runningContainers(stack),
      marks: await onEach("cat /var/lib/bramble/mark"),
      tokens: await on(hosts[0], `sha256sum ${kind.tokens}`),
      kubeconfig: (await stack.outputs()).kubeconfig,
    });

    before(async () => {
      stack = await kind.create(hosts, { project: clone.folder });
      await stack.up();
      await stack.connect();
      await kind.assertWorks(stack, hosts);
      built = await whatMustStay();
      for (const service of kind.services)
        assert.match(built.services.join("\n"), new RegExp(`^Id=${service}\\.service$`, "m"));
      assert.notEqual(built.containers.length, 0);
      clone.pull();
    });
    after(() => stack?.discard());

    it("previews no replacement, deletion or restart", async () => {
      const { steps, diagnostics = [] } = JSON.parse((await stack.pulumi("preview", "--json")).stdout);
      const said = diagnostics.map(({ message }) => message).join("\n");
      assert.ok(
        steps.some(({ op }) => op === "update"),
        `Today's code has other scripts to stage.\n${said}`,
      );
      const destructive = steps.filter(({ op }) => /replace|delete/.test(op));
      assert.deepEqual(
        destructive.map(({ op, urn }) => `${op} ${urn}`),
        [],
      );
      for (const node of Object.keys(stack.config.nodes))
        assert.match(said, new RegExp(`^ +${node} +\\w+ +.*; nothing restarts$`, "m"));
    });

    it("is updated without a restart, and keeps its tokens, marks and workloads", async () => {
      await whileWriting(stack, [lab.address(hosts[0])], () => stack.up());
      assert.deepEqual(await whatMustStay(), built);
      await assertReady(stack, kind.nodes);
      await kind.assertWorks(stack, hosts);
    });

    it("has no diff afterwards", () => stack.assertNoDiff());

    it("is destroyed", async () => {
      await stack.destroy();
      const traces = ["/var/lib/bramble", "/usr/local/bin/k3s", "/etc/rancher", "/etc/kubernetes"];
      for (const host of hosts) assert.deepEqual(await existing(host, ...traces), []);
    });
  });
}
