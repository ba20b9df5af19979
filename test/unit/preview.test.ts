import assert from "node:assert/strict";
import { textsOf } from "../../components/base/findings";
import { clusterView } from "../../components/model/cluster-view";
import { lastRunOf } from "../../components/plan/last-run";
import { planFromConfig } from "../../components/plan/plan";
import { previewText } from "../../components/plan/preview";
import { withSavedState } from "../../components/plan/saved-state";
import { renderBundle } from "../../components/render/bundle";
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

const [older, newer] = ["v1.33.7+k3s3", "v1.34.3+k3s1"];
const bundlesOf = (spec) => (node) => renderBundle(spec, node, materials);

/** The state that a whole run of `spec` leaves. */
const stateAfter = (spec) => ({
  roster: { declared: spec.nodes, departed: [] },
  lastRun: JSON.parse(JSON.stringify(lastRunOf(spec, spec.nodes, bundlesOf(spec), []))),
  settled: true,
});

/** The block's lines below its heading, with single spaces. With no `hosts`, there is no survey. */
function preview(spec, saved, hosts, cluster) {
  const planned = {
    spec,
    plan: hosts ? planOf(spec, hosts) : planFromConfig(spec),
    bundleOf: bundlesOf(spec),
    situation: { cluster },
  };
  const { plan, findings } = withSavedState(planned, saved);
  const text = previewText(spec, plan, saved);
  const lines = (text.split("in order:\n")[1] ?? text)
    .split("\n")
    .map((line) => line.trim().replace(/ +/g, " "));
  return { text, lines, refusals: textsOf(findings, "refusal").join("\n") };
}

/** A preview of `edit` on a healthy cluster that was built from `config`. `hosts` gives those that are otherwise. */
function linesFor(config, edit, hosts = () => ({}), facts = {}) {
  const before = specOf(config);
  const surveyed = { ...healthy(before, facts), ...hosts(before) };
  const cluster = clusterView(Object.values(surveyed).flatMap(({ report }) => report ?? []));
  return preview(specOf({ ...config, ...edit }), stateAfter(before), surveyed, cluster).lines;
}

