// What must hold after every run, judged from what happened on the hosts, and not from what the product believes.
import assert from "node:assert/strict";
import { checkPatches } from "./patching";
import { homeAddress } from "./world";
import { canStart } from "./rotation";

export class Violation extends Error {}

function must(promise, holds, otherwise) {
  if (!holds) throw new Violation(`${promise}: ${otherwise}`);
}

const deedsOf = ({ world }, ...kinds) => world.deeds.filter(({ kind }) => kinds.includes(kind));

function oneCluster(story, { before }) {
  const { world, state } = story;
  must(
    "One cluster",
    !before.founded || deedsOf(story, "found").length === 0,
    "the stack founded a second one",
  );
  // Like a destroy, a founding cannot know of a host that seems off, or that the state has lost.
  if (story.struck.length === 0 && !story.mayHaveStrays) {
    const isBeside = ({ serving }) => serving.some((etcd) => before.withinReach.includes(etcd));
    must("One cluster", !deedsOf(story, "found").some(isBeside), "the stack founded one beside its first");
  }
  const clusterId = JSON.parse(state.commands["cluster-found"]?.stdout ?? "{}").authority;
  const serving = world.etcds.filter((etcd) => etcd.clusterId === clusterId && world.hasQuorum(etcd));
  must("One cluster", serving.length <= 1, "two copies of the cluster serve");
  for (const { kind, serving } of deedsOf(story, "reset", "restore")) {
    const others = serving.filter((etcd) => etcd.clusterId === clusterId);
    must("One cluster", others.length === 0, `a ${kind} went ahead beside the living cluster`);
  }
}

/**
 * docs/high-availability.md gives this limit: preview asks only the listed hosts whom they reach, and a run only the listed
 * servers. So nobody sees a partition between two members that are both to leave.
 */
function hasHiddenPartition({ world, config, struck }) {
  const isAsked = ({ name }) =>
    struck.length > 0 ? config.nodes[name]?.role === "server" : config.nodes[name];
  const wasMember = (host) =>
    host.data === "etcd" || world.deeds.some((deed) => deed.host === host && deed.data === "etcd");
  return world.partitions.some(
    ([a, b]) => a !== b && [a, b].every((host) => wasMember(host) && !isAsked(host)),
  );
}

function quorumKept(story) {
  // A check cannot see a fault that strikes after it. The node's own check and its stop are one step here, but a
  // reboot follows its check by a visit or two, and so does any stop the operator's look for a partition.
  const cameTooLate = ({ kind, began }) =>
    story.struck.some((fault) => fault.at >= began && (kind === "reboot" || fault.kind === "partition"));
  // What is erased is another cluster than the stack's. A halt for a reset is an outage that preview has told of.
  const isMeant = (kind) =>
    kind === "erase" || (kind === "halt" && /etcd will be reset/.test(story.run.output));
  for (const deed of story.world.deeds.filter(({ lostQuorum, kind }) => lostQuorum && !isMeant(kind))) {
    const isOutage =
      ["restart", "reboot"].includes(deed.kind) && (deed.size < 3 || hasHiddenPartition(story));
    must("Quorum is kept", isOutage || cameTooLate(deed), `the ${deed.kind} of ${deed.name} lost it`);
  }
}

function nothingErasedUnasked(story) {
  const { config, run } = story;
  for (const { name, host } of deedsOf(story, "uninstall")) {
    const isSuperseded = story.world.hosts.some(
      (other) => other !== host && other.mark?.name === name && other.address === config.nodes[name]?.host,
    );
    must(
      "No data is lost unasked",
      !config.nodes[name] || isSuperseded,
      `${name} is listed, and was uninstalled`,
    );
  }
  for (const { host } of deedsOf(story, "erase")) {
    const named = /missed a `pulumi destroy`|will be erased/.test(run.warnings.join());
    must("No data is lost unasked", named, `${host.name} was erased`);
  }
}

