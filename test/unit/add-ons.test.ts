import assert from "node:assert/strict";
import path from "node:path";
import { textOf } from "../../components/base/findings";
import { nodeConfig } from "../../components/software/family/config";
import { chartOf } from "../../components/workloads/add-on";
import { calico } from "../../components/workloads/calico";
import { checkAddOns, checkPoolAgainstHosts } from "../../components/workloads/check-add-ons";
import { metallb } from "../../components/workloads/metallb";
import { addOnPorts } from "../../components/workloads/ports";
import { base, judge } from "./support/config";
import { useFolders } from "./support/files";
import { previewCluster } from "./support/mocks";

const pool = (...addresses) => ({ metallb: { addresses } });
const free = pool("198.51.100.200-198.51.100.220");

function faults(config, artifacts = []) {
  const { spec, refusals } = judge(config);
  return [...refusals, ...(spec ? checkAddOns(spec, artifacts).map(textOf) : [])].join("\n");
}

describe("MetalLB", () => {
  const folderOf = useFolders();

  it("gets the pool, however its entries are typed", async () => {
    const config = pool("198.51.100.1 - 198.51.100.9", "198.51.100.10", "198.51.100.16/28", "2001:db8::/120");
    const { resources } = await previewCluster({ ...base, ...config });
    const { metadata, spec } = resources["IPAddressPool c-metallb"];
    assert.deepEqual(spec.addresses, [
      "198.51.100.1-198.51.100.9",
      "198.51.100.10-198.51.100.10",
      "198.51.100.16/28",
      "2001:db8::/120",
    ]);
    assert.deepEqual(resources["L2Advertisement c-metallb"].spec.ipAddressPools, [metadata.name]);
    assert.equal(resources["Release c-metallb"].version, "0.15.3");
  });

  it("turns servicelb off on every server, beside what the user turned off", () => {
    const s1 = { ...base.nodes.s1, config: { disable: "metrics-server" } };
    const { spec, warnings } = judge({ ...free, nodes: { ...base.nodes, s1 } });
    assert.deepEqual(
      spec.nodes.map((node) => nodeConfig(spec, node).disable),
      [undefined, ["metrics-server", "servicelb"]],
    );
    assert.match(warnings.join(), /with servicelb off, it answers at .*:30780/);
    assert.deepEqual(
      addOnPorts(spec).map(({ port, protocol }) => `${port}/${protocol}`),
      ["7946/tcp", "7946/udp"],
    );
    assert.deepEqual(addOnPorts(judge({}).spec), []);
  });

  it("refuses entries that are no range", () => {
    for (const entry of [
      "192.0.2.200-220",
      "192.0.2.9-192.0.2.1",
      "192.0.2.1-2001:db8::1",
      "192.0.2.0/33",
      "lan",
    ])
      assert.match(faults(pool(entry)), /metallb.addresses.0: must be two whole addresses/, entry);
  });

  it("refuses addresses that something has", () => {
    assert.equal(faults(free), "");
    assert.match(faults(pool(`${base.nodes.a2.host}/24`)), /which is nodes.a2.host/);
    assert.match(faults({ ...free, api: { vip: "198.51.100.220" } }), /which is api.vip/);
    assert.match(faults(pool("10.43.7.7")), /which is the service range/);
    assert.match(
      faults(pool("198.51.100.0/30", "198.51.100.3")),
      /198.51.100.0\/30 and 198.51.100.3 overlap/,
    );
    const reachable = [{ name: "a2", host: "a2.local", report: { address: "198.51.100.200" } }];
    assert.match(
      textOf(checkPoolAgainstHosts({ spec: judge(free).spec, reachable })[0]),
      /the address of a2 \(a2.local\)/,
    );
  });

  it("comes from a copy in `artifacts`, and says how to get one", () => {
    const artifacts = folderOf({ "metallb-0.15.3.tgz": "" });
    const { chart, repo } = chartOf({ artifacts }, metallb([]));
    assert.deepEqual([chart, repo], [path.join(artifacts, "metallb-0.15.3.tgz"), undefined]);
    assert.match(
      faults({ ...free, artifacts }, ["metallb-0.14.9.tgz"]),
      /helm pull metallb --repo \S+ --version 0.15.3/,
    );
  });

  it("is not installed twice", () => {
    const charts = { lb: { chart: "metallb", repo: "https://charts.example", version: "0.15.3" } };
    assert.match(faults({ ...free, charts }), /charts.lb: Bramble already installs metallb/);
  });
});

describe("cni", () => {
  it("Calico gets a pool for each of the cluster's pod ranges", () => {
    const network = { podCidr: "10.8.0.0/16,fd00:8::/56", serviceCidr: "10.9.0.0/16,fd00:9::/112" };
    const { ipPools, ...rest } = calico(judge({ network }).spec).objects[0].spec.calicoNetwork;
    assert.deepEqual(
      ipPools.map(({ cidr, blockSize }) => [cidr, blockSize]),
      [
        ["10.8.0.0/16", 26],
        ["fd00:8::/56", 122],
      ],
    );
    assert.deepEqual(rest.nodeAddressAutodetectionV6, { kubernetes: "NodeInternalIP" });
  });

  it("is refused under k3s, which gets no Calico", async () => {
    for (const cni of ["calico", "none"])
      assert.match(faults({ cni }), /^cni: k3s brings its own pod network/);
    assert.doesNotMatch(Object.keys((await previewCluster(base)).resources).join(), /calico/);
  });
});