describe("the block that ends a preview", () => {
  const small = { version: older, nodes: entries("s1", "a2", "a3") };
  const three = { nodes: entries("s1", "s2", "s3") };

  it("says who founds a new cluster, and who joins", () => {
    const spec = specOf({ nodes: entries("s1", "a2") });
    const hosts = {
      s1: blankHost("s1"),
      a2: blankHost("a2", { memoryCgroupOff: true, cmdlineFile: "/boot/cmdline.txt" }),
    };
    assert.deepEqual(preview(spec, { settled: false }, hosts).lines, [
      `s1 server new at 192.0.2.11; founds the cluster with ${newer}`,
      `a2 agent new at 192.0.2.12; rebooted, to turn its memory cgroup on; joins with ${newer}`,
    ]);
  });

  it("is one line when nothing changes", () => {
    assert.deepEqual(linesFor(small, {}), ["No node changes."]);
  });

  it("gives an upgrade, a reboot and a removal in the order of events", () => {
    const reboots = (before) => ({ a2: joinedHost(before, "a2", { rebootDue: true }) });
    assert.deepEqual(linesFor(small, { version: newer, nodes: entries("a2", "s1") }, reboots), [
      `s1 server ${older} -> ${newer}; snapshot first; k3s restarts, pods keep running`,
      `a2 agent drained; ${older} -> ${newer}; rebooted`,
      "a3 agent drained, removed from the cluster and uninstalled; its volumes stay",
      "The API is down while s1 restarts.",
    ]);
  });

  it("takes the earlier time zone from the host, and has the unchanged hosts on one line", () => {
    const nodes = { ...small.nodes, a3: { ...small.nodes.a3, timezone: "Europe/Oslo" } };
    assert.deepEqual(linesFor(small, { nodes }, undefined, { timeZone: "UTC" }), [
      "a3 agent time zone UTC -> Europe/Oslo; nothing restarts",
      "Unchanged: a2, s1.",
    ]);
  });

  it("names the file that restarts three servers, and the gap that a floating address would close", () => {
    const lines = linesFor(three, { serverConfig: { "kubelet-arg": ["max-pods=60"] } });
    assert.equal(lines[2], "s3 server /etc/rancher/k3s/config.yaml changes; k3s restarts, pods keep running");
    assert.match(lines[3], /^The kubeconfig names s1, so kubectl gets no answer while it restarts/);
    assert.equal(lines.length, 4);
  });

  it("names a user's file by its own path, and never its content", () => {
    const before = { ...small, files: [{ path: "/etc/motd", content: "old" }] };
    const [line] = linesFor(before, { files: [{ path: "/etc/motd", content: "new" }] });
    assert.equal(line, "s1 server /etc/motd changes; nothing restarts");
  });

  it("does not promise that nothing restarts where only the host can tell", () => {
    const edit = { timeouts: { stepSeconds: 999 } };
    const dropIn = "/etc/rancher/k3s/config.yaml.d/mine.yaml";
    assert.match(
      linesFor(small, edit, undefined, { newDropIns: dropIn })[0],
      /; k3s may restart, to read .*mine.yaml$/,
    );
    assert.deepEqual(linesFor(small, {}, undefined, { newDropIns: dropIn }), ["No node changes."]);
    assert.match(
      linesFor(small, edit, undefined, { stepDigests: "k3s-40-mine.sh=1" })[0],
      /step k3s-40-mine.sh changes; k3s restarts if a step changes its flags$/,
    );
  });

  it("says why a node is repaired, which host is blank again, and which is off", () => {
    const config = { nodes: entries("s1", "a2", "a3", "a4") };
    const hosts = (before) => ({
      a2: silentHost("a2"),
      a3: joinedHost(before, "a3", { running: false, drift: "k3s is not running" }),
      a4: blankHost("a4"),
    });
    assert.deepEqual(linesFor(config, {}, hosts), [
      "a3 agent repaired, because k3s is not running; k3s is started",
      `a4 agent new at 192.0.2.14; its earlier self is removed, because the host has lost its data; joins anew with ${newer}`,
      "a2 agent does not answer, and is left as it is",
      "Unchanged: s1.",
    ]);
  });

  it("says what a restore reads", () => {
    const spec = specOf({ nodes: entries("s1"), restore: { snapshot: "monday.db" } });
    assert.deepEqual(preview(spec, stateAfter(spec), { s1: blankHost("s1") }).lines, [
      "s1 server new at 192.0.2.11; restores the cluster from monday.db",
    ]);
  });

  it("says that a removed server is down, and that its data is deleted", () => {
    const hosts = (before) => ({ s1: joinedHost(before, "s1", view(before, { down: ["s3"] })) });
    const edit = { nodes: entries("s1", "s2"), uninstall: { deleteVolumes: true, deleteSnapshots: true } };
    assert.equal(
      linesFor(three, edit, hosts).at(-1),
      "s3 server is down; removed from the cluster and its etcd, and uninstalled if it answers; its volumes are deleted; its snapshots are deleted",
    );
  });

  it("gives a removal until a run has finished it", () => {
    const spec = specOf({ nodes: entries("s1") });
    const saved = stateAfter(spec);
    saved.roster.departed = [{ name: "a2", role: "agent" }];
    assert.match(preview(spec, saved, healthy(spec)).lines[0], /^a2 agent drained, removed/);
    saved.lastRun.retired = ["a2"];
    assert.deepEqual(preview(spec, saved, healthy(spec)).lines, ["No node changes."]);
  });

  it("names a node that was removed while it was off, when a later change would uninstall it", () => {
    const config = { nodes: entries("s1") };
    const saved = stateAfter(specOf(config));
    saved.roster.departed = [{ name: "a2", role: "agent" }];
    saved.lastRun.retired = ["a2"];
    const spec = specOf({ ...config, uninstall: { deleteVolumes: true } });
    const linesIf = (stillInstalled) => preview(spec, { ...saved, stillInstalled }, healthy(spec)).lines;
    assert.match(
      linesIf(["a2"])[0],
      /^a2 agent was removed earlier; uninstalled now.*; its volumes are deleted$/,
    );
    assert.deepEqual(linesIf([]), ["No node changes."]);
  });

  it("says that an agent restarts for a new address", () => {
    const runtimeSettings = ["LEADER=s1", "SERVERS=192.0.2.11", "ORDERED_ADDRESS=192.0.2.99"];
    assert.equal(
      linesFor(small, {}, (before) => ({ a2: joinedHost(before, "a2", { runtimeSettings }) }))[0],
      "a2 agent address 192.0.2.99 -> 192.0.2.12; k3s restarts, pods keep running",
    );
  });

  it("says whether a wipe takes the other cluster's volumes", () => {
    const spec = specOf({
      nodes: { s1: { ...entries("s1").s1, wipe: true } },
      uninstall: { deleteVolumes: true },
    });
    const hosts = { s1: blankHost("s1", { inUse: true, owner: "another", data: "agent" }) };
    assert.match(
      preview(spec, { settled: false }, hosts).lines[0],
      /another cluster is erased from it, with its volumes;/,
    );
  });

  it("groups equal lines of 60 hosts", () => {
    const agents = Array.from({ length: 57 }, (_, index) => `a${index + 4}`);
    const config = { version: older, nodes: entries("s1", "s2", "s3", ...agents) };
    assert.deepEqual(linesFor(config, { version: newer }, () => ({ a30: silentHost("a30") })).slice(0, -1), [
      `s1 server ${older} -> ${newer}; snapshot first; k3s restarts, pods keep running`,
      `2 nodes server ${older} -> ${newer}; k3s restarts, pods keep running`,
      "(s2, s3)",
      `56 nodes agent drained; ${older} -> ${newer}; k3s restarts`,
      "(a4 to a29, a31 to a60)",
      "a30 agent does not answer, and is left as it is",
    ]);
  });
});