/** Unless the user has named a survivor, a reset is for a move, and loses nothing. */
function movesLoseNothing(story) {
  const promise = "No data is lost unasked";
  for (const { name, host, missed, beside } of deedsOf(story, "reset")) {
    if (story.config.restore?.survivor) continue;
    must(promise, missed === 0, `etcd was reset to ${name}, which lacks ${missed} writes`);
    must(promise, host.snapshots.includes("before-move") || !host.mark, `${name} kept no copy`);
    must("One cluster", beside.length === 0, `etcd was reset while ${beside[0]?.name} ran`);
  }
  if (story.struck.length > 0) return;
  for (const { name, serving } of deedsOf(story, "drop"))
    must(promise, serving.length > 0, `${name}'s data was set aside while no etcd had a quorum`);
}

/** Wherever a rotation breaks off, a power cut must lock no server out, and no Secret may be out of reach. */
function rotationIsSafe(story, { before }) {
  const { world, config, struck } = story;
  must(
    "No data is lost unasked",
    !world.deeds.some(({ hidSecrets }) => hidSecrets),
    "a server cannot read a Secret",
  );
  if (struck.some(({ kind }) => kind !== "kill")) return;
  const resealed = deedsOf(story, "reseal").map(({ host }) => host.etcd);
  for (const host of before.couldStart.filter(
    ({ etcd, member }) => etcd && resealed.includes(etcd) && etcd.members.includes(member),
  ))
    must(
      "Survives a power cut",
      config.nodes[host.name]?.role !== "server" || canStart(host),
      `${host.name} could not start`,
    );
}

/** For each kind of deed, the actions in a host's plan of which one must have announced it. */
const foretoldBy = {
  found: ["found"],
  reset: ["reset"],
  erase: ["erase"],
  drain: ["drain"],
  patch: ["patch"],
  reboot: ["reboot", "patch"],
  restart: ["restart", "may-restart", "start"],
  drop: ["demote", "forget"],
};

function previewWasTrue(story) {
  const said = story.run.warnings.join("\n");
  const foretold = (pattern, { kind, name }) =>
    must("Preview tells the truth", pattern.test(said), `it did not foretell the ${kind} of ${name}`);
  for (const deed of deedsOf(story, "reset")) foretold(/etcd will be reset/, deed);
  for (const deed of deedsOf(story, "restore")) foretold(/will be restored/, deed);
  if (story.struck.length > 0) return;
  // A restore or a reset ends with a restart if its data has an earlier token. The cluster was down anyway.
  const [restore] = deedsOf(story, "restore", "reset");
  const endsRestore = story.world.deeds.find(
    ({ kind, host }, index, deeds) =>
      kind === "restart" && host === restore?.host && deeds[index - 1].kind === "reseal",
  );
  for (const deed of deedsOf(story, ...Object.keys(foretoldBy)).filter(
    (deed) => story.config.nodes[deed.name] && deed !== endsRestore,
  )) {
    const { actions } = story.run.plan.hosts.find(({ name }) => name === deed.name);
    const isPlanned = actions.some(({ kind }) => foretoldBy[deed.kind].includes(kind));
    must(
      "Preview tells the truth",
      isPlanned,
      `the plan lacks the ${deed.kind} of ${deed.name}: ${JSON.stringify(actions)}`,
    );
  }
  for (const deed of deedsOf(story, "restart", "reboot"))
    if (deed.lostQuorum && deed !== endsRestore && !hasHiddenPartition(story))
      foretold(/The API is down while/, deed);
  for (const deed of deedsOf(story, "evict"))
    if (deed.wasServing) foretold(new RegExp(`(${deed.name}|no longer listed).* will leave etcd`), deed);
}

function hasOnlyTodaysSecrets({ etcd, accepts, active: { tokens }, loadedKeys }, { rotate }) {
  const isRotated = rotate?.secretsKey === undefined || `${loadedKeys}` === etcd.secretsKey;
  return (
    isRotated &&
    etcd.sealedWith === tokens.server &&
    accepts.server === tokens.server &&
    accepts.agent === tokens.agent
  );
}

/** The nodes that the run could visit, and that are not as the config has them. */
function notAsDeclared({ world, config }) {
  const maxPods = config.serverConfig?.["kubelet-arg"]?.[0];
  return Object.entries(config.nodes).flatMap(([name, { host: address, role }]) => {
    const host = world.hostAt(address);
    if (!host?.on || !["working", "slow"].includes(host.ssh)) return [];
    const { settings, config: text = "", fingerprint } = host.active ?? {};
    const isRight =
      host.running &&
      host.startedWith === fingerprint &&
      host.data === (role === "server" ? "etcd" : "agent") &&
      settings.VERSION === config.version &&
      (role !== "server" || hasOnlyTodaysSecrets(host, config)) &&
      /max-pods=\d+/.exec(text)?.[0] === maxPods;
    return isRight ? [] : name;
  });
}

