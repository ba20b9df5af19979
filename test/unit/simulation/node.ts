// What the library and the steps do on a simulated k3s node. Each function takes a visit: { world, host, began }.
import { splitSetting } from "../../../components/model/settings";
import { restoreVolumes } from "./backups";
import { memoised } from "./memo";
import { retireTokens, runsWithOtherToken } from "./rotation";
import { sha256 } from "./shortcuts";
import { noNode } from "./world";

export class ScriptFailed extends Error {}

export function fail(...lines) {
  throw new ScriptFailed(lines.join("\n"));
}

export const again = "Run `pulumi up` again.";

const linesOf = (text = "") => text.split("\n").filter(Boolean);
const unescaped = (text) => text.replace(/\\[\\n]/g, (escape) => (escape === "\\n" ? "\n" : "\\"));

const filesIn = (input) => {
  const lines = input.split("\n");
  return (name) => {
    const at = lines.findIndex((line, index) => index % 2 === 0 && line === name);
    return at < 0 ? "" : unescaped(lines[at + 1]);
  };
};

/** What a host reports once its data is on the disk that these settings declare. */
const pinnedDisk = (settings) => ({
  diskPinned: true,
  diskPinAttached: true,
  diskPin: [
    `NAME=${settings.DATA_DISK}`,
    "UUID=the-uuid",
    ...["SUBVOLUME", "FOLDER", "KUBELET"].map((key) => `${key}=${settings[`DATA_DISK_${key}`]}`),
  ],
});

/** All of a bundle but its runtime settings, which differ from run to run. */
const lastingPart = memoised((input) => {
  const textOf = filesIn(input);
  const settings = linesOf(textOf("settings"));
  const files = linesOf(textOf("files")).map((line) => line.split(" "));
  const digestOf = (path) => `${path}=${sha256(textOf(`root${path}`))}`;
  const tokenOf = (role) => textOf(`root/etc/rancher/k3s/${role}-token`).trim();
  const restartFiles = files.filter(([, effect]) => effect === "restart").map(([, , path]) => path);
  const steps = [...input.matchAll(/^user-steps\/(.*)$/gm)];
  const values = Object.fromEntries(settings.map(splitSetting));
  return {
    digest: textOf("digest"),
    settings: values,
    config: textOf("root/etc/rancher/k3s/config.yaml"),
    tokens: { server: tokenOf("server"), agent: tokenOf("agent") },
    earlierTokens: linesOf(textOf("earlier-tokens")),
    fingerprint: [values.VERSION, ...restartFiles.map(digestOf)].join(),
    facts: {
      settings,
      restartFiles,
      digests: files.map(([, , path]) => digestOf(path)),
      stepDigests: steps.map(([path, name]) => `${name}=${sha256(textOf(path))}`),
      disk: values.DATA_DISK ? pinnedDisk(values) : undefined,
    },
  };
});

/** A bundle, from what `receive` is sent. */
export function unpack(input) {
  const [entry, text] = /^orders\n(.*)\n/m.exec(input);
  const lasting = lastingPart(input.replace(entry, ""));
  const lines = linesOf(unescaped(text));
  return {
    ...lasting,
    runtimeSettings: Object.fromEntries(lines.map(splitSetting)),
    facts: { ...lasting.facts, runtimeSettings: lines },
  };
}

export const isOurs = ({ mark }, { OWNER, NODE_NAME }) => mark?.owner === OWNER && mark.name === NODE_NAME;
export const isInUse = (host) => host.active !== undefined || host.data !== "none";

const requests = { reboot: ["REBOOT", "NODE_REBOOT"], patch: ["PATCH", "NODE_PATCH"] };

/** `request` is reboot or patch. */
export const isDue = (request, host, settings) =>
  Boolean(host.active) &&
  requests[request].some((key) => settings[key] && settings[key] !== host.answered[key]);

export function recordAnswer(request, host, settings) {
  for (const key of requests[request]) if (settings[key]) host.answered[key] = settings[key];
}

export const driftOf = ({ active, running, enabled, changing, keyRecord }) =>
  active
    ? [
        !running && "k3s is not running",
        !enabled && "k3s is not enabled",
        changing && "a change of its tokens has not finished",
        active.settings.SECRETS_KEY &&
          keyRecord?.asked &&
          "the change of the key for Secrets has not finished",
      ].filter(Boolean)
    : [];

/** False if the condition has not come to hold in that time. */
export async function waitFor({ world, host }, seconds, condition) {
  const { bootId } = host;
  for (let waited = 0; !condition(); waited += 10) {
    if (waited >= seconds) return false;
    await world.pass(10);
    if (!host.on || host.bootId !== bootId) fail("The host went down.");
    world.settle();
  }
  return true;
}

/** How many members there are beside the one at `address`, and how many of those this host finds working. */
export function countOthers({ world, host }, address) {
  const others = host.etcd.members.filter((member) => member.address !== address);
  const works = (other) => other && world.linked(host, other) && world.serves(other);
  return [others.length, others.filter((member) => works(world.hostAt(member.address))).length];
}