describe("a preview with no survey", () => {
  const config = { survey: false, nodes: entries("s1", "a2") };
  const after = (edit, saved = stateAfter(specOf(config))) => preview(specOf({ ...config, ...edit }), saved);

  it("says so, and lists the checks that were left out", () => {
    assert.match(
      after({}).text,
      /^No host was asked, because `survey` is false[^]*left out[^]*quorum\.\n\nNo node changes\.$/,
    );
  });

  for (const [what, edit] of Object.entries({
    "an upgrade": { version: "v1.35.0+k3s1" },
    "a change of config": { agentConfig: { "kubelet-arg": ["max-pods=60"] } },
    "a change of role": { nodes: { ...config.nodes, a2: { ...config.nodes.a2, role: "server" } } },
  })) {
    it(`says of ${what} what a survey would`, () => {
      assert.deepEqual(after(edit).lines, linesFor(config, edit));
    });
  }

  for (const [edit, pattern] of [
    [{ version: older }, /would be a downgrade/],
    [{ version: "v1.36.0+k3s1" }, /would skip a minor version/],
    [{ serverConfig: { "cluster-cidr": "10.50.0.0/16" } }, /cannot change it to 10.50.0.0\/16/],
    [
      { distribution: "kubeadm", version: "v1.34.3", api: { vip: "192.0.2.9" } },
      /s1 runs k3s, and a cluster cannot change that/,
    ],
  ]) {
    it(`refuses ${JSON.stringify(edit)}`, () => assert.match(after(edit).refusals, pattern));
  }

  it("names a new token, unless the token is not known yet", () => {
    const saved = stateAfter(specOf(config));
    saved.lastRun.nodes.s1.digests["/etc/rancher/k3s/server-token"] = "another";
    saved.lastRun.nodes.s1.bundleDigest = "another";
    assert.match(after({}, saved).text, /s1 +server +gets the new server token; k3s restarts/);
    assert.doesNotMatch(after({}, { ...saved, settled: false }).text, /new server token/);
  });

  it("says what may be formatted, moved or erased", () => {
    const { s1, a2, a3 } = entries("s1", "a2", "a3");
    const nodes = {
      s1,
      a2: { ...a2, dataDisk: { path: "/dev/sda", format: true } },
      a3: { ...a3, wipe: true },
    };
    const [disk, wiped] = after({ nodes }).lines;
    assert.match(disk, /^a2 agent \/dev\/sda formatted if it is blank; its pods stopped, .*; k3s restarts$/);
    assert.match(
      wiped,
      /^a3 agent any other cluster is erased from it, but for its volumes and snapshots; joins/,
    );
  });

  it("does not call a node unchanged after a run that failed", () => {
    const { lines } = after({}, { ...stateAfter(specOf(config)), lastStart: { s1: "a later digest" } });
    assert.match(lines[0], /^s1 server the last run did not finish/);
  });

  it("lets a restore go back to an older version", () => {
    assert.equal(after({ version: older, restore: { snapshot: "monday.db" } }).refusals, "");
  });

  it("does not guess for a stack that an earlier release last updated", () => {
    const { text, lines } = after({ version: older }, { ...stateAfter(specOf(config)), lastRun: undefined });
    assert.match(text, /that the version, the tokens and the fixed settings suit/);
    assert.equal(lines[0], "s1 server what changes is not known without a survey");
  });
});
