// What lets a role, a key or a command be added without a silent gap.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import path from "node:path";
import { roles, runsDistribution } from "../../components/config/roles";
import { schema } from "../../components/config/schema";
import { sharedKeys } from "../../components/model/keys";
import { parseSpec } from "../../components/plan/parse";
import { planFromConfig } from "../../components/plan/plan";
import { distributions } from "../../components/software";
import { base, onNode } from "./support/config";
import { blankHost, entries, healthy, planOf, silentHost, specOf } from "./support/world";

const loader = require.resolve("../../bin/sources.js");

const inOwnProcess = (name, ...args) =>
  JSON.parse(
    execFileSync(process.execPath, ["--require", loader, path.join(__dirname, "support", name), ...args], {
      encoding: "utf8",
    }),
  );

const kubeadm = { distribution: "kubeadm", version: "v1.34.3", api: { vip: "192.0.2.100" } };

describe("the table of roles", () => {
  const config = { ...kubeadm, nodes: entries("e1", "e2", "e3", "l4", "l5", "s6", "s7", "a8", "a9") };
  const spec = specOf(config);
  const each = (host) => Object.fromEntries(spec.nodes.map(({ name }) => [name, host(name)]));
  const off = Object.fromEntries(["e1", "l4", "s7", "a8"].map((name) => [name, silentHost(name)]));

  it("has no role that these tests leave out, or that no distribution runs", () => {
    // A boot server is in no wave of a cluster. boot-server.test.ts has its plan.
    assert.deepEqual(new Set([...spec.nodes.map(({ role }) => role), "bootserver"]), new Set(roles));
    assert.deepEqual(
      new Set(Object.values(distributions).flatMap((distribution) => distribution.roles)),
      new Set(roles.filter((role) => runsDistribution({ role }))),
    );
  });

  for (const [when, makePlan] of [
    ["without a survey", () => planFromConfig(spec)],
    ["in a new cluster", () => planOf(spec, each(blankHost))],
    ["in a healthy cluster", () => planOf(spec, healthy(spec))],
    ["with a host of each role off", () => planOf(spec, { ...healthy(spec), ...off })],
    ["in an upgrade", () => planOf(specOf({ ...config, version: "v1.35.0" }), healthy(spec))],
  ]) {
    it(`puts every node in exactly one wave ${when}`, () => {
      const { beforeFounding, waves, firstAgents } = makePlan();
      const activated = [beforeFounding, waves, firstAgents].flat(2).map(({ name }) => name);
      assert.deepEqual(activated.sort(), Object.keys(config.nodes).sort());
    });
  }
});

describe("the config's keys", () => {
  const nodeKeys = Object.keys(schema.shape.nodes.unwrap().valueType.shape);
  // The cluster's `ssh` is merged into each node's before the distribution sees it.
  const all = [
    ...Object.keys(schema.shape).filter((key) => key !== "ssh"),
    ...nodeKeys.map((key) => `nodes.*.${key}`),
  ];
  const claimed = Object.values(distributions).flatMap(({ keys }) => keys);

  it("are each either shared or claimed by a distribution", () => {
    assert.deepEqual(
      all.filter((key) => sharedKeys.includes(key) === claimed.includes(key)),
      [],
    );
  });

  it("include every key that is called shared", () => {
    assert.deepEqual(
      sharedKeys.filter((key) => !all.includes(key)),
      [],
    );
  });

  it("have an alternative only where the distribution does not take them", () => {
    for (const { keys, alternatives } of Object.values(distributions))
      assert.deepEqual(
        Object.keys(alternatives).filter((key) => [...sharedKeys, ...keys].includes(key)),
        [],
      );
  });
});

describe("a refusal", () => {
  const spec = specOf(base);
  const ofConfig = (config) => parseSpec({ ...base, ...config }).findings;
  const ofHosts = (config, hosts) =>
    planOf(specOf({ ...base, ...config }), { ...healthy(spec), ...hosts }).findings;
  const foreign = { owner: "another", inUse: true, data: "agent" };
  const disk = onNode("a2", { dataDisk: { label: "ssd" } });

  for (const [fields, find] of [
    [
      { code: "key-not-supported", node: "a2", key: "nodes.a2.dataDisk" },
      () => ofConfig({ ...kubeadm, ...disk }),
    ],
    [
      { code: "role-not-supported", node: "e3", key: "nodes.e3.role" },
      () => ofConfig({ nodes: entries("s1", "e3") }),
    ],
    [{ code: "disk-not-found", node: "a2", key: "nodes.a2.dataDisk" }, () => ofHosts(disk, {})],
    [{ code: "downgrade", key: "version" }, () => ofHosts({ version: "v1.33.1+k3s1" }, {})],
    [{ code: "foreign-host", node: "a2" }, () => ofHosts({}, { a2: blankHost("a2", foreign) })],
  ]) {
    it(`has its code, node, key, cause and remedy apart: ${fields.code}`, () => {
      const findings = find();
      const found = findings.find(({ code }) => code === fields.code);
      assert.ok(found, JSON.stringify(findings));
      assert.deepEqual(found, { ...found, ...fields, severity: "refusal" });
      for (const text of [found.cause, found.remedy]) assert.match(text, /\w.*\.$/);
    });
  }
});

describe("the modules", function () {
  this.timeout("3m");

  it("can each be the first that a program loads", () => {
    const { loaded, failures } = inOwnProcess("load-each.ts");
    assert.deepEqual(failures, []);
    assert.ok(loaded.includes("software/kubeadm/index.ts"));
  });

  it("make a plan, with each host's actions, without loading Pulumi", () => {
    const { hosts, packages } = inOwnProcess("plan-alone.ts");
    assert.deepEqual(
      hosts.map(({ name, actions }) => [name, ...actions.map(({ kind }) => kind)]),
      [
        ["s1", "found"],
        ["a2", "join"],
      ],
    );
    assert.ok(packages.includes("zod"));
    assert.deepEqual(
      packages.filter((name) => name.startsWith("@pulumi")),
      [],
    );
  });
});
