import assert from "node:assert/strict";
import { textOf } from "../../components/base/findings";
import { checkStillThere, decideFounding } from "../../components/plan/founding";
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

const nodes = entries("s1", "s2", "s3", "a4", "a5");
const built = specOf({ nodes });
const edited = (config) => specOf({ nodes, ...config });
const restart = { serverConfig: { "kubelet-arg": ["max-pods=60"] } };
const without = (...names) =>
  Object.fromEntries(Object.entries(nodes).filter(([name]) => !names.includes(name)));
const stopped = {
  running: false,
  serving: false,
  nodes: "",
  members: "",
  drift: "k3s.service is not running",
};

/** The hosts of `built`, with these powered off. */
const withOff = (...down) => ({
  ...Object.fromEntries(
    built.nodes.map(({ name, role }) => [
      name,
      joinedHost(built, name, role === "server" ? view(built, { down }) : {}),
    ]),
  ),
  ...Object.fromEntries(down.map((name) => [name, silentHost(name)])),
});

describe("the plan's order", () => {
  it("builds servers singly, and the agents beside them", () => {
    const hosts = Object.fromEntries(Object.keys(nodes).map((name) => [name, blankHost(name)]));
    const { order, firstAgents } = planOf(built, hosts);
    assert.deepEqual(
      [order, firstAgents.map(({ name }) => name)],
      [
        ["s1", "s2", "s3"],
        ["a4", "a5"],
      ],
    );
  });

  it("keeps a new cluster's agents waiting for a server that must reboot", () => {
    const hosts = Object.fromEntries(Object.keys(nodes).map((name) => [name, blankHost(name)]));
    hosts.s1 = blankHost("s1", { owner: materials.owner.id, name: "s1", inUse: true, rebootDue: true });
    assert.deepEqual(planOf(built, hosts).order, ["s1", "s2", "s3", "a4 a5"]);
  });

  it("takes unhealthy servers first, then healthy ones, then new ones", () => {
    const hosts = { ...healthy(built), s1: blankHost("s1"), s3: joinedHost(built, "s3", stopped) };
    assert.deepEqual(planOf(built, hosts).order, ["s3", "s2", "s1", "a4 a5"]);
  });

  it("drains maxUnavailable agents at once", () => {
    const upgrade = { version: "v1.34.4+k3s1" };
    assert.deepEqual(planOf(edited(upgrade), healthy(built)).order.slice(3), ["a4", "a5"]);
    assert.deepEqual(planOf(edited({ ...upgrade, maxUnavailable: 2 }), healthy(built)).order.slice(3), [
      "a4 a5",
    ]);
  });

  it("keeps its leader when a server is added that sorts before it", () => {
    const hosts = { ...healthy(built), s0: blankHost("s0") };
    assert.equal(planOf(edited({ nodes: { ...nodes, ...entries("s0") } }), hosts).leader.name, "s1");
  });

  it("gives new orders only to a host that has drifted", () => {
    const hosts = { ...healthy(built), a4: joinedHost(built, "a4", { drift: "/etc/x was changed" }) };
    const [first, second] = ["monday", "tuesday"].map((now) => planOf(built, hosts, now).runtimeSettings);
    assert.deepEqual(
      Object.keys(first).filter((name) => first[name] !== second[name]),
      ["a4"],
    );
  });
});

