// What is decided about VMs, from plain data.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { parse } from "yaml";
import { textOf } from "../../components/base/findings";
import { markFor, sizeOf } from "../../components/plan/machines/config";
import { checkClusterHasVms, withVmActions } from "../../components/plan/machines/preview";
import { checkVms } from "../../components/plan/machines/vms";
import { parseSpec } from "../../components/plan/parse";
import { wordsOf } from "../../components/plan/preview";
import { prefixFor } from "../../components/pulumi/machines";
import { multipass } from "../../components/remote/machines/multipass";
import { vmUserData } from "../../components/render/vm-user-data";
import { rewrite } from "../lab/multipass/user-data";
import { previewCluster, reveal } from "./support/mocks";
import {
  findingsOn,
  laptop,
  onSecondNetwork,
  running,
  second,
  seenVms,
  specWith,
  vmNamed,
} from "./support/vms";
import { addressOf, blankHost, entries, healthy, planOf, specOf } from "./support/world";

const said = (config) => findingsOn(config).map(textOf).join("\n");
const codes = (config) => findingsOn(config).map(({ code }) => code);
const machines = (keys) => ({ machines: { driver: "multipass", ...keys } });

describe("the config of VMs", () => {
  for (const [name, count] of [
    ["laptop.yaml", 3],
    ["laptop-kubeadm.yaml", 10],
  ]) {
    it(`of examples/${name} has no fault`, () => {
      const text = fs.readFileSync(path.join(__dirname, "../../examples", name), "utf8");
      const { spec, findings } = parseSpec(parse(text.replaceAll("bramble:", "")).config);
      assert.deepEqual([findings, spec.nodes.filter(({ machine }) => machine).length], [[], count]);
    });
  }

  it("has sizes for all, which each node may override", () => {
    const spec = specWith({
      ...machines({ memory: "2.5 GiB" }),
      nodes: { a: { role: "server", machine: { disk: "20g" } }, b: null },
    });
    assert.deepEqual(
      spec.nodes.map((node) => sizeOf(spec.machines, node)),
      [20480, 10240].map((disk) => ({ cpus: 2, memory: 2560, disk })),
    );
  });

  for (const [config, words] of [
    [machines({ memory: 2048 }), /^machines.memory: must be a size with its unit/],
    [machines({ disk: "1G" }), /^machines.disk: .* at least 4G/],
    [machines({ image: "--mount" }), /^machines.image: must be an image/],
    [machines({ network: { ...second, name: "br0,mode=auto" } }), /^machines.network.name: must be a name/],
    [{ machines: { driver: "lima" } }, /^machines.driver: must be multipass\.$/],
    [{ machines: undefined }, /^nodes.a.host: is missing/],
    [{ nodes: { a: { role: "server", host: "pi", machine: {} } } }, /^nodes.a.machine: is only for a VM/],
    [{ nodes: { a: { role: "server", host: "pi@pi" } } }, /^nodes.a.host: must be an address[^\n]*$/],
  ]) {
    it(`is refused with ${words.source}`, () => assert.match(said(config), words));
  }

  it("gives VMs names that Multipass takes, and that differ from stack to stack", () => {
    for (const stack of ["dev", "2026", "My_Home.lab", "a".repeat(19) + "_b", "x".repeat(100)])
      assert.match(
        `${prefixFor(stack, "id")}-${"n".repeat(32)}`,
        /^(?=.{1,63}$)[a-z][a-z0-9]*(-[a-z0-9]+)+$/,
      );
    assert.notEqual(prefixFor("dev", "one"), prefixFor("dev", "other"));
  });
});

