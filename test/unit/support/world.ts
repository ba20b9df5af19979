// Specs and surveys as plain data, for the pure parts of the program.
import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { textsOf } from "../../../components/base/findings";
import { declaredMembers, runsPods } from "../../../components/config/roles";
import { parseReport } from "../../../components/model/report";
import { assess } from "../../../components/model/situation";
import { parseSpec } from "../../../components/plan/parse";
import { makePlan } from "../../../components/plan/plan";
import { nodeSettings, renderBundle } from "../../../components/render/bundle";
import { everySurveyFact, reported } from "./facts";

export const materials = {
  local: { steps: [], texts: {}, artifacts: [] },
  tokens: { server: "the-server-token", agent: "the-agent-token" },
  owner: { id: "owner-id", stack: "bramble/test" },
  digestKey: "digest-key",
};

/** Nodes are named by a letter and a number, which gives the role and the address: s1, a2, e3, l4, b5. */
export const addressOf = (name) => `192.0.2.${10 + Number(name.slice(1))}`;

const roles = { s: "server", e: "etcd", l: "loadbalancer", b: "bootserver" };

export const entries = (...names) =>
  Object.fromEntries(names.map((name) => [name, { host: addressOf(name), role: roles[name[0]] ?? "agent" }]));

export function specOf(config) {
  const { spec, findings } = parseSpec({ version: "v1.34.3+k3s1", ...config });
  assert.deepEqual(textsOf(findings, "refusal"), []);
  return spec;
}

/** What the survey script would say of a blank host. `facts` adds to it, or overrides it. */
export function blankHost(name, { skew, ...facts } = {}) {
  const all = {
    architecture: "aarch64",
    machineId: `machine-${name}`,
    bootId: `boot-${name}`,
    clock: Math.round(Date.now() / 1000),
    sshAddress: addressOf(name),
    address: addressOf(name),
    interfaces: `eth0 ${addressOf(name)}/24`,
    releaseFiles: ["sha256sum-arm64.txt", "k3s-arm64"],
    releaseImages: "k3s-airgap-images-arm64.tar.zst",
    data: "none",
    hasApt: true,
    diskData: "none",
    rootData: "none",
    ...facts,
  };
  return { report: parseReport(reported(everySurveyFact, all), skew) };
}

export const silentHost = (name) => ({
  problem: { cause: `${name} (${addressOf(name)}) does not answer over SSH.` },
  silent: true,
});

/** The `nodes` and `members` facts of a server in a cluster of these nodes. */
export function view(spec, { down = [] } = {}) {
  const items = spec.nodes.filter(runsPods).map(({ name }) => ({
    metadata: { name, resourceVersion: "1" },
    spec: {},
    status: {
      conditions: [{ type: "Ready", status: down.includes(name) ? "Unknown" : "True" }],
      addresses: [{ type: "InternalIP", address: addressOf(name) }],
    },
  }));
  const servers = declaredMembers(spec.nodes);
  const members = servers.map(({ name }) => ({
    name: `${name}-0123abcd`,
    peerURLs: [`https://${addressOf(name)}:2380`],
  }));
  return {
    nodes: JSON.stringify({ items }),
    members: JSON.stringify({ members }),
    silentMembers: servers.filter(({ name }) => down.includes(name)).map(({ name }) => addressOf(name)),
  };
}

/** What it would say of a healthy node of a cluster that was built from `spec`. */
export function joinedHost(spec, name, facts = {}) {
  const node = spec.nodes.find((each) => each.name === name);
  const sha256 = (text) => createHash("sha256").update(text).digest("hex");
  const servers = spec.nodes.filter(({ role }) => role === "server");
  const bundle = renderBundle(spec, node, materials);
  return blankHost(name, {
    owner: materials.owner.id,
    name,
    settings: Object.entries(nodeSettings(spec, node)).map(([key, value]) => `${key}=${value ?? ""}`),
    runtimeSettings: [
      `LEADER=${servers[0].name}`,
      `SERVERS=${servers.map((server) => addressOf(server.name)).join(" ")}`,
      `MEMBERS=${declaredMembers(spec.nodes)
        .map((member) => addressOf(member.name))
        .join(" ")}`,
    ],
    bundleDigest: bundle.digest,
    digests: bundle.hostFiles.map((file) => `${file.path}=${sha256(file.text)}`),
    restartFiles: bundle.hostFiles.filter((file) => file.restarts).map((file) => file.path),
    applied: true,
    inUse: true,
    running: true,
    clusterId: "the-cluster-id",
    joinedAddress: addressOf(name),
    data: declaredMembers(spec.nodes).includes(node) ? "etcd" : node.role.replace("load", ""),
    serving: ["server", "etcd"].includes(node.role),
    ...(node.role === "server" && view(spec)),
    ...facts,
  });
}

/** The plan for `spec`, where `hosts` has each node's survey result by name. */
export function planOf(spec, hosts, now = "now", adopting = undefined) {
  const bundleOf = (node) => renderBundle(spec, node, materials);
  const survey = new Map(spec.nodes.map(({ name }) => [name, hosts[name]]));
  const plan = makePlan(assess(spec, survey, materials.owner.id, bundleOf, adopting), materials.local, now);
  return {
    ...plan,
    refusals: textsOf(plan.findings, "refusal").join("\n"),
    warnings: textsOf(plan.findings, "warning").join("\n"),
    order: plan.waves.filter((wave) => wave.length > 0).map((wave) => wave.map(({ name }) => name).join(" ")),
  };
}

/** Every node of `spec`, healthy. */
export const healthy = (spec, facts = {}) =>
  Object.fromEntries(spec.nodes.map(({ name }) => [name, joinedHost(spec, name, facts)]));
