// Five hosts, the network between them, and what k3s and etcd do on them by themselves.
import { encrypts, loadSecrets, sealOf, secretsAreReadable } from "./rotation";

export const names = ["n1", "n2", "n3", "n4", "n5"];

export const homeAddress = (name) => `192.0.2.1${name.slice(1)}`;

/** What an uninstall leaves of a node. */
export const noNode = () => ({
  mark: undefined,
  staged: undefined,
  active: undefined,
  previous: undefined,
  applied: false,
  decommissioned: false,
  permit: undefined,
  data: "none",
  /** The etcd whose data the host holds, and the host's member in it. */
  etcd: undefined,
  member: undefined,
  clusterId: undefined,
  expectedClusterId: undefined,
  password: undefined,
  pinnedAddress: undefined,
  joined: undefined,
  /** How many of its etcd's writes the host's data has. */
  revision: undefined,
  superseded: false,
  /** By setting, the last value of `reboot` or `patch` that the node has answered. */
  answered: {},
  /** A server's lines on how the removals of other nodes ended. */
  removals: [],
  enabled: false,
  running: false,
  startedWith: undefined,
  startedAs: undefined,
  /** These are rotation.ts's. */
  changing: undefined,
  retired: undefined,
  lockedOut: false,
  accepts: undefined,
  keyRecord: undefined,
  keyState: undefined,
});

export class World {
  /** Every etcd that was founded, restored or reset. */
  etcds = [];
  /** Pairs of hosts that cannot reach each other. */
  partitions = [];
  /** What the product has done to the hosts. promises.ts judges these. */
  deeds = [];
  /** The node's own checks that a test has turned off. */
  unguarded = [];
  /** The repository of `backup`. backups.ts fills it. */
  storage = { volumes: {} };
  #lastId = 0;

  constructor(clock) {
    this.clock = clock;
    this.hosts = names.map((name) => ({ name, address: homeAddress(name), lease: homeAddress(name) }));
    for (const host of this.hosts) this.reimage(host);
  }

  copyFrom(other) {
    const { hosts, etcds, partitions, unguarded, storage } = other;
    Object.assign(this, structuredClone({ hosts, etcds, partitions, unguarded, storage }));
    this.#lastId = other.#lastId;
  }

  newId = () => `${++this.#lastId}`.padStart(8, "0");
  host = (name) => this.hosts.find((host) => host.name === name);
  hostAt = (address) => this.hosts.find((host) => host.address === address);
  /** Time passes on a host, whatever becomes of the operator's processes. */
  pass = (seconds) => this.clock.sleep(seconds, null);

  linked = (a, b) =>
    a.on && b.on && (a === b || !this.partitions.some((pair) => pair.includes(a) && pair.includes(b)));

  /** The hosts on which a member of this etcd runs, at the address that the others know. */
  livingMembers = (etcd) =>
    this.hosts.filter(
      ({ running, lockedOut, member, address, etcd: held }) =>
        running && !lockedOut && held === etcd && etcd.members.includes(member) && member.address === address,
    );

  /** The members that reach a majority, any of which could lead. */
  leaders(etcd) {
    const living = this.livingMembers(etcd);
    return living.filter((a) => living.filter((b) => this.linked(a, b)).length > etcd.members.length / 2);
  }

  hasQuorum = (etcd) => this.leaders(etcd).length > 0;

  serves = (host) =>
    host.etcd !== undefined &&
    this.livingMembers(host.etcd).includes(host) &&
    this.leaders(host.etcd).some((leader) => this.linked(host, leader));

  /** A working server of the node's cluster that the node reaches. */
  serverFor(host) {
    const clusterId = host.clusterId ?? host.expectedClusterId;
    const told = host.active.runtimeSettings.SERVERS.split(" ");
    const { ROLE } = host.active.settings;
    const wanted = host.data === "etcd" || ROLE === "server" ? "etcd" : "agent";
    return this.hosts.find(
      (other) =>
        (told.includes(other.address) || host.data !== "none") &&
        other.clusterId === clusterId &&
        (host.data === wanted || other.accepts?.[ROLE] === host.active.tokens[ROLE]) &&
        this.linked(host, other) &&
        this.serves(other),
    );
  }

  /** The etcd in which the host's kubelet can keep a Node. */
  registryOf(host) {
    if (!host.running || host.data === "none") return undefined;
    if (host.data === "agent") return this.serverFor(host)?.etcd;
    return this.serves(host) ? host.etcd : undefined;
  }

  isReady = (etcd, name) =>
    this.hosts.some(
      (host) =>
        host.mark?.name === name &&
        etcd.nodes.get(name)?.password === host.password &&
        this.registryOf(host) === etcd,
    );

