// scripts/remote, on a simulated k3s host. cases.ts holds these and the real scripts to the same answers.
import { isDeepStrictEqual } from "node:util";
import { backupScripts } from "./backups";
import { patchObjects, readApi } from "./objects";
import * as node from "./node";
import { afterPatch, patch } from "./patching";
import { again, fail, isInUse, isOurs } from "./node";
import { expectNewTokens, keyFacts, rotationFacts, runStage } from "./rotation";

/** A script that begins with `require_ours`. */
const onOurs = (script) => (visit, settings) => {
  if (!isOurs(visit.host, settings)) fail(`The host is not marked as node ${settings.NODE_NAME}.`, again);
  return script(visit, settings);
};

/** One that goes on with `require_api`. */
const withApi = (seconds, script) =>
  onOurs(async (visit, settings) => {
    const works = await node.waitFor(visit, seconds, () => visit.world.serves(visit.host));
    return works ? script(visit, settings) : fail("Its API does not work.");
  });

/** One that goes on with `require_stopped_database`. */
const onStopped = (script) =>
  onOurs((visit) => {
    if (visit.host.data !== "etcd") fail("etcd's database is missing.");
    return visit.host.running ? fail("etcd still runs on this host.", again) : script(visit);
  });

/** Whether a server runs at this address, and the host reaches it. */
function hears(world, host, address) {
  const other = world.hostAt(address);
  return other?.running && other.data === "etcd" && world.linked(host, other);
}

const membersOf = ({ members }) =>
  JSON.stringify({
    members: members.map(({ id, address }) => ({ name: id, peerURLs: [`https://${address}:2380`] })),
  });

function view({ world, host }) {
  const { etcd } = host;
  const items = [...etcd.nodes].map(([name, { bootId, address, unschedulable, annotations }]) => ({
    metadata: { name, resourceVersion: "1", annotations },
    spec: { unschedulable },
    status: {
      nodeInfo: { bootID: bootId },
      conditions: [{ type: "Ready", status: world.isReady(etcd, name) ? "True" : "Unknown" }],
      addresses: [{ type: "InternalIP", address }],
    },
  }));
  return {
    nodes: JSON.stringify({ items }),
    members: membersOf(etcd),
    silentMembers: etcd.members.map(({ address }) => address).filter((at) => !hears(world, host, at)),
  };
}

function state(visit) {
  const { world, host } = visit;
  const { active, staged, joined } = host;
  const serving = world.serves(host);
  const isPlanned = (key) =>
    ![undefined, active?.runtimeSettings[key]].includes(staged?.runtimeSettings[key]);
  return {
    bootId: host.bootId,
    address: host.address,
    settings: active?.facts.settings,
    runtimeSettings: active?.facts.runtimeSettings,
    restorePlanned: isPlanned("LAST_RESTORE"),
    movePlanned: isPlanned("LAST_MOVE"),
    applied: host.applied,
    inUse: isInUse(host),
    data: host.data,
    clusterId: host.clusterId,
    caDigest: host.clusterId,
    joinedAddress: joined?.address,
    joinedMembers: joined?.members,
    oldAddressWorks: world.hosts.some(
      (other) =>
        other !== host &&
        other.address === joined?.address &&
        host.data === "etcd" &&
        other.clusterId === host.clusterId &&
        world.serves(other),
    ),
    superseded: host.superseded,
    revision: serving ? undefined : host.revision,
    running: host.running,
    permit: host.permit !== undefined,
    serving,
    ...(serving && view(visit)),
  };
}

function survey(visit, settings) {
  const { world, host } = visit;
  const { active, mark, address } = host;
  return Object.assign(state(visit), {
    architecture: "aarch64",
    clock: Math.floor(world.clock.now / 1000),
    machineId: host.name,
    sshAddress: address,
    interfaces: `eth0 ${address}/24`,
    releaseFiles: "k3s-arm64",
    owner: mark?.owner,
    name: mark?.name,
    stack: mark?.stack,
    destroyed: host.destroyed,
    digests: active?.facts.digests,
    restartFiles: active?.facts.restartFiles,
    stepDigests: active?.facts.stepDigests,
    bundleDigest: active?.digest,
    drift: node.driftOf(host),
    rebootDue: node.isDue("reboot", host, settings),
    patchDue: node.isDue("patch", host, settings),
    removals: host.removals,
    ...rotationFacts(host),
    ...active?.facts.disk,
    ...host.moreFacts?.(),
  });
}

