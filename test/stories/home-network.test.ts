import assert from "node:assert/strict";
import { parse } from "yaml";
import * as lab from "../lab/client";
import { member } from "./support/family";
import { existing, on, starts, useHosts } from "./support/hosts";
import { startProxy } from "./support/proxy";
import { assertSecretsKept } from "./support/secrets";
import { server, Stack } from "./support/stack";

const password = `p@ss/w0rd "it's" $(id) 100%#\\`;
const registryPassword = "registry-password-of-the-story";
const install = (name) => `apt-get update -qq; DEBIAN_FRONTEND=noninteractive apt-get install -qq ${name}`;
const zones = "firewall-cmd --list-all-zones; firewall-cmd --permanent --list-all-zones";

describe(`${member.name} in a network with a proxy, a registry and firewalls`, function () {
  this.bail(true);
  const [one, two] = useHosts(2);
  let stack, proxy, requests, ufwBefore, zonesBefore, authority;

  before(async () => {
    proxy = await startProxy("me@home", password);
    requests = proxy.requests;

    stack = await Stack.create({ nodes: { one: server(one) }, bootstrapHttp: false });
    await Promise.all([
      on(one, `${install("ufw")}; ufw allow 22/tcp; ufw allow 443/tcp comment mine; ufw --force enable`),
      on(two, `${install("firewalld")}; systemctl start firewalld`),
    ]);
    [ufwBefore, zonesBefore] = await Promise.all([on(one, "ufw show added"), on(two, zones)]);
    authority = await on(one, "cat /usr/local/share/ca-certificates/*.crt");
    stack.config.packages = ["tree"];
    stack.config.proxy = {
      url: proxy.url,
      username: "me@home",
      password: await stack.secret(password),
    };
    stack.config.registries = {
      mirrors: { "docker.io": { endpoint: ["https://registry.invalid"] } },
      configs: {
        "registry.invalid": {
          auth: { username: "me", password: await stack.secret(registryPassword) },
          tls: { ca_file: stack.write("ca.crt", `${authority}\n`.replaceAll("\n", "\r\n")) },
        },
      },
    };
  });
  after(() => {
    proxy.stop();
    stack.discard();
  });

  it("downloads and installs through the proxy, and opens ufw", async () => {
    await stack.up();
    await stack.connect();
    assert.deepEqual(await stack.nodesThatAre("Ready"), ["one"]);
    assert.ok(requests.includes(`${lab.address(one)} CONNECT github.com:443 200`), requests.join("\n"));
    assert.match(requests.join("\n"), /GET \S+\/tree_\S+ 200/);
    assert.match(await on(one, "ufw status"), /Status: active[^]*6443\/tcp +ALLOW/);
  });

  it(`gives ${member.name} the registries with their certificate`, async () => {
    const { configs } = parse(await on(one, `cat ${member.etc}/registries.yaml`));
    const { auth, tls } = configs["registry.invalid"];
    assert.equal(auth.password, registryPassword);
    assert.equal(await on(one, `cat ${tls.ca_file}`), authority);
  });

  it("lets in an agent that is known by an SSH alias, and restarts nothing", async () => {
    const before = await starts(one);
    await stack.kubectl("run", "puller", "--image=elsewhere.invalid/image:1");
    stack.config.nodes.two = { host: two };
    await stack.up();
    assert.deepEqual(await stack.nodesThatAre("Ready"), ["one", "two"]);
    assert.deepEqual(await starts(one), before);
    assert.match(await on(one, "ufw status"), RegExp(`8472/udp +ALLOW +${lab.address(two)}`));
    await on(one, `timeout 5 bash -c ': </dev/tcp/${lab.address(two)}/10250'`);
    await on(two, `timeout 5 bash -c ': </dev/tcp/${lab.address(one)}/10250'`);
    const stranger = await lab.run(["timeout", "1", "bash", "-c", `: </dev/tcp/${lab.address(one)}/2379`]);
    assert.notEqual(stranger.status, 0);
  });

  it("pulls images through the proxy, and keeps the cluster's traffic from it", async () => {
    await lab.eventually("a pull", () => requests.some((line) => / elsewhere\.invalid:443 403/.test(line)));
    const expected = /(github\.com|\.invalid):443 |http:\/\/10\.77\.0\.1\/apt/;
    assert.deepEqual(
      requests.filter((line) => !expected.test(line)),
      [],
    );
    const environment = `grep -z ^NO_PROXY= /proc/$(systemctl show -p MainPID --value ${member.units.agent})/environ`;
    assert.match(await on(two, environment), RegExp(`10.42.0.0/16,.*,${lab.address(one)}\\b`));
  });

  it("keeps the passwords secret", () =>
    assertSecretsKept(stack, [one], [two], [password, "p%40ss%2Fw0rd", registryPassword]));

  it("refuses instead, when asked to, with the commands that are missing", async () => {
    await on(one, "ufw delete allow 80/tcp");
    await on(two, "firewall-cmd --zone=trusted --remove-source=10.42.0.0/16");
    stack.config.firewall = "refuse";
    const commands = (await stack.refused()).match(/sudo .*/g);
    assert.deepEqual(commands, [
      "sudo ufw allow 80/tcp",
      "sudo firewall-cmd --zone=trusted --add-source='10.42.0.0/16'",
      "sudo firewall-cmd --permanent --zone=trusted --add-source='10.42.0.0/16'",
    ]);
    await on(two, commands.slice(1).join("\n"));
  });

  it("takes back its own rules and files at destroy, and leaves the firewalls on", async () => {
    await stack.destroy();
    assert.equal(await on(one, "ufw status | grep -q 'Status: active'; ufw show added"), ufwBefore);
    assert.equal(await on(two, zones), zonesBefore);
    const left = [
      "/etc/rancher",
      `/etc/systemd/system/${member.name}*.env`,
      "/etc/systemd/system/*/bramble-*",
    ];
    for (const host of [one, two]) assert.deepEqual(await existing(host, ...left), []);
  });
});
