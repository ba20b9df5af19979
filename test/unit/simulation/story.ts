// One stack on the simulated hosts, and what its owner and the world can do to it.
import { Clock } from "./clock";
import { copyOf, emptyState, Run } from "./engine";
import { checkRun, seemsOff } from "./promises";
import { canStart } from "./rotation";
import { World } from "./world";

const sshFault = (condition) => (story, name) => (story.world.host(name).ssh = condition);

/** What can befall the hosts, between runs or at a visit. Each takes the names of one host or two. */
export const faults = {
  off: ({ world }, name) => world.powerOff(world.host(name)),
  on: ({ world }, name) => world.powerOn(world.host(name)),
  /** The whole rack is shut down. */
  shutdown: ({ world }) => world.hosts.forEach((host) => world.powerOff(host)),
  stop: ({ world }, name) => (world.host(name).running = false),
  reimage({ world }, name) {
    world.reimage(world.host(name));
  },
  refuse: sshFault("refusing"),
  /** A firewall drops this machine's packets, and lets the other hosts' through. */
  filter: sshFault("filtered"),
  unresolve: sshFault("unresolved"),
  hang: sshFault("hanging"),
  slow: sshFault("slow"),
  rekey: sshFault("rekeyed"),
  partition: ({ world }, ...pair) => world.partitions.push(pair.map(world.host)),
  swap({ world }, ...pair) {
    const [a, b] = pair.map(world.host);
    [a.address, b.address] = [b.address, a.address];
  },
  /** Every fault ends. What a re-image erased stays erased. */
  mend({ world }) {
    world.partitions = [];
    for (const host of world.hosts) Object.assign(host, { ssh: "working", address: host.lease });
    for (const host of world.hosts) world.powerOn(host);
  },
  kill({ run }) {
    run.killed = true;
  },
};

export const snapshotFile = __filename;

export class Story {
  clock = new Clock();
  world = new World(this.clock);
  state = emptyState();
  /** The faults that have struck during the latest run, and those that still wait for their visit. */
  struck = [];
  #waiting = [];
  #passwords = 0;

  /** `roles` has a role for each node's name. */
  constructor(product, roles) {
    this.product = product;
    this.config = { version: "v1.34.3+k3s1", nodes: {}, timeouts: { readySeconds: 30, stepSeconds: 60 } };
    for (const [name, role] of Object.entries(roles)) this.list(name, role);
  }

  /** Another story, which goes on from where this one stands between two runs. */
  fork() {
    const story = new Story(this.product, {});
    story.clock.now = this.clock.now;
    story.world.copyFrom(this.world);
    story.#passwords = this.#passwords;
    const { run, backup, state, config } = this;
    return Object.assign(story, { run, backup, state: copyOf(state), config: structuredClone(config) });
  }

  list(name, role) {
    this.config.nodes[name] = { host: this.world.host(name).lease, role };
  }

  unlist(...names) {
    for (const name of names) delete this.config.nodes[name];
  }

  /** DHCP gives each of these hosts the address beside its name, for good, and the entries follow. */
  move(addresses) {
    for (const [name, address] of Object.entries(addresses))
      Object.assign(this.world.host(name), { address, lease: address });
    this.#followLeases();
    this.#settle();
  }

  #followLeases() {
    for (const host of this.world.hosts.filter(({ name }) => this.config.nodes[name]))
      this.config.nodes[host.name].host = host.lease;
  }

  /** A change that restarts every node. */
  configure(maxPods) {
    this.config.agentConfig = { "kubelet-arg": [`max-pods=${maxPods}`] };
    this.config.serverConfig = { ...this.config.serverConfig, ...this.config.agentConfig };
  }

  /** Gives `rotate.KEY` a value that it has never had. */
  rotate(key) {
    this.config.rotate = { ...this.config.rotate, [key]: this.world.newId() };
  }

  befall(kind, ...names) {
    faults[kind](this, ...names);
    this.#settle();
  }

  /** Only nodes stay at swapped addresses: nothing could tell a blank host there from the node, re-imaged. */
  #settle() {
    const { hosts } = this.world;
    if (hosts.some(({ active, address, lease }) => !active && address !== lease))
      for (const host of hosts) host.address = host.lease;
    this.world.settle();
    this.world.write();
  }

  /**
   * Strikes with each fault whose turn has come: `{ before, skip, fault }` waits for a visit of the name `before`
   * ("any" for all), and lets `skip` of them pass. For "crash", returns what cuts the power of the visited host.
   */
  beforeVisit(name) {
    const due = this.#waiting.filter((each) => [name, "any"].includes(each.before) && each.skip-- === 0);
    for (const { fault } of due) {
      this.struck.push({ kind: fault[0], at: this.clock.now });
      if (fault[0] !== "crash") this.befall(...fault);
    }
    return due.some(({ fault }) => fault[0] === "crash") ? (host) => this.world.powerOff(host) : undefined;
  }

  async #command(verb, { during = [], replace, giveUp = [] } = {}) {
    const { product, clock, state, world } = this;
    const newPassword = () => `Password${++this.#passwords}`;
    const env = { BRAMBLE_GIVE_UP: giveUp.join(",") };
    const founded = state.commands["cluster-found"] !== undefined;
    const owned = world.hosts.filter((host) => host.mark && state.commands["cluster-enrol"]);
    const serving = world.hosts.filter(world.serves);
    const withinReach = serving.filter((host) => !seemsOff(host)).map(({ etcd }) => etcd);
    const couldStart = world.hosts.filter((host) => host.etcd && canStart(host));
    const before = { founded, owned, serving, withinReach, couldStart };
    product.story = this;
    this.run = new Run({ product, clock, state, env, replace, newPassword });
    this.#waiting = during.map((each) => ({ skip: 0, ...each }));
    this.struck = [];
    world.deeds = [];
    await this.run[verb](structuredClone(this.config));
    this.#reimageLostServers(giveUp);
    this.#settle();
    checkRun(this, { verb, before, giveUp });
    return this.run;
  }

  /** docs/recovery.md says to re-image a server that a restore or a reset went on without, before it is on again. */
  #reimageLostServers(giveUp) {
    const { world, config } = this;
    const renewal = world.deeds.findLast(({ kind }) => kind === "reset" || kind === "restore");
    const isLost = (host) =>
      !config.nodes[host.name] && (renewal.off.includes(host) || giveUp.includes(host.name));
    if (renewal) for (const host of world.hosts.filter(isLost)) world.reimage(host);
  }

  /** Options: `during`, the faults for beforeVisit; `replace`, a resource's name; `giveUp`, nodes' names. */
  up = (options) => this.#command("up", options);
  destroy = (options) => this.#command("destroy", options);

  exportState() {
    this.backup = { state: copyOf(this.state), config: structuredClone(this.config) };
  }

  /** Puts back the state and the stack file of the last export. */
  importState() {
    this.state = copyOf(this.backup.state);
    this.config = structuredClone(this.backup.config);
    this.#followLeases();
    this.mayHaveStrays = true;
  }
}
