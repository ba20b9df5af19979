import assert from "node:assert/strict";
import fs from "node:fs";
import * as lab from "../lab/client";
import { installByHand } from "./support/by-hand";
import { member } from "./support/family";
import { existing, fetchUrl, on, reimage, starts, useHosts } from "./support/hosts";
import { deployGuardedPod, runningPod } from "./support/pods";
import { fetchSnapshot } from "./support/snapshot";
import { agent, server, Stack } from "./support/stack";
import { whileWriting } from "./support/writer";

const { data } = member;

describe(`a ${member.name} cluster that is adopted, and outlives its laptop and its servers`, function () {
  this.bail(true);
  const hosts = useHosts(5);
  const [a, b, c, d, e] = hosts;
  const stacks = [];
  let stack, pod, snapshot;

  const writing = (action) => whileWriting(stack, hosts.map(lab.address), action);
  const newStack = async (config) => stacks.push((stack = await Stack.create(config)));
  after(() => stacks.forEach((each) => each.discard()));

  const nodes = { a: server(a), b: server(b), c: server(c), d: agent(d) };

  async function buildByHand() {
    await installByHand(a, "k3s", `server --node-name a --tls-san ${lab.address(a)} --cluster-domain home`);
    const token = await on(a, `cat ${data}/server/node-token`);
    await installByHand(
      d,
      "k3s-agent",
      "agent --node-name=d",
      `K3S_URL=https://${lab.address(a)}:6443\nK3S_TOKEN=${token}\n`,
    );
    await newStack({ nodes, adopt: true });
    const kubeconfig = await on(a, `cat ${member.etc}/${member.name}.yaml`);
    fs.writeFileSync(stack.kubeconfig, kubeconfig.replace("127.0.0.1", lab.address(a)));
    pod = await deployGuardedPod(stack, "d");
  }

  async function buildWithStack() {
    await newStack({ nodes });
    await stack.up();
    await stack.connect();
    stack.config.adopt = true;
  }

  // Only a k3s can be adopted from an installation by hand.
  before(member.name === "k3s" ? buildByHand : buildWithStack);
  const inK3s = member.name === "k3s" ? it : () => {};

  inK3s("says which flags of the old unit the config lacks", async () => {
    assert.match(
      await stack.refused(),
      /a \(.*\) runs k3s with settings that the stack config lacks[^]*cluster-domain: "home"/,
    );
  });

  inK3s("backs it up, moves it to etcd and grows it to three, with its workloads and agents", () =>
    writing(async () => {
      stack.config.network = { domain: "home" };
      await stack.up();
      assert.deepEqual(await stack.nodesThatAre("Ready"), ["a", "b", "c", "d"]);
      assert.deepEqual(await stack.nodesThatAre("EtcdIsVoter"), ["a", "b", "c"]);
      assert.equal(await runningPod(stack), pod);
      await on(a, `test -e ${data}/before-bramble/server/db/state.db`);
      await on(d, "! grep -rqsFf - /etc /var/lib/bramble", await on(a, `cat ${member.etc}/server-token`));
    }),
  );

  it("is taken into a new stack, and nothing restarts", () =>
    writing(async () => {
      const { config, kubeconfig } = stack;
      const before = await starts(a, b, c, d);
      const web = () => stack.kubectl("get", "pods", "--namespace=bootstrap-http", "--output=name");
      const webBefore = await web();
      await newStack(config);
      fs.copyFileSync(kubeconfig, stack.kubeconfig);
      await stack.up();
      assert.deepEqual(await starts(a, b, c, d), before);
      assert.equal(await web(), webBefore);
      // From here on, the tokens come from the new state alone.
      delete stack.config.adopt;
    }));

  it("goes on from one survivor of three, once that is named", () =>
    writing(async () => {
      await Promise.all([lab.off(a), reimage(c)]);
      delete stack.config.nodes.a;
      await lab.eventually("b to lose its quorum", () =>
        on(b, `! ${member.kubectl} get --raw /readyz --request-timeout=3s`),
      );
      assert.match(await stack.refused(), /etcd has no quorum[^]*restore\.survivor: b/);

      delete stack.config.nodes.c;
      stack.config.restore = { survivor: "b" };
      await stack.up();
      delete stack.config.restore;
      await stack.connect();
      assert.deepEqual(await stack.nodesThatAre("EtcdIsVoter"), ["b"]);
      assert.equal((await stack.get("nodes")).items.length, 2);
    }));

  it("renews certificates that have expired, and the kubeconfig", () =>
    writing(async () => {
      const tls = `${data}/server/tls`;
      await on(
        b,
        `cd ${tls}
        openssl x509 -in client-admin.crt -CA client-ca.crt -CAkey client-ca.key -out client-admin.crt \\
          -not_before 20200101000000Z -not_after 20210101000000Z
        sed -i "s|client-certificate-data: .*|client-certificate-data: $(base64 -w0 client-admin.crt)|" ${member.etc}/${member.name}.yaml
        # A year of reboots has long since cleared this.
        rm /run/k3s-bootstrap/attended`,
      );
      const { kubeconfig } = await stack.outputs();
      assert.match(await stack.up(), /b \(.*\): its certificates expire on 2021-01-01/);
      await on(b, `openssl x509 -in ${tls}/client-admin.crt -noout -checkend ${300 * 86400}`);
      assert.notEqual((await stack.outputs()).kubeconfig, kubeconfig);
    }));

  it("hands a snapshot to the operator, with its tokens", async () => {
    await stack.kubectl("create", "configmap", "in-the-snapshot");
    snapshot = await fetchSnapshot(stack);
    assert.equal(fs.readFileSync(`${snapshot}.token`, "utf8"), await on(b, `cat ${member.etc}/server-token`));
    assert.equal(fs.statSync(snapshot).mode & 0o777, 0o600);
  });

  it("never founds on a blank host in the last server's place, but restores there", async () => {
    const clusterId = await stack.clusterId();
    await lab.off(b);
    stack.config.nodes.b = server(e);
    assert.match(await stack.upFails(), /every declared server is blank[^]*restore\.snapshot/);
    assert.deepEqual(await existing(e, `/usr/local/bin/${member.name}`), []);

    stack.config.restore = { snapshot };
    await stack.up();
    const old = fs.readFileSync(stack.kubeconfig, "utf8");
    fs.writeFileSync(stack.kubeconfig, old.replace(lab.address(b), lab.address(e)));
    assert.equal(await stack.clusterId(), clusterId);
    await stack.kubectl("get", "configmap", "in-the-snapshot");
    assert.deepEqual(await stack.nodesThatAre("Ready"), ["b", "d"]);
    const leader = async () => (await fetchUrl(`http://${lab.address(d)}/k3s/k3s-leader`)).body;
    await lab.eventually(
      "bootstrap-http to name the new server",
      async () => (await leader()) === lab.address(e),
      120,
    );
    await stack.assertNoDiff();
  });
});
