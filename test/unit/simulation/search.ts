// Random stories, and the search for one that breaks a promise. A story is plain data, so it can be pasted into a test.
import fc from "fast-check";
import { memoised, perObject } from "./memo";
import { converge } from "./remedies";
import { faults, snapshotFile, Story } from "./story";
import { names } from "./world";

const layouts = {
  one: { n1: "server", n4: "agent" },
  two: { n1: "server", n2: "server" },
  three: { n1: "server", n2: "server", n3: "server" },
  mixed: { n1: "server", n2: "server", n3: "server", n4: "agent" },
  five: Object.fromEntries(names.map((name) => [name, "server"])),
};

/** An edit that would leave no server is not made: the config's own check refuses it. */
const unlessLastServer = (edit) => (story, name) => {
  const isOther = ([other, { role }]) => other !== name && role === "server";
  if (Object.entries(story.config.nodes).some(isOther)) edit(story, name);
};

function requestOf({ config }, name, key) {
  const entry = config.nodes[name] ?? {};
  return (entry[key] = `${entry[key] ?? ""}x`);
}

/** What the stack's owner does. */
const actions = {
  up: (story, ...during) => story.up({ during }),
  server: (story, name) => story.list(name, "server"),
  agent: unlessLastServer((story, name) => story.list(name, "agent")),
  unlist: unlessLastServer((story, name) => story.unlist(name)),
  configure: (story, maxPods) => story.configure(maxPods),
  upgrade: (story) => (story.config.version = "v1.34.4+k3s1"),
  reboot: (story) => (story.config.reboot = `${story.config.reboot ?? ""}x`),
  patch: (story) => (story.config.patch = `${story.config.patch ?? ""}x`),
  patchOne: (story, name) => requestOf(story, name, "patch"),
  rebootOne: (story, name) => requestOf(story, name, "reboot"),
  unpatch: (story) => delete story.config.patch,
  newToken: (story) => story.rotate("token"),
  newAgentToken: (story) => story.rotate("agentToken"),
  newKey: (story) => story.rotate("secretsKey"),
  survivor: (story, survivor) => (story.config.restore = { survivor }),
  snapshot: (story) => (story.config.restore = { snapshot: snapshotFile }),
  export: (story) => story.run?.succeeded && story.state.commands["cluster-found"] && story.exportState(),
  import: (story) => story.backup && story.importState(),
  replace(story) {
    // docs/destroy.md gives this limit: the refusal needs a listed host that the stack has staged.
    const isStaged = (host) => host.staged && story.config.nodes[host.name];
    return story.world.hosts.some(isStaged) && story.up({ replace: "cluster-enrol" });
  },
  async destroy(story, ...during) {
    const { succeeded } = await story.destroy({ during });
    story.backup = undefined;
    // Whatever it did not reach is now unknown to the state.
    story.mayHaveStrays ||= succeeded;
  },
};

/** Another address on the same subnet, or the same last number on another subnet. A second call takes it back. */
const otherLease = ({ lease }) => lease.replace(/\d+$/, (last) => `${last ^ 64}`);
const otherSubnet = ({ lease }) =>
  lease.replace(/^.*\./, (subnet) => (subnet === "192.0.2." ? "198.51.100." : "192.0.2."));

/** Moves are for stories that name them in their focus. Only the listed hosts move, since nobody looks for the others. */
function moving(addressesFor) {
  return (story, ...args) => {
    const listed = story.world.hosts.filter(({ name }) => story.config.nodes[name]);
    const moves = Object.entries(addressesFor(listed, ...args));
    const after = story.world.hosts.map(({ name, lease }) => new Map(moves).get(name) ?? lease);
    if (new Set(after).size === after.length) story.move(Object.fromEntries(moves));
  };
}

const addresses = (hosts, addressOf) => Object.fromEntries(hosts.map((host) => [host.name, addressOf(host)]));

const moves = {
  move: moving((listed, name) =>
    addresses(
      listed.filter((host) => host.name === name),
      otherLease,
    ),
  ),
  renumber: moving((listed) => addresses(listed, otherSubnet)),
  exchange: moving((listed, ...pair) => {
    const [a, b] = listed.filter(({ name }) => pair.includes(name));
    return b ? { [a.name]: b.lease, [b.name]: a.lease } : {};
  }),
};

/** A story with this event has a cluster that was made without encryption. */
function encrypt(story) {
  story.config.serverConfig = { ...story.config.serverConfig, "secrets-encryption": true };
  story.rotate("secretsKey");
}

function newStory(product, layout, isPlain) {
  const story = new Story(product, layouts[layout]);
  if (!isPlain) story.config.serverConfig = { "secrets-encryption": true };
  return story;
}