function receive(visit, settings) {
  const { host, input } = visit;
  const { OWNER, NODE_NAME, STACK, WIPE, REPLACES } = settings;
  const isAdopted = settings.ADOPT === host.clusterId;
  if (!isOurs(host, settings) && isInUse(host) && !isAdopted) {
    if (WIPE !== "true" && REPLACES !== host.mark.owner) fail("The host holds another cluster.");
    node.removeNode(visit, "erase");
  }
  Object.assign(host, { enrolled: settings.ENROLLED, leftRunning: false });
  Object.assign(host, { mark: { owner: OWNER, name: NODE_NAME, stack: STACK }, staged: node.unpack(input) });
}

function precondition({ staged, active, data, running }, { DRAINED, GRANT }) {
  if (staged.settings.ROLE !== "agent") return undefined;
  if (data === "etcd") return "demotion";
  const upgrades = active && active.settings.VERSION !== staged.settings.VERSION;
  return upgrades && running && DRAINED !== "true" && !GRANT ? "drain" : undefined;
}

function grantPermit({ world, host }, grant) {
  const fits =
    grant === "reset" ? host.data === "etcd" && !world.serves(host) : host.data === "none" && !host.running;
  if (!fits) fail(`The host has changed since it was surveyed, so it gets no permit to ${grant}.`, again);
  host.permit = grant;
}

function requireInPlace({ data, superseded, joined, pinnedAddress, staged }) {
  const ordered = staged.runtimeSettings.ORDERED_ADDRESS;
  const hasMoved = joined && ordered && ![joined.address, pinnedAddress].includes(ordered);
  if (data === "etcd" && (superseded || hasMoved)) fail("This member must join etcd anew.", again);
}

async function apply(visit, settings) {
  const { host } = visit;
  const { staged, bootId } = host;
  if (settings.GRANT) grantPermit(visit, settings.GRANT);
  else requireInPlace(host);
  if (!host.active)
    for (const request of ["patch", "reboot"]) node.recordAnswer(request, host, staged.settings);
  expectNewTokens(host, staged);
  if (staged.settings.ROLE === "agent")
    Object.assign(host, { changing: undefined, retired: undefined, keyRecord: undefined });
  if (host.applied) host.previous = host.active;
  Object.assign(host, { active: staged, applied: false, decommissioned: false });
  try {
    await node.runSteps(visit, settings);
    // A simulated server is Ready as soon as it votes, but only its next activation learns that.
    if (settings.UNTIL_VOTER === "true") host.leftRunning = true;
    else host.applied = true;
  } catch (error) {
    const { previous } = host;
    host.permit = undefined;
    const canGoBack = previous?.settings.ROLE === staged.settings.ROLE && previous.digest !== staged.digest;
    if (settings.GRANT || !canGoBack || !host.on || host.bootId !== bootId) throw error;
    host.active = previous;
    await node.runSteps(visit, settings).catch(() => fail(error.message, "Going back failed too."));
    host.applied = true;
    fail(error.message, "The node is back on its earlier version and config.");
  }
}

async function activate(visit, settings) {
  const { host } = visit;
  const { staged, active } = host;
  if (staged?.digest !== settings.DIGEST) fail("The bundle on the host is not the one that this run staged.");
  host.expectedClusterId = settings.CLUSTER_ID || host.expectedClusterId;
  if (host.leftRunning) Object.assign(host, { leftRunning: false, applied: true });
  const needs = precondition(host, settings);
  if (needs) return { needs };
  const isSame =
    active?.digest === staged.digest && isDeepStrictEqual(active.runtimeSettings, staged.runtimeSettings);
  if (settings.GRANT || !host.applied || !isSame || node.driftOf(host).length > 0) {
    if (settings.PARTITION_UNKNOWN === "true") return { needs: "partition-check" };
    await apply(visit, settings);
  }
  return { needs: ["patch", "reboot"].find((request) => node.isDue(request, host, staged.settings)) };
}

