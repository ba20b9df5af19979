import assert from "node:assert/strict";
import { parse } from "yaml";
import { textsOf } from "../../components/base/findings";
import { parseSpec } from "../../components/plan/parse";
import { renderBundle } from "../../components/render/bundle";
import { calendarOf } from "../../components/config/schedule";
import {
  blankHost,
  entries,
  healthy,
  joinedHost,
  materials,
  planOf,
  silentHost,
  specOf,
  view,
} from "./support/world";

const names = ["e1", "e2", "e3", "l4", "l5", "s6", "s7", "a8"];
const base = {
  distribution: "kubeadm",
  version: "1.34.3",
  api: { vip: "192.0.2.100" },
  nodes: entries(...names),
};
const kubeadm = (config = {}) => specOf({ ...base, ...config });
const refusals = (config) => textsOf(parseSpec({ ...base, ...config }).findings, "refusal").join("\n");
const bundle = (spec, name) =>
  renderBundle(
    spec,
    spec.nodes.find((node) => node.name === name),
    materials,
  );

describe("kubeadm's config", () => {
  for (const [config, expected] of [
    [{ api: {} }, /api\.vip: kubeadm needs one address/],
    [{ version: "v1.34.3+k3s1" }, /is not a Kubernetes release/],
    [{ serverConfig: { disable: "traefik" } }, /serverConfig: it is not supported with kubeadm/],
    [{ bootstrapHttp: { serveToken: true } }, /bootstrapHttp: it is not supported/],
    [{ kubeadm: { ignorePreflightErrors: "all" } }, /must name one check/],
    [{ kubeadm: { clusterConfiguration: "etcd: {}" } }, /clusterConfiguration\.etcd: take this key out/],
    [{ kubeadm: { etcdVersion: "3.5.16" } }, /v3\.5\.16 is too old/],
    [{ network: { podCidr: "192.0.0.0/16" } }, /network\.podCidr: .* holds nodes\.a8\.host/],
    [{ snapshots: { schedule: "0 0 1 * 1" } }, /a systemd timer cannot follow/],
    [
      { nodes: { ...base.nodes, l4: { ...base.nodes.l4, labels: { a: "b" } } } },
      /l4\.labels: role loadbalancer/,
    ],
    [
      { distribution: "k3s", version: "v1.34.3+k3s1" },
      /nodes\.e1\.role: the role etcd is not supported with k3s/,
    ],
  ]) {
    it(`refuses ${JSON.stringify(config).slice(0, 70)}`, () => assert.match(refusals(config), expected));
  }

  it("gives the server token to servers alone", () => {
    const spec = kubeadm();
    const holds = (name) => JSON.stringify(bundle(spec, name)).includes(materials.tokens.server);
    assert.deepEqual(names.filter(holds), ["s6", "s7"]);
  });

  it("lays its own keys over the user's document, and keeps the user's names", () => {
    const clusterConfiguration = { apiServer: { certSANs: ["no"], extraArgs: [{ name: "v", value: "2" }] } };
    const spec = kubeadm({
      api: { ...base.api, names: ["k8s.lab.example"] },
      kubeadm: { clusterConfiguration },
    });
    const text = bundle(spec, "s6").plain["root/etc/bramble/cluster.yaml"];
    const { apiServer, controlPlaneEndpoint } = parse(text, { version: "1.1" });
    assert.deepEqual(apiServer, {
      ...clusterConfiguration.apiServer,
      certSANs: ["127.0.0.1", "k8s.lab.example", "no"],
    });
    assert.equal(controlPlaneEndpoint, "192.0.2.100:6443");
  });

  it("keeps pods off the servers only where there are agents", () => {
    const taints = (...some) => kubeadm({ nodes: entries(...some) }).nodes.at(-1).taints;
    assert.deepEqual(
      [taints("s1"), taints("a2", "s1")],
      [[], ["node-role.kubernetes.io/control-plane:NoSchedule"]],
    );
  });

  it("turns a cron schedule into a timer's", () => {
    assert.deepEqual(
      ["0 */12 * * *", "@weekly", "5,35 1-3 * * 1-5", "0 0 1/10 6 ?", "61 * * * *", "@every 1h"].map(
        calendarOf,
      ),
      [
        "*-*-* 0,12:0:00",
        "Sun *-*-* 0:0:00",
        "Mon,Tue,Wed,Thu,Fri *-*-* 1,2,3:5,35:00",
        "*-6-1,11,21,31 0:0:00",
        undefined,
        undefined,
      ],
    );
  });
});

