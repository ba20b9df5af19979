// Tokens and the key for Secrets, on a simulated server: scripts/lib/rotation.sh, and k3s's tokens.sh and secrets-key.sh.
import { createHash } from "node:crypto";

const firstKeys = { stage: "start", keys: ["first"] };
/** What a server that is told to encrypt starts with, while etcd has no keys. */
const placeholder = { stage: "start", keys: ["placeholder"], isPlain: true };

export const encrypts = (host) => host.active.settings.SECRETS_ENCRYPTED === "true";

/** What a new etcd has of these. A snapshot is the oldest that the cluster has, and a reset keeps what there is. */
export function sealOf(host, earlier, isRestore) {
  const firstToken = earlier?.firstToken ?? host.active.tokens.server;
  const beganEncrypted = earlier?.beganEncrypted ?? encrypts(host);
  const first = beganEncrypted ? { keyState: firstKeys, secretsKey: "first" } : { secretsKey: "plain" };
  const { sealedWith = firstToken, keyState, secretsKey } = (!isRestore && earlier) || first;
  return { firstToken, beganEncrypted, sealedWith, keyState, secretsKey };
}

/** Step 28. */
export function expectNewTokens(host, { settings, tokens }) {
  const held = host.active?.tokens;
  if (settings.ROLE !== "server" || host.data !== "etcd" || !held) return;
  for (const kind of ["server", "agent"].filter((each) => held[each] && held[each] !== tokens[each])) {
    const changing = (host.changing ??= { candidates: [], held: [] });
    changing.held.push(held[kind]);
    if (kind === "server") changing.candidates.push(held.server, tokens.server);
  }
}

/** Whether one of the tokens that the launcher tries opens the server's etcd. */
export const canStart = ({ etcd, active, changing }) =>
  [active.tokens.server, ...(changing?.candidates ?? [])].includes(etcd.sealedWith);

/** What a server takes from its config and from etcd when it starts. One that is locked out keeps trying. */
export function loadSecrets(host) {
  const { etcd } = host;
  host.lockedOut = etcd !== undefined && !canStart(host);
  if (!etcd || host.lockedOut) return;
  const accepts = { server: etcd.sealedWith, agent: host.active.tokens.agent };
  const keyState = encrypts(host) ? (etcd.keyState ?? placeholder) : undefined;
  const loadedKeys = keyState && !keyState.isPlain ? keyState.keys : ["plain", ...(keyState?.keys ?? [])];
  Object.assign(host, { accepts, keyState, loadedKeys, keysChanged: false });
}

export const runsWithOtherToken = (host) =>
  host.data === "etcd" && host.accepts?.server !== host.active.tokens.server;

export function retireTokens(host) {
  const replaced = host.changing.held.filter((token) => !Object.values(host.active.tokens).includes(token));
  Object.assign(host, { retired: [...(host.retired ?? []), ...replaced], changing: undefined });
}

export const rotationFacts = ({ retired = [], active, keyRecord, keyState }) => ({
  retiredTokens: [...retired, ...(active?.earlierTokens ?? [])].map((token) =>
    createHash("sha256").update(token).digest("hex"),
  ),
  keyRotatedFor: keyRecord?.done,
  keyRotatingFor: keyRecord?.asked,
  secretsArePlain: Boolean(keyState?.isPlain),
});

const stampOf = ({ keyState }) => keyState && `${keyState.stage}-${keyState.keys}`;

export const keyFacts = (host, asked) => ({
  changed: host.keysChanged,
  oldKeys: host.keyRecord?.asked === asked ? host.keyRecord.oldKeys : "",
  stamp: stampOf(host),
  keys: host.keyState.keys,
});

/** Runs a stage, and gives k3s's complaint if it refuses. */
export function runStage({ world, host }, stage) {
  const { etcd, keyState } = host;
  const { keys } = keyState;
  // k3s compares only the servers that have the flag.
  const compared = world.hosts.filter((other) => etcd.members.includes(other.member) && other.keyState);
  if (compared.some((other) => stampOf(other) !== stampOf(host))) return "hash does not match";
  if (stage === "reencrypt") etcd.secretsKey = host.loadedKeys[0];
  host.keysChanged = true;
  etcd.keyState = host.keyState = {
    prepare: { stage, keys: [...keys, `key${world.newId()}`] },
    rotate: { stage, keys: [keys.at(-1), ...keys.slice(0, -1)] },
    reencrypt: { stage: "reencrypt_finished", keys: keys.slice(0, -1) },
  }[stage];
  return undefined;
}

/** Whether every server that works, and any that starts now, can read what any of them has written. */
export function secretsAreReadable(world, etcd) {
  const loaded = world.livingMembers(etcd).map(({ loadedKeys }) => loadedKeys);
  const inUse = [etcd.secretsKey, ...loaded.map(([first]) => first)].filter((key) => key !== "plain");
  return [etcd.keyState.keys, ...loaded].every((keys) => inUse.every((key) => keys.includes(key)));
}