function removeMember(visit, { LEAVING, ADDRESS }) {
  const { world, host } = visit;
  if (!world.serves(host)) fail("Its API does not work.");
  const [others, healthy] = node.countOthers(visit, ADDRESS);
  if (healthy <= Math.floor(others / 2) && !world.unguarded.includes("can_do_without"))
    fail(`Taking ${LEAVING} out would cost etcd its quorum: another server is down.`);
  const { etcd } = host;
  const leaving = world.hosts.find(
    ({ member }) => member?.address === ADDRESS && etcd.members.includes(member),
  );
  world.commit("evict", { ...visit, host: leaving ?? {}, etcd }, () => {
    etcd.members = etcd.members.filter(({ address }) => address !== ADDRESS);
  });
  node.recordMembership(host);
}

function kubectl({ world, host, input }) {
  const [verb, ...words] = input.trim().split("\n");
  if (verb === "drain") {
    world.commit("drain", { host: world.hosts.find(({ mark }) => mark?.name === words[0]) ?? {} });
    if (world.guardedPodOn === words[0])
      fail("Cannot evict pod as it would violate the pod's disruption budget.");
    return;
  }
  const patched = host.etcd.nodes.get(words[1]) ?? fail(`nodes "${words[1]}" not found`);
  const { metadata, spec } = JSON.parse(words.at(-1).replace("--patch=", ""));
  if (spec) patched.unschedulable = Boolean(spec.unschedulable);
  const merged = Object.entries({ ...patched.annotations, ...metadata.annotations });
  patched.annotations = Object.fromEntries(merged.filter(([, value]) => value !== null));
}

const kubeconfig = JSON.stringify({
  clusters: [{ cluster: { "certificate-authority-data": "Y2E=" } }],
  users: [{ user: { "client-certificate-data": "Y3J0", "client-key-data": "a2V5" } }],
});

const takeSnapshot = ({ host }, name) => ({ file: host.snapshots[host.snapshots.push(name) - 1] });