  /** Makes the host the only member of a new etcd, which has the Nodes of `earlier`. */
  startEtcd(host, earlier, isRestore = false) {
    const clusterId = earlier?.clusterId ?? `authority-${this.newId()}`;
    const etcd = { owner: host.mark.owner, clusterId, members: [], nodes: structuredClone(earlier?.nodes) };
    Object.assign(etcd, { nodes: etcd.nodes ?? new Map() }, sealOf(host, earlier, isRestore));
    etcd.revision = host.revision ?? 0;
    this.etcds.push(etcd);
    this.#addMember(host, etcd);
  }

  #addMember(host, etcd) {
    const member = { name: host.mark.name, id: `${host.mark.name}-${this.newId()}`, address: host.address };
    etcd.members.push(member);
    Object.assign(host, { data: "etcd", etcd, member, clusterId: etcd.clusterId, revision: etcd.revision });
    loadSecrets(host);
  }

  /** A client writes to each etcd that serves. A member that does not serve misses the write. */
  write() {
    const serving = this.hosts.filter(this.serves);
    for (const etcd of new Set(serving.map((host) => host.etcd))) etcd.revision++;
    for (const host of serving) host.revision = host.etcd.revision;
  }

  /** Lets every k3s that runs join and register, as far as it can. */
  settle() {
    for (const host of this.hosts.filter(({ running }) => running)) {
      if (host.lockedOut) loadSecrets(host);
      const wanted = host.startedAs === "server" ? "etcd" : "agent";
      if (host.data !== wanted && host.data !== "etcd") this.#join(host, wanted);
      if (!host.registered) this.#register(host);
    }
  }

  #join(host, data) {
    const server = this.serverFor(host);
    if (!server || this.#turnsAway(server.etcd, host)) return;
    const { etcd } = server;
    if (data === "agent") return void Object.assign(host, { data, clusterId: etcd.clusterId });
    // Servers must agree on this flag.
    if (encrypts(host) !== Boolean(server.keyState)) return;
    // k3s refuses a second member of one name, and etcd takes no new member while it misses one.
    const whole = this.livingMembers(etcd).length === etcd.members.length;
    if (whole && !etcd.members.some(({ name }) => name === host.mark.name)) this.#addMember(host, etcd);
  }

  #turnsAway = (etcd, host) => (etcd.nodes.get(host.mark.name)?.password ?? host.password) !== host.password;

  /** A kubelet registers once for each start. */
  #register(host) {
    const etcd = this.registryOf(host);
    if (!etcd || this.#turnsAway(etcd, host)) return;
    const { password, bootId, address, mark } = host;
    etcd.nodes.set(mark.name, { ...etcd.nodes.get(mark.name), password, bootId, address });
    host.registered = true;
  }

  start(host) {
    host.password ??= this.newId();
    // What its pods first found in the volume.
    if (this.storage.cluster) host.startedOn ??= host.volume ?? "nothing";
    const { fingerprint, settings } = host.active;
    Object.assign(host, {
      running: true,
      registered: false,
      startedWith: fingerprint,
      startedAs: settings.ROLE,
    });
    loadSecrets(host);
    this.settle();
  }

  powerOff(host) {
    Object.assign(host, { on: false, running: false, permit: undefined, leftRunning: false });
  }

  powerOn(host) {
    if (host.on) return;
    if (host.hasNewKernel && host.kernelIsBad) return;
    Object.assign(host, { on: true, bootId: this.newId(), hasNewKernel: false });
    if (host.enabled) this.start(host);
  }

  reimage(host) {
    Object.assign(host, noNode(), { on: false, ssh: "working", snapshots: [], destroyed: [] });
    Object.assign(host, { volume: undefined, startedOn: undefined, hasRestic: false });
    Object.assign(host, { packagesOf: undefined, hasNewKernel: false });
    this.powerOn(host);
  }

  /** Makes a change on the product's behalf, and records what it did to the quorum of `etcd`. */
  commit(kind, { host, began, etcd = host.etcd }, change = () => {}) {
    const hadQuorum = etcd !== undefined && this.hasQuorum(etcd);
    const before = { wasServing: this.serves(host), size: etcd?.members.length, data: host.data };
    const name = host.mark?.name;
    // For a reset: the writes that the host's data lacks, and the other members that still run.
    const missed = etcd?.revision - host.revision;
    const beside =
      kind === "reset"
        ? this.hosts.filter((other) => other.running && etcd.members.includes(other.member))
        : [];
    change();
    const lostQuorum = hadQuorum && !this.hasQuorum(etcd);
    const serving = this.etcds.filter(this.hasQuorum);
    const off = this.hosts.filter(({ on }) => !on);
    const hidSecrets = kind === "key-stage" && !secretsAreReadable(this, etcd);
    this.deeds.push({
      kind,
      host,
      name,
      began,
      ...before,
      lostQuorum,
      hidSecrets,
      serving,
      off,
      missed,
      beside,
    });
  }
}