describe("a preview of VMs", () => {
  it("warns when they would not fit the memory", () => {
    assert.deepEqual(codes({ here: { memory: 6144 } }), []);
    assert.match(said({ here: { memory: 5120 } }), /the VMs take 4G of memory. This machine has 5G/);
  });

  it("warns of each floating address in a DHCP pool", () => {
    const api = { vip: "10.13.31.10" };
    assert.deepEqual(codes({ api }), ["in-dhcp-pool"]);
    assert.match(
      said({ metallb: { addresses: ["10.1.2.240/28"] } }),
      /any new VM may be given 10.1.2.240\/28/,
    );
    assert.deepEqual(codes({ ...onSecondNetwork, api }), []);
    assert.deepEqual(
      codes({ ...onSecondNetwork, api, ...machines({ network: { ...second, name: "en0" } }) }),
      ["in-dhcp-pool"],
    );
  });

  it("warns that real hosts may not reach them", () => {
    assert.deepEqual(codes({ nodes: { a: { role: "server" }, pi: { host: "192.0.2.1" } } }), [
      "vms-behind-nat",
    ]);
  });

  it("gives the commands for a new size, until the VM has it", () => {
    const spec = specWith(machines({ memory: "2100M", disk: "5G" }));
    const remedies = (memory) => {
      const vms = [{ ...seenVms(spec)[0], size: { cpus: 2, memory, disk: 10240 } }];
      return checkVms(spec, spec.machines, vms, { memory: 16384 }, multipass).map(({ remedy }) => remedy);
    };
    assert.match(remedies(1024)[0], /multipass stop test-a && multipass set local.test-a.memory=2100M$/);
    assert.deepEqual(remedies(2150), []);
  });

  it("lets a deleted agent be purged, but no member of etcd", () => {
    const nodes = { a: { role: "server" }, b: { role: "server" }, c: { role: "server" }, d: {} };
    const deleted = { state: "deleted" };
    assert.deepEqual(codes({ nodes, seen: { d: deleted } }), []);
    assert.deepEqual(codes({ nodes, seen: { a: deleted } }), ["deleted-vm-holds-etcd"]);
  });

  const spec = specWith({});
  const lastRun = { nodes: { a: {}, b: {} } };

  for (const [seen, words] of [
    [running(spec, "b"), /^$/],
    [{ state: "stopped" }, /^its VM is started; .*restarts if it must$/],
    [{ state: "booting" }, /^its VM, which already runs, is taken up/],
    [
      { state: "absent" },
      /^a VM is launched \(2 CPUs, 2G memory, 10G disk\); its earlier self is removed.*; joins anew/,
    ],
  ]) {
    it(`says what happens to a node whose VM is ${seen.state}`, () => {
      const [host] = withVmActions([{ name: "b", actions: [] }], seenVms(spec, { b: seen }), spec, lastRun);
      assert.match(wordsOf(host.actions), words);
    });
  }

  it("does not say that a server joins anew if it restores a backup", () => {
    const restoring = { ...spec, restore: { backup: "latest" } };
    const actions = [{ kind: "restore", words: "restores the cluster" }];
    const [host] = withVmActions([{ name: "a", actions }], seenVms(spec), restoring, lastRun);
    assert.match(wordsOf(host.actions), /^a VM is launched .*\); restores the cluster$/);
  });

  it("says that etcd is reset if a stopped server comes up at another address", () => {
    const vms = seenVms(spec, { a: { state: "stopped" } });
    const [host] = withVmActions([{ name: "a", actions: [] }], vms, spec, lastRun);
    assert.match(wordsOf(host.actions), /if its address changes, etcd is reset and keeps its data/);
  });

  it("lets a new VM join at another address while its earlier Node is still Ready, as no other host may", () => {
    const built = specOf({ nodes: entries("s1", "a2") });
    const codesWith = (keys) => {
      const nodes = built.nodes.map((node) =>
        node.name === "a2" ? { ...node, host: addressOf("h9"), ...keys } : node,
      );
      return planOf({ ...built, nodes }, { ...healthy(built), a2: blankHost("h9") }).findings.map(
        ({ code }) => code,
      );
    };
    assert.deepEqual([codesWith({}), codesWith({ vm: vmNamed("a2") })], [["name-in-use"], ["rejoins-blank"]]);
  });

  it("refuses to go on once every server's VM is gone", () => {
    const codesAfter = (run, seen) =>
      checkClusterHasVms(seenVms(spec, seen), spec, run).map(({ code }) => code);
    assert.deepEqual(codesAfter(lastRun), ["cluster-is-gone"]);
    assert.deepEqual([codesAfter(undefined), codesAfter(lastRun, { a: { state: "stopped" } })], [[], []]);
  });
});

describe("a VM's user-data", () => {
  const read = (text) => parse(text, { version: "1.1" });

  it("means the same after Multipass has rewritten it", () => {
    assert.equal(read(rewrite('mode: "0755"', "key")).mode, 0o755);
    const spec = specWith(onSecondNetwork);
    const text = vmUserData(markFor(spec.machines, spec.nodes[0], vmNamed("a")));
    const rewritten = read(rewrite(text, "key"));
    assert.deepEqual(rewritten, { ...rewritten, ...read(text) });
    assert.match(
      atob(rewritten.write_files[1].content),
      /^MACAddress=52:54:00(:\w\w){3}\n[^]*^Address=10.13.31.11\/24$/m,
    );
  });
});

describe("the resources of VMs", () => {
  const ofVms = (resources) => Object.keys(resources).filter((key) => /-vm-|Machines/.test(key));
  const pi = { host: "192.0.2.1", role: "server" };

  it("are in no stack that has none", async () => {
    assert.deepEqual(ofVms((await previewCluster({ nodes: { pi } })).resources), []);
  });

  it("leave the cluster's login to the real hosts", async () => {
    const nodes = { ...onSecondNetwork.nodes, pi: { host: "10.13.31.20" } };
    const { resources } = await previewCluster({
      ...laptop,
      ...onSecondNetwork,
      nodes,
      ssh: { user: "pi", sudoPassword: "x" },
    });
    const [vm, real] = JSON.parse(reveal(resources["Command c-enrol"].stdin)).targets;
    assert.deepEqual([vm.host, vm.user, vm.sudoPassword], ["10.13.31.11", "ubuntu", undefined]);
    assert.deepEqual([real.user, real.vm], ["pi", undefined]);
    assert.deepEqual(JSON.parse(reveal(resources["Command c-vm-a"].stdin)).vm, vm.vm);
  });
});