/** Every story of one layout would build its cluster in the same way, so that run is played, and checked, once. */
const buildsOf = perObject((product) =>
  memoised(
    async (layout, isPlain) => {
      const story = newStory(product, layout, isPlain);
      await story.up();
      story.exportState();
      return story;
    },
    (layout, isPlain) => `${layout} ${isPlain}`,
  ),
);

/** Plays a story, ends its faults, and has its user follow the remedies to a healthy cluster. */
export async function play(product, { layout, built, events }, unguarded = []) {
  const isPlain = events.some(([kind]) => kind === "encrypt");
  const story = built
    ? (await buildsOf(product)(layout, isPlain)).fork()
    : newStory(product, layout, isPlain);
  story.world.unguarded = unguarded;
  try {
    for (const [kind, ...args] of events)
      await ({ ...actions, ...moves, encrypt }[kind]?.(story, ...args) ?? befall(story, kind, args));
    story.befall("mend");
    await converge(story);
  } catch (error) {
    error.message += `\n\nThe last run said:\n${story.run?.output}`;
    throw error;
  }
}

const befall = (story, kind, args) => kind in faults && story.befall(kind, ...args);

const visits = [
  "any",
  "survey",
  "brief-survey",
  "prepare",
  "activate",
  "read-cluster",
  "remove-member",
  "decommission",
  "reboot",
  "patch",
  "after-patch",
];

const everything = [...Object.keys(actions).filter((kind) => kind !== "up"), ...Object.keys(faults), "crash"];

const withoutArguments =
  "upgrade reboot newToken newAgentToken newKey patch unpatch shutdown snapshot export import replace renumber mend kill crash".split(
    " ",
  );

/**
 * After those of the `opening`, events of these kinds, on the first `hosts` hosts. Faults come "between" runs,
 * "during" them, `before` those visits, or both.
 */
function events({ kinds, hosts = names.length, before = visits, when = "both", opening = [] }) {
  const name = fc.constantFrom(...names.slice(0, hosts));
  const special = {
    configure: [fc.constantFrom(60, 61)],
    partition: [name, name],
    swap: [name, name],
    exchange: [name, name],
  };
  const plain = (kind) =>
    fc.tuple(fc.constant(kind), ...(special[kind] ?? (withoutArguments.includes(kind) ? [] : [name])));
  const isEdit = (kind) => kind in actions || kind in moves;
  const midRun = when === "between" ? [] : kinds.filter((kind) => !isEdit(kind)).map(plain);
  const strike = () =>
    fc.record({
      before: fc.constantFrom(...before),
      skip: fc.oneof(fc.nat(1), fc.nat(8)),
      fault: fc.oneof(...midRun),
    });
  const command = (kind) =>
    (midRun.length > 0 ? fc.array(strike(), { maxLength: 3 }) : fc.constant([])).map((during) => [
      kind,
      ...during,
    ]);
  const between = kinds.filter(
    (kind) => isEdit(kind) || (when !== "during" && !["kill", "crash"].includes(kind)),
  );
  const event = fc.oneof(
    { weight: Math.ceil(kinds.length / 3), arbitrary: command("up") },
    ...between.map((kind) => (kind === "destroy" ? command(kind) : plain(kind))),
  );
  return fc
    .array(event, { maxLength: kinds.length < 4 ? 8 : 16, size: "max" })
    .map((rest) => [...opening, ...rest]);
}

/**
 * With every kind of event in one story, nearly every run would be refused. So unless `focus` names the kinds, each
 * story has the edits of the list of nodes, and a few other kinds.
 */
export function stories(focus) {
  const always = ["server", "unlist"];
  const some = fc.subarray(
    everything.filter((kind) => !always.includes(kind)),
    { minLength: 2, maxLength: 7 },
  );
  return fc.record({
    layout: fc.constantFrom(...(focus.layout ? [focus.layout] : Object.keys(layouts))),
    built: focus.built ? fc.constant(true) : fc.nat(5).map((number) => number < 5),
    events: focus.kinds
      ? events(focus)
      : fc.noShrink(some).chain((kinds) => events({ kinds: [...always, ...kinds] })),
  });
}

/**
 * Resolves to the first story that breaks a promise, shrunk unless `shrink` is false, and to the number played.
 * With `breaks`, only a promise whose words match it counts. The first `skip` stories of the seed are left out.
 */
export async function search(
  product,
  { seed, count, skip = 0, focus = {}, unguarded, breaks = /^/, shrink = true },
) {
  const property = fc.asyncProperty(stories(focus), (story) =>
    play(product, story, unguarded).catch((error) => {
      if (breaks.test(error.message.split("\n")[0])) throw error;
    }),
  );
  const result = await fc.check(property, {
    seed,
    path: `${skip}`,
    numRuns: count,
    endOnFailure: !shrink,
    unbiased: true,
  });
  return { played: result.numRuns, story: result.counterexample?.[0], error: result.errorInstance };
}
