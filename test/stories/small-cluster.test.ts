import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { parse } from "yaml";
import * as lab from "../lab/client";
import { existing, fetchUrl, on, starts, useHosts } from "./support/hosts";
import { linesOf, upAsPreviewed } from "./support/preview";
import { downloadRelease, requestsOf } from "./support/release";
import { assertSecretsKept } from "./support/secrets";
import { agent, server, Stack, version } from "./support/stack";

const step = `#!/bin/bash\r
. /run/k3s-bootstrap/env\r
echo "$K3S_ROLE $LEADER_IP" >/root/step-saw\r
echo '--node-label=from=common' >/run/k3s-bootstrap/K3S_COMMON_ARGS\r
echo '--node-label=role=agent --image-credential-provider-config=$(touch\${IFS}/root/evaluated)' >/run/k3s-bootstrap/K3S_AGENT_ARGS\r
`;

const packetRules = (host) => on(host, "nft list ruleset");
const clusterRules = /KUBE-|CNI-|masquerade/i;

describe("one server and two agents", function () {
  this.bail(true);
  const [one, two, three, four] = useHosts(4);
  const volume = "/var/lib/rancher/k3s/storage/pvc-1_default_notes/note";
  const snapshot = "/var/lib/rancher/k3s/server/db/snapshots/on-demand-one-1";
  let stack, clusterId;

  before(async () => {
    stack = await Stack.create({
      nodes: {
        one: server(one),
        two: agent(two, { labels: { "node-role.kubernetes.io/worker": "yes" } }),
        three: agent(three),
      },
      bootstrapHttp: { serveToken: true },
    });
    stack.config.steps = [stack.write("k3s-40-mine.sh", step)];
  });
  after(() => stack.discard());

  it("previews without touching a host", async () => {
    const preview = await stack.preview("--diff");
    assert.match(preview, /node-name/);
    assert.equal(linesOf(preview).one, `new at ${lab.address(one)}; founds the cluster with ${version}`);
    assert.equal(linesOf(preview).two, `new at ${lab.address(two)}; joins with ${version}`);
    assert.deepEqual(await existing(one, "/var/lib/bramble", "/run/k3s-bootstrap"), []);
  });

  it("installs nothing from a download with a bad checksum", async () => {
    const mirror = await downloadRelease(version, path.join(lab.www, stack.name, version));
    fs.appendFileSync(path.join(mirror, "k3s"), "damage");
    stack.config.releaseUrl = `http://10.77.0.1/www/${stack.name}`;
    const output = await stack.upFails();
    delete stack.config.releaseUrl;
    assert.match(output, /On \w+ \(.*\):\s+The checksum of k3s is \w+, but sha256sum-amd64.txt has/);
    for (const host of [one, two, three]) assert.deepEqual(await existing(host, "/usr/local/bin/k3s"), []);
  });

  it("shows that failed staging with `bramble logs`", async () => {
    const { status, stdout } = await stack.bramble("logs", "two");
    assert.equal(status, 0);
    assert.match(
      stdout,
      /^Staging.*FAILED[^]*fetch-release.sh \(failed.*\s+downloading k3s.*\s+\| The checksum of/,
    );
  });

  it("builds a cluster whose kubeconfig works from the operator's machine", async () => {
    const output = await stack.up();
    assert.match(
      output,
      /two: downloading k3s[^]*two: running your step k3s-40-mine\.sh[^]*two: starting k3s/,
    );
    assert.match(output, /one: waiting for the node to be Ready/);
    assert.doesNotMatch(output, /(?<!your )step k3s-|swap|data disk|keepalived/);
    await stack.connect();
    assert.deepEqual(await stack.nodesThatAre("Ready"), ["one", "three", "two"]);
    assert.deepEqual(await stack.nodesThatAre("EtcdIsVoter"), ["one"]);
    clusterId = await stack.clusterId();

    const { apiEndpoint, kubeconfig, nodes } = await stack.outputs();
    const { clusters, users, contexts } = parse(kubeconfig);
    assert.equal(apiEndpoint, `https://${lab.address(one)}:6443`);
    assert.deepEqual([clusters[0].name, users[0].name, contexts[0].name], Array(3).fill(stack.name));
    assert.deepEqual(nodes.two, { host: lab.address(two), address: lab.address(two), role: "agent" });
    const { status, metadata } = await stack.get("node", "two");
    assert.equal(status.nodeInfo.kubeletVersion, version);
    assert.equal(metadata.labels["node-role.kubernetes.io/worker"], "yes");
  });

  it("lays the nodes out as k3s's own installer does", async () => {
    await on(one, "systemctl is-active k3s; systemctl is-enabled k3s; kubectl get nodes");
    await on(one, "test -x /usr/local/bin/k3s-killall.sh -a -x /usr/local/bin/k3s-uninstall.sh");
    await on(two, "systemctl is-active k3s-agent; test -x /usr/local/bin/k3s-agent-uninstall.sh");
    await on(
      one,
      "systemd-analyze verify --man=no /etc/systemd/system/k3s*.{service,path} 2>&1 | (! grep .)",
    );
    await on(two, "systemd-analyze verify --man=no /etc/systemd/system/k3s*.service 2>&1 | (! grep .)");
  });

  it("serves the leader and the agent token through the Ingress, and nothing else", async () => {
    const url = `http://${lab.address(two)}`;
    await lab.eventually("the Ingress", async () => (await fetchUrl(`${url}/k3s/k3s-leader`)).status === 200);
    assert.equal((await fetchUrl(`${url}/k3s/k3s-leader`)).body, lab.address(one));
    assert.equal(
      (await fetchUrl(`${url}/k3s/k3s-agent-token`)).body,
      await on(two, "cat /etc/rancher/k3s/agent-token"),
    );
    assert.equal((await fetchUrl(`${url}/k3s/nginx.conf`)).status, 404);
  });

  it("runs the user's step, and takes its flags as words", async () => {
    assert.equal(await on(one, "cat /root/step-saw"), `server ${lab.address(one)}`);
    assert.equal(await on(two, "cat /root/step-saw"), `agent ${lab.address(one)}`);
    assert.equal(await stack.kubectl("get", "nodes", "-l", "from=common,!role", "-o", "name"), "node/one");
    assert.equal((await stack.get("nodes", "-l", "from=common,role=agent")).items.length, 2);
    assert.deepEqual(await existing(two, "/root/evaluated"), []);
  });

  it("deploys what is put in /etc/k3s-manifests", async () => {
    const manifest = "apiVersion: v1\nkind: ConfigMap\nmetadata: { name: staged, namespace: default }\n";
    await on(one, "cat >/etc/k3s-manifests/staged.yml", manifest);
    await lab.eventually("the ConfigMap", () => stack.kubectl("get", "configmap", "staged"));
  });

  it("has no diff on a second run", () => stack.assertNoDiff());

  it("surveys a host once for a `pulumi up` and its own preview, and again after any other preview", async () => {
    const script =
      "journalctl --sync; journalctl --identifier sudo --output cat | grep -c 'COMMAND=.*SSH_ADDRESS=[0-9]'";
    const counts = [Number(await on(three, script))];
    for (const command of [["preview"], ["up", "--yes", "--skip-preview"], ["up", "--yes"]]) {
      assert.equal((await stack.pulumi(...command, "--expect-no-changes")).status, 0);
      counts.push(Number(await on(three, script)));
    }
    const [preview, ...updates] = counts.slice(1).map((count, index) => count - counts[index]);
    assert.ok(preview > 0);
    assert.deepEqual(updates, [preview, preview]);
  });

  it("shows a change to config.yaml as lines, and says that a lone server's restart is an outage", async () => {
    stack.config.serverConfig = { "kubelet-arg": ["max-pods=60"] };
    const diff = await stack.preview("--diff");
    delete stack.config.serverConfig;
    assert.match(diff, /config\.yaml/);
    assert.match(diff, /\+.*max-pods=60/);
    assert.deepEqual(linesOf(diff), {
      one: "/etc/rancher/k3s/config.yaml changes; k3s restarts, pods keep running",
    });
    assert.match(diff, /The API is down while one restarts\./);
    assert.doesNotMatch(
      diff,
      /stage-two|cluster-(recover|label|kubeconfig)|kubernetes:|not known during preview/,
    );
  });

  it("says that another token for the living cluster is a rotation", async () => {
    stack.config.token = await stack.secret("not the token of this cluster");
    const output = await stack.preview();
    delete stack.config.token;
    assert.match(output, /server +gets the new server token; k3s restarts/);
  });

  it("fails a node with a wrong token before its deadline, and names the cause", async () => {
    await on(four, "mkdir -p /etc/rancher/k3s/config.yaml.d; echo wrong >/root/token");
    await on(four, "echo 'token-file: /root/token' >/etc/rancher/k3s/config.yaml.d/90-stale.yaml");
    stack.config.nodes.four = agent(four);
    const output = await stack.upFails();
    assert.match(output, /On four \(.*\):\s+The server at \S+ refused this node's token/);
    assert.ok((await stack.outputs()).kubeconfig, "a failed run keeps the outputs");
    await on(four, "rm /etc/rancher/k3s/config.yaml.d/90-stale.yaml");
  });

  it("adds an agent and restarts nothing", async () => {
    const before = await starts(one, two, three);
    const { lines, update } = await upAsPreviewed(stack, { one, two, three });
    assert.deepEqual(Object.keys(lines), ["four"]);
    assert.match(update, /four +agent +[\d.]+ +v1\.34\.3\+k3s1 +Ready/);
    assert.deepEqual(await stack.nodesThatAre("Ready"), ["four", "one", "three", "two"]);
    assert.deepEqual(await starts(one, two, three), before);
  });

  it("keeps the secrets where they belong", () => assertSecretsKept(stack, [one], [two, three, four]));

  it("takes the cluster's packet rules with k3s-killall.sh, and leaves the user's", async () => {
    const bundled =
      "PATH=$PATH:/var/lib/rancher/k3s/data/current/bin:/var/lib/rancher/k3s/data/current/bin/aux";
    // The set is a network policy's, and the table is that of kube-proxy in nftables mode.
    await on(
      four,
      `${bundled}
      ipset create KUBE-SRC-POLICY hash:ip; ipset create mine hash:ip
      iptables -A INPUT -m set --match-set KUBE-SRC-POLICY src -j ACCEPT; iptables -A INPUT -p tcp --dport 8123
      ip6tables -N KUBE-POLICY; nft add table ip kube-proxy`,
    );
    assert.match(await packetRules(four), /KUBE-SERVICES/);
    assert.equal(await on(four, "k3s-killall.sh"), "");
    assert.doesNotMatch(await packetRules(four), clusterRules);
    assert.match(await packetRules(four), /dport 8123/);
    assert.equal(await on(four, `${bundled}; ipset list -name`), "mine");
  });

  it("destroys with the API stopped and a host off, and keeps volumes and snapshots", async () => {
    await on(two, `mkdir -p $(dirname ${volume}); echo kept >${volume}`);
    await on(
      two,
      `mkdir -p /var/lib/kubelet/pods/x/mount; mount --bind $(dirname ${volume}) /var/lib/kubelet/pods/x/mount`,
    );
    await on(one, `mkdir -p $(dirname ${snapshot}); echo kept >${snapshot}; systemctl stop k3s`);
    await lab.off(three);
    await stack.destroy();

    for (const host of [one, two, four]) {
      const paths =
        "/usr/local/bin/{k3s*,kubectl} /etc/systemd/system/{,*/}k3s* /etc/rancher /var/lib/kubelet";
      assert.deepEqual(await existing(host, paths, "/var/lib/rancher/k3s/{agent,server/tls}"), []);
      await on(host, "! pgrep -f '[c]ontainerd-shim|[n]ginx|[t]raefik'");
      assert.doesNotMatch(await packetRules(host), clusterRules);
    }
    assert.equal(await on(two, `cat ${volume}`), "kept");
    assert.equal(await on(one, `cat ${snapshot}`), "kept");
    assert.equal(await on(one, "stat -c %a /var/lib/rancher/k3s/server/db/snapshots-token-*"), "600");
  });

  it("builds again, from artifacts, also on the host that missed the destroy", async () => {
    await lab.on(three);
    delete stack.config.nodes.four;
    stack.config.uninstall = { deleteVolumes: true, deleteSnapshots: true };
    stack.config.bootstrapHttp = false;
    stack.config.artifacts = await downloadRelease(version, path.join(stack.folder, "airgap"));
    const requests = requestsOf([one, two, three]);
    assert.match(await stack.up(), /three .* missed a `pulumi destroy`/);
    await stack.connect();
    assert.deepEqual(await stack.nodesThatAre("Ready"), ["one", "three", "two"]);
    assert.notEqual(await stack.clusterId(), clusterId);
    assert.deepEqual(requestsOf([one, two, three]), requests);
    await on(two, "test -s /var/lib/rancher/k3s/agent/images/k3s-airgap-images-amd64.tar.zst");
    await stack.assertNoDiff();
  });

  it("deletes volumes and snapshots when asked to", async () => {
    await stack.destroy();
    for (const host of [one, two, three]) assert.deepEqual(await existing(host, "/var/lib/rancher"), []);
  });
});