describe("the plan, with etcd and load balancers on hosts of their own", () => {
  const spec = kubeadm();
  const without = (...down) => ({
    ...healthy(spec),
    ...Object.fromEntries(["s6", "s7"].map((name) => [name, joinedHost(spec, name, view(spec, { down }))])),
    ...Object.fromEntries(down.map((name) => [name, silentHost(name)])),
  });

  it("takes the load balancers first, then etcd, then the servers", () => {
    const plan = planOf(spec, Object.fromEntries(names.map((name) => [name, blankHost(name)])));
    assert.equal(plan.refusals, "");
    assert.deepEqual(
      plan.beforeFounding.flat().map(({ name }) => name),
      ["l4", "l5"],
    );
    assert.deepEqual(plan.order, ["e1", "e2", "e3", "s6", "s7"]);
    assert.match(plan.runtimeSettings.s7, /^MEMBERS=192\.0\.2\.11 192\.0\.2\.12 192\.0\.2\.13$/m);
  });

  it("has nothing to mend in a healthy cluster, and the same orders while a host of each role is off", () => {
    const { runtimeSettings } = planOf(spec, healthy(spec));
    for (const text of Object.values(runtimeSettings)) assert.match(text, /^LAST_REPAIR=$/m);
    const plan = planOf(spec, without("e1", "l4", "s7", "a8"));
    assert.equal(plan.refusals, "");
    for (const name of ["e2", "l5", "s6"]) assert.equal(plan.runtimeSettings[name], runtimeSettings[name]);
  });

  it("lets servers restart while an etcd host is down, but no other etcd host", () => {
    assert.equal(
      planOf(kubeadm({ api: { ...base.api, names: ["k8s.lab.example"] } }), without("e1")).refusals,
      "",
    );
    const newer = kubeadm({ kubeadm: { etcdVersion: "v3.6.17" } });
    assert.match(
      planOf(newer, without("e1")).refusals,
      /restarts e2, e3, which etcd cannot afford while e1 is down/,
    );
  });

  for (const [what, config, expected] of [
    ["a skipped minor version", { version: "v1.36.0" }, /s6 runs v1\.34\.3, and v1\.36\.0 would skip/],
    [
      "an older etcd",
      { kubeadm: { etcdVersion: "v3.5.30" } },
      /e1 runs v3\.6\.16, and cannot go to v3\.5\.30/,
    ],
    ["another address", { api: { vip: "192.0.2.101" } }, /api\.vip: s6 has 192\.0\.2\.100/],
    ["stacking etcd", { nodes: entries("l4", "s6", "s7") }, /the role that holds etcd: s6 has etcd/],
    [
      "a change of role",
      { nodes: { ...base.nodes, l5: { host: "192.0.2.15" } } },
      /cannot go from loadbalancer to agent/,
    ],
    [
      "k3s",
      { distribution: "k3s", version: "v1.34.3+k3s1", nodes: entries("s6") },
      /distribution: s6 runs kubeadm/,
    ],
  ]) {
    it(`refuses ${what}`, () => assert.match(planOf(kubeadm(config), healthy(spec)).refusals, expected));
  }

  it("refuses a new host under the name of a living member, or of a load balancer", () => {
    const hosts = { ...healthy(spec), e1: blankHost("e20"), l4: blankHost("l21") };
    hosts.s6 = joinedHost(spec, "s6", {
      runtimeSettings: planOf(spec, healthy(spec)).runtimeSettings.s6.trim().split("\n"),
    });
    const { refusals } = planOf(spec, hosts);
    assert.match(refusals, /e1 \(.*\) is a new host, but node e1 is alive at 192\.0\.2\.11/);
    assert.match(refusals, /l4 \(.*\) is a new host, but load balancer l4 was at 192\.0\.2\.14/);
  });
});