describe("the plan's refusals", () => {
  const refusals = (config, hosts = healthy(built)) => planOf(edited(config), hosts).refusals;

  it("founds no cluster on one token for servers and agents, but restores one that had", () => {
    const config = { nodes: entries("s1"), token: "hunter2", agentToken: "hunter2" };
    const refusals = (more) => planOf(specOf({ ...config, ...more }), { s1: blankHost("s1") }).refusals;
    assert.match(
      refusals({}),
      /^agentToken: it equals `token`, so agents would hold the server token.\nTake it out.$/,
    );
    assert.equal(refusals({ restore: { snapshot: "./snapshot" } }), "");
  });

  it("has nothing to say of a healthy cluster", () =>
    assert.deepEqual(planOf(built, healthy(built)).findings, []));

  it("only warns of an agent that is off, and gives it no orders", () => {
    const plan = planOf(edited(restart), withOff("a4"));
    assert.equal(plan.refusals, "");
    assert.match(plan.warnings, /a4 .* does not answer/);
    assert.equal(plan.runtimeSettings.a4, undefined);
  });

  it("refuses a new host that does not answer", () => {
    const hosts = { ...healthy(built), a6: silentHost("a6") };
    assert.match(refusals({ nodes: { ...nodes, ...entries("a6") } }, hosts), /a6 .* does not answer/);
  });

  it("refuses another cluster's host, unless told to wipe it", () => {
    const hosts = { ...healthy(built), a6: blankHost("a6", { inUse: true, data: "sqlite" }) };
    const { a6 } = entries("a6");
    assert.match(
      refusals({ nodes: { ...nodes, a6 } }, hosts),
      /a6 .* did not make \(sqlite data\)[^]*nodes\.a6\.wipe/,
    );
    assert.equal(refusals({ nodes: { ...nodes, a6: { ...a6, wipe: true } } }, hosts), "");
  });

  it("offers a stack that has lost its state `adopt` before `wipe`", () =>
    assert.match(
      refusals({}, healthy(built, { owner: "an earlier stack" })),
      /s1 [^]*?set adopt: true\.\n.*nodes\.s1\.wipe/,
    ));

  it("with one of three servers down, refuses whatever would stop another", () => {
    const hosts = withOff("s3");
    assert.equal(refusals({}, hosts), "");
    assert.match(refusals(restart, hosts), /restarts s1, s2, which etcd cannot afford while s3 is down/);
    assert.match(refusals({ nodes: without("s2") }, hosts), /takes s2 out of etcd, which etcd cannot afford/);
    assert.match(
      refusals({ nodes: { ...nodes, s2: { host: nodes.s2.host } } }, hosts),
      /takes s2 out of etcd/,
    );
    assert.match(refusals({}, { ...hosts, s1: joinedHost(built, "s1", { rebootDue: true }) }), /restarts s1/);
    assert.equal(refusals({ nodes: without("s3") }, hosts), "");
  });

  it("does not let every server become an agent at once", () => {
    const swapped = Object.entries(nodes).map(([name, { host }]) => [
      name,
      { host, role: name === "a4" ? "server" : "agent" },
    ]);
    assert.match(refusals({ nodes: Object.fromEntries(swapped) }), /none of the cluster's servers/);
  });

  it("points a last server to restore.survivor, which needs the lost ones out of the list", () => {
    const hosts = {
      ...withOff("s2", "s3"),
      s1: joinedHost(built, "s1", { serving: false, nodes: "", members: "" }),
    };
    const restore = { survivor: "s1" };
    assert.match(refusals({}, hosts), /etcd has no quorum[^]*restore\.survivor: s1/);
    assert.match(refusals({ restore }, hosts), /s2, s3 may come back with the old data/);
    assert.equal(refusals({ restore, nodes: without("s2", "s3") }, hosts), "");
    assert.match(planOf(edited({ restore }), healthy(built)).warnings, /restore\.survivor: it is not used/);
  });

  it("lets a survivor be named after a shrink that broke off, and after every server has moved", () => {
    const down = { serving: false, nodes: "", members: "" };
    const lone = specOf({ nodes: entries("s1") });
    const shrunk = { s1: joinedHost(lone, "s1", { ...down, joinedMembers: 2 }) };
    assert.match(
      planOf({ ...lone, restore: { survivor: "s1" } }, shrunk).warnings,
      /etcd will be reset to s1/,
    );

    const moved = healthy(built, { ...down, joinedAddress: "198.51.100.1" });
    assert.equal(refusals({ restore: { survivor: "s1" } }, moved), "");
  });

  it("refuses servers that have split into two clusters", () => {
    const alone = view(specOf({ nodes: entries("s1") }));
    assert.match(
      refusals({}, { ...healthy(built), s1: joinedHost(built, "s1", alone) }),
      /not all in one cluster/,
    );
  });

  it("refuses a rename and a living node's name, each with a way, but no move", () => {
    const renamed = { ...without("a4"), a9: nodes.a4 };
    assert.match(
      refusals({ nodes: renamed }, { ...healthy(built), a9: joinedHost(built, "a4") }),
      /cannot be renamed[^]*delete its entry/,
    );
    const moved = (name) => ({
      ...healthy(built),
      [name]: joinedHost(built, name, { address: "192.0.2.99" }),
    });
    assert.equal(refusals({}, moved("s2")), "");
    assert.equal(refusals({}, moved("a4")), "");
    assert.match(
      refusals({}, { ...healthy(built), a4: blankHost("a9") }),
      /node a4 is alive at 192\.0\.2\.14/,
    );
  });

  it("refuses values that a living cluster cannot change", () => {
    assert.match(
      refusals({ network: { podCidr: "10.50.0.0/16" } }),
      /network\.podCidr: s1 has 10\.42\.0\.0\/16/,
    );
    assert.match(refusals({ serverConfig: { "cluster-domain": "home" } }), /network\.domain/);
    assert.match(refusals({ agentConfig: { "data-dir": "/srv/k3s" } }), /data-dir: a4/);
    assert.equal(refusals({ network: { podCidr: "10.42.0.0/16" } }), "");
  });

  it("refuses a downgrade and a skipped minor version", () => {
    assert.match(refusals({ version: "v1.34.2+k3s2" }), /would be a downgrade/);
    assert.match(refusals({ version: "v1.34.3-rc1+k3s1" }), /would be a downgrade/);
    assert.match(refusals({ version: "v1.36.0+k3s1" }), /would skip a minor version[^]*1\.35/);
    for (const version of ["v1.34.3+k3s2", "v1.34.10+k3s1", "v1.35.0+k3s1"])
      assert.equal(refusals({ version }), "");
  });
});

describe("founding", () => {
  const blank = { data: "none", permit: false, running: false };

  it("needs every server to answer that it is blank", () => {
    assert.deepEqual(decideFounding([{ name: "a", report: blank }], "a"), { name: "a", permit: true });
    for (const report of [undefined, { ...blank, running: true }, { ...blank, data: "unknown" }]) {
      assert.throws(
        () =>
          decideFounding(
            [
              { name: "a", report: blank },
              { name: "b", report },
            ],
            "a",
          ),
        /b did not answer/,
      );
    }
  });

  it("goes on with the server on which an interrupted run began", () => {
    const decide = (report) =>
      decideFounding(
        [
          { name: "a", report: blank },
          { name: "b", report },
        ],
        "a",
      );
    assert.deepEqual(decide({ ...blank, permit: true }), { name: "b", permit: true });
    assert.deepEqual(decide({ ...blank, data: "etcd" }), { name: "b", permit: false });
    assert.deepEqual(decide({ ...blank, founding: true, running: true }), { name: "b", permit: true });
  });

  it("lets no server run but the one that gets the permit", () => {
    const begun = { ...blank, founding: true, running: true };
    const decide = (...reports) =>
      decideFounding(
        reports.map((report, index) => ({ name: `s${index}`, report })),
        "s0",
      );
    assert.equal(decide({ ...begun, running: false }, begun).name, "s1");
    assert.throws(() => decide(begun, begun), /s1 already runs/);
    assert.throws(() => decide(begun, { ...blank, data: "agent" }), /s1 holds agent data/);
  });

  it("does not take a founder whose API has never worked for a lost quorum", () => {
    const spec = specOf({ nodes: entries("s1", "s2", "s3") });
    const refusals = (founding) =>
      planOf(spec, {
        s1: joinedHost(spec, "s1", { serving: false, nodes: "", applied: false, founding }),
        s2: blankHost("s2"),
        s3: blankHost("s3"),
      }).refusals;
    assert.equal(refusals(true), "");
    assert.match(refusals(false), /etcd has no quorum/);
  });

  it("is over once the stack has a cluster, unless a snapshot is named", () => {
    assert.match(
      textOf(checkStillThere(built, undefined, "x")[0]),
      /every declared server is blank[^]*restore\.snapshot/,
    );
    const restoring = { ...built, restore: { snapshot: "file" } };
    assert.deepEqual(checkStillThere(restoring, undefined, "x"), []);
    assert.match(textOf(checkStillThere(restoring, "y", "x")[0]), /now in another one/);
  });
});