/** docs/day-two.md gives this limit: a destroy cannot tell a host that is off from one that a firewall hides. */
export const seemsOff = (host) => !host?.on || host.ssh === "filtered";

function destroyWasWhole(story, { before, giveUp }) {
  const { run, world } = story;
  if (story.struck.length > 0) return;
  if (!run.succeeded) return must("Destroy", world.deeds.length === 0, "it refused, but had changed a host");
  for (const host of before.owned.filter(({ mark }) => mark && story.config.nodes[mark.name])) {
    const mayBeLeft =
      giveUp.includes(host.mark.name) || seemsOff(world.hostAt(story.config.nodes[host.mark.name].host));
    must("Destroy", mayBeLeft || story.mayHaveStrays, `it left ${host.mark.name}, which is not off`);
  }
  for (const { host } of deedsOf(story, "uninstall").filter(({ host }) => before.serving.includes(host))) {
    const isSaved = host.snapshots.includes("before-destroy") || story.config.uninstall?.deleteSnapshots;
    must("No data is lost unasked", isSaved, `destroy left no snapshot on ${host.name}`);
  }
}

export function checkRun(story, command) {
  const { run, product } = story;
  for (const error of run.errors) if (!(error instanceof product.Failure)) throw error;
  if (command.verb === "destroy") return destroyWasWhole(story, command);
  oneCluster(story, command);
  nothingErasedUnasked(story);
  movesLoseNothing(story);
  quorumKept(story);
  rotationIsSafe(story, command);
  previewWasTrue(story);
  checkPatches(story, must);
  if (story.struck.length > 0) return;
  // With no API to ask, preview can only guess who etcd's members are.
  const { serving } = command.before;
  const hasApi = serving.some((host) => host.ssh === "working" && story.config.nodes[host.name]);
  // Nor does anything show a partition to a server that this run has yet to start, or to add.
  const isHidden = story.world.partitions
    .flat()
    .some((host) => host.running && host.data === "etcd" && !serving.includes(host));
  // Preview expects every unlisted member to leave, but a state that has lost one does not remove it.
  const isStray = story.mayHaveStrays && /the stack has no record of that server/.test(run.output);
  const foreseeable = hasApi && !isHidden && !isStray;
  must(
    "Refuse early",
    !foreseeable || !/would cost etcd its quorum/.test(run.output),
    "a node had to refuse",
  );
  if (!run.succeeded) return;
  const wrong = notAsDeclared(story);
  must("As declared", wrong.length === 0, `the run succeeded, and ${wrong} is not`);
}

/** Every listed node is Ready in one cluster, whose members are the listed servers, and a further run does nothing. */
export async function checkHealthy(story) {
  const { world, config } = story;
  const listed = Object.keys(config.nodes).sort();
  const servers = listed.filter((name) => config.nodes[name].role === "server");
  const { etcd } = world.hostAt(config.nodes[servers[0]].host);
  for (const name of listed) {
    must("Converges", etcd && world.isReady(etcd, name), `${name} is not Ready`);
    must("Converges", !etcd.nodes.get(name).unschedulable, `${name} is cordoned`);
  }
  // Bramble removes only the nodes that its state knows. Of those, it finds each that has come back on.
  const { mayHaveStrays } = story;
  const members = etcd.members.map(({ name }) => name).filter((name) => config.nodes[name] || !mayHaveStrays);
  for (const { name, mark, address, ssh, on } of mayHaveStrays ? [] : world.hosts) {
    const isLeft =
      mark && on && ssh === "working" && address === homeAddress(name) && !config.nodes[mark.name];
    must("Converges", !isLeft, `${name} was removed, and still has its node`);
  }
  must("Converges", `${members.sort()}` === `${servers}`, `etcd's members are ${members}`);

  const { ran, succeeded, output } = await story.up();
  must(
    "Nothing changed, nothing touched",
    succeeded && ran.length === 0,
    `a second run did ${ran}\n${output}`,
  );
  assert.deepEqual(world.deeds, []);
}
