// Where RKE2 differs from k3s.
import assert from "node:assert/strict";
import { parse } from "yaml";
import { isServer } from "../../components/config/roles";
import { readInputs } from "../../components/plan/inputs";
import { nodeSettings, renderBundle } from "../../components/render/bundle";
import { distributionOf, softwareOf } from "../../components/software";
import { judge } from "./support/config";
import { useFolders } from "./support/files";
import { inLibrary } from "./support/shell";
import { blankHost, entries, healthy, materials, planOf, specOf } from "./support/world";

const rke2 = { distribution: "rke2", version: "v1.34.3+rke2r1", nodes: entries("s1", "a2") };
const rke2Spec = (config) => specOf({ ...rke2, ...config });
const onBlank = (facts, config) =>
  planOf(rke2Spec(config), { s1: blankHost("s1", facts), a2: blankHost("a2") });

describe("an RKE2 config", () => {
  // prettier-ignore
  for (const [config, words] of [
    [{ serverConfig: { "flannel-backend": "host-gw" } }, /^serverConfig.flannel-backend: .*Only k3s has it.*`cni`/],
    [{ agentConfig: { "prefer-bundled-bin": true } }, /^agentConfig.prefer-bundled-bin: .*Only k3s has it/],
    [{ serverConfig: { "secrets-encryption": false } }, /always encrypts/],
    [{ serverConfig: { server: "https://other:9345" } }, /Bramble finds the server to join/],
    [{ agentConfig: { cni: "calico" } }, /only servers take this key/],
    [{ serverConfig: { cni: "canal,calico" } }, /must be one pod network/],
    [{ serverConfig: { profile: "cis-1.23" } }, /^serverConfig.profile/],
    [{ cni: "cilium", serverConfig: { cni: "calico" } }, /cni is cilium, but serverConfig.cni is calico/],
    [{ version: "v1.34.3+k3s1" }, /like v1.34.3\+rke2r1.*github.com\/rancher\/rke2\/releases/s],
    [{ nodes: undefined, netboot: { candidates: ["192.0.2.11"] } }, /Only k3s can be netbooted/],
  ]) {
    it(`is refused with ${JSON.stringify(config)}`, () => {
      const { refusals } = judge({ ...rke2, ...config });
      assert.ok(refusals.some((text) => words.test(text)), refusals.join("\n"));
    });
  }

  it("takes a new key for Secrets, which RKE2 always encrypts", () => {
    assert.deepEqual(judge({ ...rke2, rotate: { secretsKey: 1 } }).refusals, []);
  });

  it("gives a node longer to be Ready, unless it says how long", () => {
    const secondsOf = (timeouts) => rke2Spec({ timeouts }).timeouts.readySeconds;
    assert.deepEqual([secondsOf({}), secondsOf({ readySeconds: 600 })], [1500, 600]);
  });

  it("draws a warning for a LoadBalancer that nothing would give an address", () => {
    const codesOf = (config) =>
      readInputs({
        ...rke2,
        manifests: ["examples/workloads/mosquitto.yaml"],
        secrets: { mqttPassword: "a" },
        ...config,
      }).findings.map(({ code }) => code);
    assert.ok(codesOf({}).includes("no-load-balancer"));
    assert.ok(!codesOf({ serverConfig: { "enable-servicelb": true } }).includes("no-load-balancer"));
  });

  it("draws a warning if only some nodes are hardened", () => {
    const { warnings } = judge({ ...rke2, serverConfig: { profile: "cis" } });
    assert.match(warnings.join(), /`profile: cis`, but not a2/);
  });

  it("gives a server its `cni`, and nothing that says whether to found or to join", () => {
    const spec = rke2Spec({ cni: "calico" });
    const config = parse(
      renderBundle(spec, spec.nodes.find(isServer), materials).plain["root/etc/rancher/rke2/config.yaml"],
    );
    assert.deepEqual([config.cni, config.server, config["cluster-init"]], [["calico"], undefined, undefined]);
  });
});

describe("a preview of RKE2", () => {
  it("refuses a 32-bit host", () => {
    assert.match(onBlank({ architecture: "armv7l", releaseFiles: [] }).refusals, /s1 .*rke2 has no release/);
  });

  it("only warns of a host with 2 GB", () => {
    const { refusals, warnings } = onBlank({ memory: 1900 * 1024 });
    assert.equal(refusals, "");
    assert.match(warnings, /s1 .* has 1900 MB of memory, and rke2 wants 4 GB/);
  });

  it("refuses a taint that bars the pod network's job: on any founder, and later only on all servers", () => {
    const nodes = entries("s1", "s2");
    const spec = rke2Spec({ nodes: { ...nodes, s2: { ...nodes.s2, taints: ["cp=yes:NoSchedule"] } } });
    assert.match(
      planOf(spec, { s1: blankHost("s1"), s2: blankHost("s2") }).refusals,
      /s2 has the taint cp=yes/,
    );
    assert.equal(planOf(spec, healthy(rke2Spec({ nodes }))).refusals, "");
    const { refusals } = judge({ ...rke2, serverConfig: { "node-taint": ["cp=yes:NoExecute"] } });
    assert.match(refusals.join(), /leave one server without it/);
  });

  it("refuses another pod network for a living cluster, but not the default spelt out", () => {
    const refusalsOf = (config) => planOf(rke2Spec(config), healthy(rke2Spec())).refusals;
    assert.match(refusalsOf({ cni: "cilium" }), /cni/);
    assert.equal(refusalsOf({ cni: "canal" }), "");
  });

  it("offers `adopt` for another stack's cluster, and not for one that was installed by hand", () => {
    const theirs = { inUse: true, data: "etcd", clusterId: "theirs" };
    assert.match(onBlank({ ...theirs, owner: "another" }).refusals, /adopt: true/);
    assert.doesNotMatch(onBlank(theirs).refusals, /adopt/);
    assert.match(onBlank(theirs).refusals, /wipe: true/);
  });
});

