import assert from "node:assert/strict";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { parse } from "yaml";
import { textOf } from "../../components/base/findings";
import { checkBundleSize } from "../../components/config/limits";
import { readMode } from "../../components/config/mode";
import { readLocalFiles } from "../../components/render/local-files";
import { nodeConfig } from "../../components/software/family/config";
import { dualStack } from "../../components/software/family/dual-stack";
import { base, onNode } from "./support/config";
import { mended } from "./support/forum";
import { blankHost, entries, specOf } from "./support/world";

const spec = (config) => specOf({ ...base, ...config });
const server = (keys) => ({ serverConfig: keys });

// prettier-ignore
const alike = {
  "a role in capitals": [onNode("s1", { role: "Server" }), {}],
  "a quoted port": [{ ssh: { port: "22" } }, { ssh: { port: 22 } }],
  "a version without its v": [{ version: "1.34.3+k3s1" }, {}],
  "a version as a container tag": [{ version: "v1.34.3-k3s1" }, {}],
  "yes and no": [{ survey: "no", bootstrapHttp: "yes", ...server({ debug: "on" }) }, { survey: false, ...server({ debug: true }) }],
  "empty keys": [{ agentConfig: "", ssh: { port: null }, ...server({ "cluster-cidr": null }), ...onNode("a2", { labels: null }) }, {}],
  "one value for a list": [onNode("a2", { taints: "a:NoSchedule" }), onNode("a2", { taints: ["a:NoSchedule"] })],
  "bare labels": [onNode("a2", { labels: { a: true, b: null } }), onNode("a2", { labels: { a: "true", b: "" } })],
  "commas for a list": [server({ disable: "traefik, servicelb" }), server({ disable: ["traefik", "servicelb"] })],
  "key+": [server({ "tls-san+": "b", "tls-san": "a" }), server({ "tls-san": ["a", "b"] })],
  "a slash after a folder": [server({ "data-dir": "/srv//k3s/" }), server({ "data-dir": "/srv/k3s" })],
  "a list of ranges": [{ network: { podCidr: ["10.8.0.0/16"] } }, { network: { podCidr: "10.8.0.0/16" } }],
  "pasted text": [server(mended), server(parse(mended))],
  "pasted text from Windows": [server(`\ufeff---\n${mended}`.replaceAll("\n", "\r\n")), server(parse(mended))],
  "numbers in pasted text": [server("etcd-s3-folder: 1.30\nv: 2"), server({ "etcd-s3-folder": "1.30", v: 2 })],
};

describe("a config as people write it", () => {
  for (const [what, [typed, clean]] of Object.entries(alike)) {
    it(`means the same with ${what}`, () => assert.deepEqual(spec(typed), spec(clean)));
  }

  it("gives a mode as it was typed, whatever number YAML made of it", () => {
    for (const digits of [
      "400",
      "440",
      "444",
      "600",
      "640",
      "644",
      "660",
      "664",
      "666",
      "700",
      "755",
      "777",
    ]) {
      const forms = [digits, `0${digits}`, `0o${digits}`, Number(digits), parseInt(digits, 8)];
      assert.deepEqual(forms.map(readMode), Array(5).fill(`0${digits}`));
    }
    for (const unsure of [60, 222, 6.6, -1, "rw", "0999", true]) assert.equal(readMode(unsure), undefined);
  });

  it("gives each server the reported config, with our names merged in", () => {
    const cluster = spec({
      nodes: entries("s1", "s2", "s3"),
      api: { names: ["a.example", "k8s.lab.example"] },
      ...server(mended),
    });
    for (const node of cluster.nodes) {
      const config = nodeConfig(cluster, node);
      assert.equal(config["write-kubeconfig-mode"], "0660");
      assert.deepEqual(config["cluster-cidr"], ["10.42.0.0/16", "fd00:42::/56"]);
      assert.deepEqual(config["tls-san"], ["k8s.lab.example", "192.0.2.99", "a.example"]);
    }
  });

  it("moves the labels that the kubelet would reject to the node's own", () => {
    const cluster = spec({
      agentConfig: { "node-label": ["disk=ssd", "node-role.kubernetes.io/worker=true"] },
      ...onNode("a2", { config: { "node-label+": "topology.kubernetes.io/zone=attic,k8s.io/a=b" } }),
    });
    const [agent, other] = cluster.nodes;
    assert.deepEqual(nodeConfig(cluster, agent)["node-label"], [
      "disk=ssd",
      "topology.kubernetes.io/zone=attic",
    ]);
    assert.deepEqual(agent.labels, { "node-role.kubernetes.io/worker": "true", "k8s.io/a": "b" });
    assert.deepEqual(other.labels, {});
  });
});

describe("dual stack", () => {
  const findings = (facts) => {
    const cluster = spec({ nodes: entries("s1"), ...server(mended) });
    const reachable = [{ ...cluster.nodes[0], ...blankHost("s1", facts) }];
    return dualStack.checkHosts({ spec: cluster, reachable }).map(textOf).join();
  };

  it("needs an address of each family, in the ranges' order", () => {
    assert.equal(findings({ secondAddress: "fd00::1" }), "");
    assert.match(findings({}), /s1 .* has no lasting global IPv6 address/);
    assert.match(findings({ address: "fd00::1" }), /the first pod range is IPv4/);
  });
});

describe("the user's files", () => {
  let folder;
  before(() => (folder = fs.mkdtempSync(path.join(os.tmpdir(), "steps-"))));
  after(() => fs.rmSync(folder, { recursive: true }));

  function read(name, content) {
    if (content) fs.writeFileSync(path.join(folder, name), content);
    const { local, findings } = readLocalFiles(spec({ steps: [path.join(folder, name)] }));
    return findings[0] ? textOf(findings[0]) : local.steps[0].text;
  }

  it("lose a byte order mark and carriage returns", () =>
    assert.equal(read("k3s-40-a.sh", "\ufefftrue\r\n"), "true\n"));

  it("are refused with the cause", () => {
    assert.match(read("k3s-50-install.sh", "true"), /^steps.0: .*a built-in step has that name/);
    assert.match(read("mine.sh", "true"), /name it like/);
    assert.match(read("k3s-40-absent.sh"), /does not exist/);
    assert.match(read("k3s-40-a.sh", Buffer.from("true", "utf16le")), /Save it as UTF-8/);
    assert.match(read("k3s-40-a.sh", "#".repeat(102401)), /larger than 100 KiB/);
  });

  it("must fit a process's environment together", () => {
    const files = (count) =>
      Object.fromEntries(Array.from({ length: count }, (_, i) => [i, "é".repeat(50000)]));
    assert.deepEqual(checkBundleSize("s1", files(7)), []);
    assert.match(textOf(checkBundleSize("s1", files(8))[0]), /the limit is 768 KiB/);
    assert.match(
      textOf(checkBundleSize("s1", { "root/etc/a": "é".repeat(60000) })[0]),
      /\/etc\/a is 118 KiB/,
    );
  });
});
