import assert from "node:assert/strict";
import fs from "node:fs";
import * as lab from "../lab/client";
import { cardFile, writeCards } from "./support/cards";
import { existing, on, reimage, starts, useHosts } from "./support/hosts";
import { fetchSnapshot } from "./support/snapshot";
import { agent, server, Stack } from "./support/stack";

const data = "/var/lib/rancher/k3s";
const snapshots = "/srv/snapshots";

describe("a server whose first starts fail", function () {
  this.bail(true);
  const [a, b] = useHosts(2);
  const stacks = [];
  let stack, snapshot, clusterId;

  const config = { nodes: { a: server(a) }, bootstrapHttp: false };
  const serverConfig = {
    disable: ["traefik"],
    "etcd-snapshot-dir": snapshots,
    "write-kubeconfig-mode": "0644",
  };
  const newStack = async (more) => stacks.push((stack = await Stack.create({ ...config, ...more })));
  after(() => stacks.forEach((each) => each.discard()));

  describe("at founding", () => {
    it("says why etcd does not start", async () => {
      await newStack({ serverConfig: { ...serverConfig, "etcd-arg": ["no-such=flag"] } });
      assert.match(await stack.upFails(), /k3s keeps exiting[^]*no-such/);
      assert.equal((await existing(a, `${data}/agent/kubelet.kubeconfig`)).length, 1);
    });

    it("founds in the next run, although a power cut has left etcd without keys and a program empty", async () => {
      await on(
        a,
        `systemctl stop k3s; cd ${data}; mkdir -p server/db/etcd/member/{wal,snap}; touch server/db/etcd/member/snap/db
        truncate -s0 server/tls/server-ca.key data/current/bin/k3s; rm -f data/current/bramble-checked`,
      );
      await lab.off(a);
      await lab.on(a);
      stack.config.serverConfig = serverConfig;
      await stack.up();
      await stack.connect();
      assert.deepEqual(await stack.nodesThatAre("EtcdIsVoter"), ["a"]);
      assert.deepEqual(await existing(a, `${data}/server/bramble-attempt`), []);
      clusterId = await stack.clusterId();
    });

    it("lets a user without sudo run kubectl, with no warning", async () => {
      const { status, stderr } = await lab.ssh(a, "kubectl get nodes");
      assert.deepEqual([status, stderr], [0, ""]);
    });
  });

  describe("at a snapshot", () => {
    it("has made the folder", async () => {
      await on(a, `test -d ${snapshots}`);
      snapshot = await fetchSnapshot(stack);
    });

    it("says why one was not saved", async () => {
      await on(a, `mount -t tmpfs -o size=4k tmpfs ${snapshots}`);
      await assert.rejects(
        fetchSnapshot(stack),
        /k3s saved no snapshot in \/srv\/snapshots[^]*no space left/i,
      );
      await on(a, `umount ${snapshots}`);
    });

    it("saves one while S3 is down", async () => {
      const s3 = "etcd-s3: true\netcd-s3-bucket: k3s\netcd-s3-endpoint: 127.0.0.1:9\n";
      await on(a, "cat >/etc/rancher/k3s/config.yaml.d/90-s3.yaml; ! k3s etcd-snapshot save", s3);
      assert.ok(fs.statSync(await fetchSnapshot(stack)).size > 0);
      await on(a, "rm /etc/rancher/k3s/config.yaml.d/90-s3.yaml");
    });
  });

  describe("beside an agent", () => {
    it("is joined by a card that knows it by a name", async () => {
      const snippet = `bootcmd: ["echo ${lab.address(a)} ${a} >>/etc/hosts"]`;
      stack.config.nodes = { a: server(a, { host: a }), b: agent(b) };
      stack.config.firstBoot = {
        authorizedKeys: ["~/.ssh/id_ed25519.pub"],
        snippets: [stack.write("name.yaml", snippet)],
      };
      await writeCards(stack);
      await reimage(b, cardFile(stack, "b"));
      await lab.eventually("b to join", () => on(b, "systemctl is-active k3s-bootstrap"), 120);
      assert.equal(await on(b, "cat /var/lib/bramble/join"), `JOIN_ADDRESS=${lab.address(a)}`);
    });

    it("names a k3s.service on the agent as drift, and disables it", async () => {
      const unit = "[Service]\nExecStart=/usr/local/bin/k3s server\n[Install]\nWantedBy=multi-user.target\n";
      await on(b, "cat >/etc/systemd/system/k3s.service; systemctl enable k3s", unit);
      const before = await starts(a, b);
      assert.match(await stack.up(), /b \(.*\): k3s.service is enabled, although this node's role is agent/);
      await on(b, "! systemctl is-enabled k3s");
      assert.deepEqual(await starts(a, b), before);
    });

    it("says why the agent does not come up, waits for no rollback, and has a remedy that works", async () => {
      await on(b, "systemctl stop k3s-agent; truncate -s0 /etc/rancher/node/password");
      stack.config.agentConfig = { "kubelet-arg": ["max-pods=50"] };
      const output = await stack.upFails();
      assert.match(
        output,
        /knows b by another password[^]*Waiting to retrieve[^]*was down before this run too/,
      );
      await stack.kubectl(.../`kubectl (delete secret .*?)`/.exec(output)[1].split(" "));
      await stack.up();
      assert.equal((await stack.get("node", "b")).status.capacity.pods, "50");
    });
  });

  describe("at a restore into a new stack", () => {
    const held = (kind) => fs.readFileSync(`${snapshot}.${kind}`, "utf8");

    it("names a damaged snapshot", async () => {
      await Promise.all([reimage(a), lab.off(b)]);
      await newStack({ token: "another-server-token", agentToken: "another-agent-token" });
      stack.config.restore = {
        snapshot: stack.write("damaged", fs.readFileSync(snapshot).subarray(0, 5000)),
      };
      assert.match(await stack.upFails(), /could not restore the snapshot[^]*names a whole snapshot/);
    });

    it("names a wrong token", async () => {
      stack.config.restore = { snapshot };
      assert.match(await stack.upFails(), /opens only with its own cluster's token/);
    });

    it("restores in the next run, and gives the cluster the stack's agent token", async () => {
      stack.config.token = held("token");
      await stack.up();
      await stack.connect();
      assert.equal(await stack.clusterId(), clusterId);
    });
  });
});