export const scripts = {
  ...backupScripts,
  survey,
  "brief-survey": state,
  "probe-api": ({ world, host }, { ADDRESS }) =>
    // An alias is a name that only the user's SSH config knows.
    world.hostAt(ADDRESS)?.isAlias
      ? { unresolved: true }
      : { openPort: hears(world, host, ADDRESS) ? "6443" : "" },
  receive,
  settle() {},
  prepare: onOurs(async ({ world, host }) => {
    if (!world.unguarded.includes("expect_new_tokens")) expectNewTokens(host, host.staged);
    await world.pass(10);
  }),
  activate: onOurs(activate),
  identify: ({ host }, { OWNER }) => ({
    owner: host.mark?.owner ?? "",
    name: host.mark?.name ?? "",
    stack: host.mark?.stack ?? "",
    data: host.data,
    inUse: isInUse(host),
    staged: host.mark?.owner === OWNER && host.staged !== undefined,
    enrolled: (host.mark && host.enrolled) ?? "",
    removals: host.removals,
  }),
  status: ({ world, host }, settings) => (isOurs(host, settings) ? { serving: world.serves(host) } : {}),
  "read-cluster-id": onOurs(({ host }) => ({ clusterId: host.clusterId })),
  "check-api": withApi(0, () => {}),
  "read-cluster": withApi(0, view),
  "read-services": withApi(0, () => ({ services: JSON.stringify({ items: [] }) })),
  "read-api": withApi(120, readApi),
  "patch-objects": withApi(120, patchObjects),
  "run-kubectl": withApi(120, kubectl),
  "remove-member": onOurs(removeMember),
  "forget-node": withApi(120, ({ host }, { LEAVING, RECORD }) => {
    host.etcd.nodes.delete(LEAVING);
    if (RECORD) host.removals = [...host.removals.filter((line) => !line.startsWith(`${LEAVING} `)), RECORD];
  }),
  "take-snapshot": withApi(120, (visit, { NAME }) => takeSnapshot(visit, NAME)),
  "last-snapshot": onOurs((visit) => {
    if (visit.host.data !== "etcd") fail("The folder with etcd's data is not mounted.");
    return visit.world.serves(visit.host)
      ? takeSnapshot(visit, "before-destroy")
      : fail("Its etcd is stopped, or has no quorum.");
  }),
  "read-tokens": ({ host }) => host.active.tokens,
  "read-secrets-key": onOurs((visit, settings) =>
    visit.host.keyRecord?.done === settings.ASKED
      ? { finished: true }
      : withApi(120, () => keyFacts(visit.host, settings.ASKED))(visit, settings),
  ),
  "record-secrets-key": onOurs(({ host }, { ASKED, OLD_KEYS, DONE }) => {
    host.keyRecord = DONE === "true" ? { done: ASKED } : { asked: ASKED, oldKeys: OLD_KEYS };
  }),
  "change-secrets-key": withApi(120, (visit, { STAGE }) =>
    visit.world.commit("key-stage", visit, () => {
      const complaint = runStage(visit, STAGE);
      if (complaint) fail(complaint, again);
    }),
  ),
  "restart-node": onOurs(async (visit, settings) => {
    await node.restart(visit, settings);
    await node.awaitReady(visit);
  }),
  "upload-snapshot": onOurs(() => {}),
  "read-kubeconfig": onOurs(() => ({ kubeconfig })),
  "rerun-steps": onOurs((visit) => {
    // Nobody waits for these steps, so their failure is only in the host's journal.
    node.runSteps(visit).catch((error) => error instanceof node.ScriptFailed || Promise.reject(error));
  }),
  "stop-node": onOurs((visit) => node.disable(visit, "stop")),
  "check-room": onOurs(() => {}),
  "halt-member": onOurs((visit, settings) => {
    if (settings.SPARE === "true") node.requireSpare(visit, settings);
    node.disable(visit, settings.SPARE === "true" ? "stop" : "halt");
  }),
  "read-database": onStopped(({ host }) => ({ revision: host.revision, members: membersOf(host.etcd) })),
  "copy-database": onStopped((visit) => {
    Object.assign(visit.host, { applied: false, previous: undefined });
    return takeSnapshot(visit, "before-move");
  }),
  supersede: onOurs(({ host }) => void (host.superseded = true)),
  "drop-datastore": onOurs((visit, { KEEP_NODE }) => {
    if (visit.host.running) fail("Its service was started again.", again);
    const dropped = { data: "none", etcd: undefined, member: undefined, applied: false, previous: undefined };
    Object.assign(dropped, { revision: undefined, joined: undefined, superseded: false });
    // What is left of a server that keeps its Node passes for an agent.
    if (KEEP_NODE === "true") dropped.data = "agent";
    visit.world.commit("drop", visit, () => Object.assign(visit.host, dropped));
  }),
  "boot-id": ({ host }) => ({ bootId: host.bootId }),
  "before-reboot": onOurs(node.requireSpare),
  reboot: onOurs((visit) => {
    const { world, host } = visit;
    world.commit("reboot", visit, () => world.powerOff(host));
    void world.pass(40).then(() => world.powerOn(host));
  }),
  "after-reboot": onOurs((visit) => {
    node.recordAnswer("reboot", visit.host, visit.host.active.settings);
    return node.awaitReady(visit);
  }),
  patch: onOurs(patch),
  "after-patch": onOurs(afterPatch),
  decommission(visit, settings) {
    if (!isOurs(visit.host, settings))
      fail(`The host at this address is not node ${settings.NODE_NAME} any more.`);
    visit.host.decommissioned = true;
    node.disable(visit, "decommission");
  },
  clean(visit, settings) {
    const { host } = visit;
    if (!isOurs(host, settings) || !host.decommissioned) return;
    if (settings.RECORD_DESTROY === "true") host.destroyed.push(settings.OWNER);
    if (settings.KEEP_DATABASE === "true" && host.data === "etcd")
      host.snapshots.push("before-destroy-database");
    if (settings.DELETE_SNAPSHOTS === "true") host.snapshots = [];
    node.removeNode(visit, "uninstall");
  },
};
