import assert from "node:assert/strict";
import { parse } from "yaml";
import { ownedFlagsOf } from "../../components/software/family/owned";
import { base, judge, onNode } from "./support/config";
import { reported } from "./support/forum";
import { entries } from "./support/world";

const server = (keys) => ({ serverConfig: keys });
const named = (name) => ({ nodes: { ...base.nodes, [name]: { host: "other" } } });
const many = (count, role) =>
  Object.fromEntries(Array.from({ length: count }, (_, i) => [`n${i}`, { host: `h${i}`, role }]));

// prettier-ignore
const refused = [
  [server(parse(reported)), /^serverConfig.datastore-endpoint: take this key out.*a cluster of its own/],
  [{ nodes: entries("a1") }, /^nodes: there is no server/],
  [{ nodes: undefined }, /^nodes: is missing/],
  [{ version: "" }, /^version: is missing/],
  [{ version: "1.3" }, /^version: .*1.30 arrives as 1.3/],
  [{ version: 1.3 }, /^version: must be text. Put it in quotes/],
  [{ serverconfig: {} }, /^serverconfig: .*Did you mean serverConfig\?/],
  [{ "ssh.user": "pi" }, /^ssh.user: .*--path/],
  [onNode("a2", { lables: {} }), /^nodes.a2.lables: .*Did you mean labels\?/],
  [{ bootstrapHttp: { serveTokens: true } }, /^bootstrapHttp.serveTokens: .*Did you mean serveToken\?/],
  [{ bootstrapHttp: { host: "a b" } }, /^bootstrapHttp.host: must be a DNS name/],
  [onNode("s1", { role: "master" }), /^nodes.s1.role: must be server or agent\. Did you mean server\?$/m],
  [onNode("s1", { host: null }), /^nodes.s1.host: is missing/],
  [onNode("a2", { host: "pi.local:22" }), /^nodes.a2.host: .*ssh.port/],
  [onNode("a2", { host: "192.0.2.012" }), /^nodes.a2.host: .*leading zeros/],
  [named("A2"), /^nodes.A2: Kubernetes would reject/],
  [named("pi_3"), /^nodes.pi_3: Kubernetes would reject/],
  [named("8"), /^nodes.8: .*010 becomes 8/],
  [onNode("a2", { host: "192.0.2.11" }), /^nodes.a2.host and nodes.s1.host are both/],
  [onNode("a2", { address: "192.0.2.11" }), /^nodes.a2.address and nodes.s1.host are both/],
  [{ api: { vip: "192.0.2.12" } }, /^api.vip: .*a2/],
  [onNode("a2", { labels: { "a b": "c" } }), /^nodes.a2.labels.a b: must be a label's name/],
  [onNode("a2", { labels: { a: "b c" } }), /^nodes.a2.labels.a: must be a label's value/],
  [onNode("a2", { labels: { os: 1.3 } }), /^nodes.a2.labels.os: .*quotes/],
  [onNode("a2", { taints: ["a=b"] }), /^nodes.a2.taints.0: must be key=value:Effect/],
  [onNode("a2", { taints: ["a=b:NoSchedule", "a:NoSchedule"] }), /one key and effect/],
  [server({ "token+": "x" }), /^serverConfig.token: take this key out/],
  [onNode("a2", { config: { "node-ip+": "192.0.2.1" } }), /^nodes.a2.config.node-ip\+: take this key out/],
  [server({ "tls-sans": "a" }), /^serverConfig.tls-sans: .*Did you mean tls-san\?/],
  [server({ "--disable": "traefik" }), /Did you mean disable\?/],
  [server({ s: "https://a:6443" }), /Did you mean server\?/],
  [server({ "debug+": true }), /takes one value/],
  [server({ "write-kubeconfig-mode": 999 }), /^serverConfig.write-kubeconfig-mode: must be an octal mode/],
  [server({ "etcd-s3-bucket": 83 }), /^serverConfig.etcd-s3-bucket: .*quotes/],
  [server({ "a-flag-to-come": 1.3 }), /^serverConfig.a-flag-to-come: .*quotes/],
  [server({ "etcd-s3-timeout": 30 }), /must have a unit/],
  [server({ "flannel-backend": "wireguard" }), /must be .*wireguard-native/],
  [server({ "node-label": ["a=b c"] }), /^serverConfig.node-label.0: must be key=value/],
  [server({ "kubelet-arg": "root-dir=/" }), /^serverConfig.kubelet-arg.0: /],
  ...["k3s", "/", "/var/lib/", "/home/pi", "/etc/k3s", "/srv/../etc", "/srv/a b", "/srv/%n"].map((path) =>
    [server({ "data-dir": path }), /^serverConfig.data-dir: must be/]),
  [server("a: [b\nc: d"), /^serverConfig: line \d of its text: this is not valid YAML/],
  [server("./config.yaml"), /^serverConfig: must be `key: value` lines/],
  [{ agentConfig: { disable: "traefik" } }, /^agentConfig.disable: only servers take this key/],
  [onNode("a2", { config: { "tls-san": "a" } }), /^nodes.a2.config.tls-san: only servers/],
  [onNode("s1", { config: { "secrets-encryption": true } }), /^nodes.s1.config.secrets-encryption: all servers must agree/],
  [onNode("s1", { config: { "disable+": "servicelb" } }), /all servers must agree/],
  [{ nodes: entries("s1", "s2", "s3"), ...server({ "advertise-address": "192.0.2.11" }) }, /every server would get/],
  [{ network: { domain: "a" }, ...server({ "cluster-domain": "b" }) }, /^network.domain is a, but serverConfig.cluster-domain is b/],
  [{ network: { podCidr: "10.42/16" } }, /^network.podCidr: must be a range/],
  [{ network: { podCidr: "10.0.0.0/8" } }, /^network.podCidr .* overlaps network.serviceCidr/],
  [{ network: { podCidr: "10.42.0.0/24" } }, /no room for 2 nodes/],
  [server({ "service-cidr": "192.0.2.0/24" }), /^serverConfig.service-cidr: .* holds nodes.a2.host/],
  [server({ "cluster-cidr": "10.42.0.0/16,fd00:42::/56" }), /is IPv4 and IPv6, but network.serviceCidr is IPv4/],
  [server({ "cluster-dns": "192.0.2.53" }), /^serverConfig.cluster-dns: .* is outside/],
  [server({ disable: "traefik", "service-node-port-range": "80-443" }), /^bootstrapHttp.nodePort: 30780 is outside/],
  [{ token: "1.2345678901234568e+22" }, /^token: YAML took it for a number/],
  [{ nodes: many(201, "agent") }, /^nodes: there are 201, and the limit is 200/],
  [{ nodes: many(17, "server") }, /^nodes: there are 17 servers/],
  [{ steps: Array(51).fill("k3s-40-a.sh") }, /^steps: must have at most 50/],
];

const warned = [
  [{ nodes: entries("s1", "s2") }, /Use an odd number/],
  [server({ "a-flag-to-come": "x" }), /^serverConfig.a-flag-to-come: .*passes it on/],
  [{ agentConfig: { "a-flag-to-come": true } }, /an agent does not start/],
  [server({ disable: "treafik" }), /Did you mean traefik\?/],
  [server({ disable: "servicelb" }), /answers at http:\/\/<any node>:30780/],
  [server({ "flannel-backend": "none" }), /no node becomes Ready/],
];

describe("a faulty config", () => {
  for (const [config, message] of refused) {
    it(`is refused with just ${message}`, () => {
      const { refusals } = judge(config);
      assert.equal(refusals.length, 1, refusals.join("\n"));
      assert.match(refusals[0], message);
    });
  }

  for (const [config, message] of warned) {
    it(`passes with the warning ${message}`, () => {
      const { refusals, warnings } = judge(config);
      assert.deepEqual(refusals, []);
      assert.match(warnings.join("\n"), message);
    });
  }

  it("is refused for each key that Bramble owns", () => {
    const ownedFlags = ownedFlagsOf("k3s");
    const { refusals } = judge(server(Object.fromEntries([...ownedFlags.keys()].map((key) => [key, true]))));
    assert.equal(refusals.filter((text) => text.includes("take this key out")).length, ownedFlags.size);
  });

  it("has its shape errors and its cross-checks reported together", () => {
    const { spec, refusals } = judge({
      ...onNode("a2", { host: "192.0.2.11", taints: ["a", "b"], wipe: "perhaps" }),
      ...server({ "cluster-init": true, debug: "much" }),
      netwrok: {},
    });
    assert.equal(spec, undefined);
    assert.deepEqual(refusals.map((text) => text.split(/:? /)[0]).sort(), [
      "netwrok",
      "nodes.a2.host",
      "nodes.a2.taints.0",
      "nodes.a2.taints.1",
      "nodes.a2.wipe",
      "serverConfig.cluster-init",
      "serverConfig.debug",
    ]);
  });

  it("never has a secret repeated", () => {
    for (const config of [
      { token: "hunter2\n" },
      { token: " hunter2" },
      { token: "K10hunter2" },
      { ssh: "hunter2" },
      { ssh: { sudoPassword: ["hunter2"] } },
      { ssh: { password: "hunter2" } },
      { ssh: parse("{ sudoPassword: a,hunter2 }") },
      { ssh: parse("{ sudoPassword:hunter2 }") },
      server({ token: "hunter2", "datastore-endpoint": "mysql://a:hunter2@db" }),
      server("{ etcd-s3-secret-key: a,hunter2 }"),
      server("{ token:hunter2 }"),
      server('token: "hunter2'),
      server("token: *hunter2"),
      server("--token hunter2"),
    ]) {
      const { refusals, warnings } = judge(config);
      assert.notDeepEqual(refusals, [], JSON.stringify(config));
      assert.doesNotMatch([...refusals, ...warnings].join(), /hunter2/);
    }
  });
});