describe("RKE2's ports", () => {
  function opened(config, name) {
    const spec = rke2Spec(config);
    const node = spec.nodes.find((each) => each.name === name);
    const ports = softwareOf(spec, node).ports(spec, node);
    return ports.filter(({ from }) => from !== "host").map(({ port, protocol }) => `${port}/${protocol}`);
  }

  for (const [cni, wanted] of Object.entries({
    canal: ["8472/udp"],
    calico: ["4789/udp", "179/tcp", "5473/tcp"],
    cilium: ["8472/udp", "4240/tcp"],
    flannel: ["4789/udp"],
  })) {
    it(`are those of ${cni}`, () => {
      assert.deepEqual(opened({ cni }, "a2"), ["80/tcp", "443/tcp", "10250/tcp", ...wanted]);
    });
  }

  it("include the supervisor's on servers and load balancers", () => {
    const config = { nodes: entries("s1", "l3"), api: { vip: "192.0.2.100" } };
    for (const name of ["s1", "l3"]) assert.ok(opened(config, name).includes("9345/tcp"), name);
  });
});

describe("RKE2's ingress controller", () => {
  for (const [serverConfig, wanted, images] of [
    [{}, { served: true, webhook: true, traefik: false }, "core canal ingress-nginx"],
    [
      { "ingress-controller": "traefik" },
      { served: true, webhook: false, traefik: true },
      "core canal traefik",
    ],
    [{ "ingress-controller": "none" }, { served: false, webhook: false, traefik: false }, "core canal"],
    [{ disable: ["rke2-ingress-nginx"] }, { served: false, webhook: false, traefik: false }, "core canal"],
  ]) {
    it(`decides what is fetched, and how bootstrap-http is served, with ${JSON.stringify(serverConfig)}`, () => {
      const spec = rke2Spec({ serverConfig });
      const { served, webhook, traefik, nodePort } = distributionOf(spec).ingress(spec);
      assert.deepEqual({ served, webhook, traefik }, wanted);
      assert.equal(nodePort, served ? undefined : 30780);
      assert.equal(nodeSettings(spec, spec.nodes[1]).IMAGE_SETS, images);
    });
  }
});

describe("RKE2's scripts", () => {
  const folderOf = useFolders();
  const host = (machine, bits) => `uname() { echo ${machine}; }; getconf() { echo ${bits}; }`;

  it("find no release for a 32-bit system, whatever its kernel", () => {
    const filesFor = (...kind) => inLibrary(folderOf({}), `${host(...kind)}; release_files`, "rke2");
    assert.deepEqual([filesFor("armv7l", 32), filesFor("aarch64", 32)], ["", ""]);
    assert.equal(filesFor("aarch64", 64), "sha256sum-arm64.txt\nrke2.linux-arm64.tar.gz");
  });

  it("fetch only the archives that the release has", () => {
    const archives = ["core", "canal", "cilium"].map((set) => `rke2-images-${set}.linux-arm64.tar.zst`);
    const folder = folderOf({ "sha256sum-arm64.txt": archives.map((name) => `0  ${name}\n`).join("") });
    const script = `${host("aarch64", 64)}; IMAGE_SETS='core canal ingress-nginx' images_to_download`;
    assert.deepEqual(inLibrary(folder, script, "rke2").split("\n"), archives.slice(0, 2));
  });

  it("keep only the unpacked programs that were synced while the node worked", () => {
    const [old, now] = ["v1.33.4-rke2r1-aa", "v1.34.3-rke2r1-bb"];
    const folder = folderOf({
      [`data/${old}/bin/runc`]: "",
      [`data/${now}/bramble-checked`]: "",
      "agent/images/.cache.json": "{}",
    });
    const after = (script) =>
      inLibrary(
        folder,
        `VERSION=${rke2.version}; ${script}; remove_damaged_programs; ls data; cat $IMPORT_RECORD`,
        "rke2",
      ).split("\n");
    assert.deepEqual(after("true"), [old, now, "{}"]);
    // Pods that outlived an upgrade still need the earlier release's.
    assert.deepEqual(after("distrust_programs"), [old]);
  });

  it("give up on a kubelet that keeps exiting, with what it and the API server have logged", () => {
    const folder = folderOf({
      "agent/logs/kubelet.log": "Error: unknown flag: --max-pod\n",
      "pods/kube-system_kube-apiserver-s1_1/kube-apiserver/0.log": "Error: unknown flag: --audit\n",
    });
    const script = `POD_LOGS=$PWD/pods VERSION=${rke2.version} began=0 restarts=0 next_look=0 unit=rke2-server.service
      journalctl() { printf 'level=error msg="Kubelet exited: exit status 1"\\n%.0s' 1 2 3; }
      unattended() { false; }; redact() { cat; }; fail() { printf '%s\\n' "$@"; exit; }
      is_up_and true`;
    assert.match(
      inLibrary(folder, script, "rke2"),
      /^The kubelet keeps exiting[^]*kubelet.log:\s+Error.*--max-pod[^]*--audit/,
    );
  });
});