export function requireSpare(visit, { PARTITION }) {
  const { world, host } = visit;
  if (!world.serves(host) || world.unguarded.includes("require_spare")) return;
  if (PARTITION) fail(`Stopping this server would cost etcd its quorum: ${PARTITION}.`);
  const [others, healthy] = countOthers(visit, host.pinnedAddress);
  if (others < 2 || healthy > Math.floor((others + 1) / 2)) return;
  fail("Stopping this server would cost etcd its quorum: another server is down.");
}

export function recordMembership(host) {
  host.joined = { address: host.pinnedAddress, members: host.data === "etcd" ? host.etcd.members.length : 0 };
}

export const disable = (visit, kind) =>
  visit.world.commit(kind, visit, () => Object.assign(visit.host, { running: false, enabled: false }));

export const removeNode = (visit, kind) =>
  visit.world.commit(kind, visit, () => Object.assign(visit.host, noNode()));

function pinAddress({ host }) {
  const ordered = host.active.runtimeSettings.ORDERED_ADDRESS;
  if (host.data === "etcd" && ordered === host.pinnedAddress && host.address !== ordered)
    fail(`No interface has ${ordered}, by which etcd knows this server.`);
  host.pinnedAddress = host.address;
}

function usePermit(visit) {
  const { world, host } = visit;
  const { permit } = host;
  if (!permit) return;
  Object.assign(host, { permit: undefined, running: false });
  const snapshot =
    world.storage.cluster ?? world.etcds.findLast(({ clusterId }) => clusterId === host.expectedClusterId);
  const { tokens, earlierTokens, settings } = host.active;
  if (permit === "restore" && snapshot) {
    if (![tokens.server, ...earlierTokens].includes(snapshot.firstToken))
      fail("A snapshot opens only with its own cluster's token.");
    host.changing = { candidates: [snapshot.firstToken], held: [snapshot.firstToken] };
  }
  if (permit !== "reset") host.keyRecord = { done: permit === "found" ? settings.SECRETS_KEY : undefined };
  const earlier = { restore: snapshot, reset: host.etcd }[permit];
  world.commit(permit, visit, () => world.startEtcd(host, earlier, permit === "restore"));
  if (permit === "reset")
    Object.assign(host, { joined: { address: host.address, members: 1 }, superseded: false });
  if (permit === "restore") delete host.etcd.nodes.get(host.mark.name)?.password;
}

async function restartIfNeeded(visit, settings) {
  const { world, host } = visit;
  const isAdrift = host.data === "agent" && !world.registryOf(host)?.nodes.has(host.mark.name);
  host.enabled = true;
  const changesTokens =
    settings.DIGEST === host.active.digest && host.changing && host.active.settings.ROLE === "server";
  const isCurrent =
    host.startedWith === host.active.fingerprint && !(changesTokens && runsWithOtherToken(host));
  if (!host.running || !isCurrent || isAdrift) await restart(visit, settings);
  if (changesTokens) await finishTokenChange(visit, settings);
}

async function finishTokenChange(visit, settings) {
  const { world, host } = visit;
  const awaitApi = async () =>
    (await waitFor(visit, 30, () => world.serves(host))) ||
    fail("After timeouts.readySeconds, its API does not work.", again);
  await awaitApi();
  if (runsWithOtherToken(host)) {
    world.commit("reseal", visit, () => (host.etcd.sealedWith = host.active.tokens.server));
    await restart(visit, settings);
    await awaitApi();
  }
  if (host.changing) retireTokens(host);
}

export async function restart(visit, settings) {
  const { world, host } = visit;
  requireSpare(visit, settings);
  if (host.running) world.commit("restart", visit, () => (host.running = false));
  await waitFor(visit, 20, () => false);
  if (host.enabled) world.start(host);
}

export async function awaitReady(visit) {
  const { world, host } = visit;
  const isDone = () => {
    const etcd = world.registryOf(host);
    const inRole = (host.data === "etcd") === (host.active?.settings.ROLE === "server");
    return etcd !== undefined && inRole && world.isReady(etcd, host.mark.name);
  };
  if (!(await waitFor(visit, 30, isDone))) fail("After timeouts.readySeconds, it is not Ready.", again);
  recordMembership(host);
}

/** The steps of the active bundle: 10, 30, 48, 49, 55, 60 and 70. */
export async function runSteps(visit, settings = {}) {
  const { world, host } = visit;
  pinAddress(visit);
  const hasJoined = host.data === "etcd" || host.data === host.active.settings.ROLE;
  if (!host.permit && !hasJoined && !(await waitFor(visit, 30, () => world.serverFor(host))))
    fail("There is no server to join.", again);
  if (host.active.settings.BACKUP_CALENDAR) await restoreVolumes(visit);
  usePermit(visit);
  await restartIfNeeded(visit, settings);
  await awaitReady(visit);
}
