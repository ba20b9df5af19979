// A host that was off at its removal, and comes back on.
import assert from "node:assert/strict";
import { wordsOf } from "../../components/plan/preview";
import { removals } from "../../components/plan/removals";
import { sshArguments } from "../../components/remote/target";
import { builtStory, givenUpIn } from "./simulation/built";
import { checkHealthy } from "./simulation/promises";
import { entries, specOf } from "./support/world";

async function succeed(story, options) {
  const run = await story.up(options);
  assert.ok(run.succeeded, run.output);
  return run;
}

async function removedWhileOff(name) {
  const story = await builtStory();
  story.befall("off", name);
  story.unlist(name);
  await succeed(story);
  return story;
}

/** Two edits, after which the roster no longer has the node among the departed. */
async function editNodes(story) {
  story.list("n5", "agent");
  await succeed(story);
  story.unlist("n5");
  await succeed(story);
}

const nodesIn = ({ world }) => [...world.etcds[0].nodes.keys()];

async function secondsOf(story) {
  const began = story.clock.now;
  assert.deepEqual((await succeed(story)).ran, []);
  return (story.clock.now - began) / 1000;
}

/** As k3s does with a member that etcd has removed: it sets its data aside, and joins anew. */
function rejoin({ world }, name) {
  Object.assign(world.host(name), { data: "none", etcd: undefined, member: undefined });
  world.settle();
  assert.equal(world.etcds[0].members.length, 3);
}

describe("a removed host that comes back on", () => {
  const comebacks = {
    "an agent, which joins by itself": ["n4", () => {}],
    "a server whose member was evicted": ["n3", () => {}],
    "a server that has joined etcd again": ["n3", rejoin],
  };
  for (const [title, [name, then]] of Object.entries(comebacks)) {
    for (const edited of [false, true]) {
      it(`is named and retired${edited ? ", although `nodes` has changed since" : ""}: ${title}`, async () => {
        const story = await removedWhileOff(name);
        if (edited) await editNodes(story);
        story.befall("on", name);
        then(story, name);
        const { warnings, ran } = await succeed(story);
        assert.match(warnings.join(), new RegExp(`${name} .* has come back on after its removal`));
        assert.deepEqual(ran, ["retire"]);
        assert.deepEqual([story.world.host(name).mark, nodesIn(story).includes(name)], [undefined, false]);
        await checkHealthy(story);
      });
    }

    it(`is retired by the next run, at whichever visit a run is killed: ${title}`, async () => {
      const built = await removedWhileOff(name);
      built.befall("on", name);
      then(built, name);
      for (let skip = 0; skip < 100; skip++) {
        const story = built.fork();
        const { killed } = await story.up({ during: [{ before: "any", skip, fault: ["kill"] }] });
        if (!killed) return assert.ok(skip > 10);
        await succeed(story);
        assert.ok(!nodesIn(story).includes(name), `after visit ${skip}`);
        await checkHealthy(story);
      }
      assert.fail("The run never ended.");
    }).timeout("1m");
  }

  it("is found at another address, through its Node", async () => {
    const story = await removedWhileOff("n4");
    story.world.host("n4").address = "192.0.2.204";
    story.befall("on", "n4");
    assert.match((await succeed(story)).warnings.join(), /n4 \(192.0.2.204\) has come back on/);
    assert.equal(story.world.host("n4").mark, undefined);
  });

  it("is taken out of the cluster if it is off again, and is still looked for", async () => {
    const story = await removedWhileOff("n4");
    for (const fault of ["on", "off"]) story.befall(fault, "n4");
    assert.match((await succeed(story)).warnings.join(), /gone again/);
    assert.ok(!nodesIn(story).includes("n4"));
    story.befall("on", "n4");
    await succeed(story);
    await checkHealthy(story);
  });

  it("leaves a Node of its name at another address alone, also while that is down", async () => {
    const story = await removedWhileOff("n4");
    story.world.etcds[0].nodes.set("n4", { address: "192.0.2.204", bootId: "other" });
    const { warnings, ran } = await succeed(story);
    assert.match(warnings.join(), /has the name of a node that was removed/);
    assert.deepEqual([ran, nodesIn(story).includes("n4")], [[], true]);
  });

  it("is left for the next run if it comes on after the plan was made", async () => {
    const story = await removedWhileOff("n4");
    story.unlist("n3");
    await succeed(story, { during: [{ before: "decommission", fault: ["on", "n4"] }] });
    assert.notEqual(story.world.host("n4").mark, undefined);
    await succeed(story);
    await checkHealthy(story);
  });

  it("is only named while its mark cannot be read", async () => {
    const story = await removedWhileOff("n4");
    for (const fault of ["on", "refuse"]) story.befall(fault, "n4");
    const { warnings, ran } = await succeed(story);
    assert.match(warnings.join(), /could not log in and find that node's mark/);
    assert.deepEqual([ran, nodesIn(story).includes("n4")], [[], true]);
  });

  it("is not mistaken for another stack's node at its address", async () => {
    const story = await removedWhileOff("n4");
    Object.assign(story.world.host("n4"), { enabled: false, mark: { owner: "theirs", name: "n4" } });
    story.befall("on", "n4");
    assert.deepEqual((await succeed(story)).ran, []);
    assert.equal(story.world.host("n4").mark.owner, "theirs");
  });

  it("is retired without asking again for another host that was given up", async () => {
    const story = await builtStory();
    story.befall("off", "n4");
    story.befall("off", "n3");
    Object.assign(story.world.host("n3"), { on: true, ssh: "unresolved" });
    story.unlist("n3", "n4");
    await succeed(story, givenUpIn(await story.up()));
    story.befall("on", "n4");
    await succeed(story);
    assert.equal(story.world.host("n4").mark, undefined);
  });

  it("stays if its entry is put back", async () => {
    const story = await removedWhileOff("n4");
    await editNodes(story);
    story.befall("on", "n4");
    story.list("n4", "agent");
    await succeed(story);
    await checkHealthy(story);
  });

  it("is uninstalled by a destroy, which does not wait for one that stays off", async () => {
    const story = await removedWhileOff("n4");
    await editNodes(story);
    assert.ok((await story.fork().destroy()).succeeded);
    story.befall("on", "n4");
    assert.ok((await story.destroy()).succeeded);
    assert.equal(story.world.host("n4").mark, undefined);
  });

  it("has its line in the preview", () => {
    const spec = specOf({ nodes: entries("s1") });
    const roster = { declared: spec.nodes, departed: [], watched: [{ name: "a2", role: "agent" }] };
    const a2 = { name: "a2", host: "192.0.2.12" };
    const linesFor = (returned, nodes) =>
      removals(spec, roster, undefined, { returned, cluster: { nodes, members: [] } }).map(({ actions }) =>
        wordsOf(actions),
      );
    assert.deepEqual(linesFor([], []), []);
    assert.deepEqual(linesFor([a2], []), ["came back after its removal; uninstalled; its volumes stay"]);
    assert.match(linesFor([a2], [{ name: "a2", ready: true }])[0], /removal; drained, removed from the/);
    assert.deepEqual(linesFor([{ ...a2, superseded: true }], []), [
      "the earlier host of a2 came back; uninstalled; its volumes stay",
    ]);
  });

  it("must show its earlier host key at another address", () => {
    const options = sshArguments({ host: "192.0.2.14", port: 2222, foundAt: "192.0.2.204" }).join(" ");
    assert.match(options, /HostName=192.0.2.204 -o HostKeyAlias=\[192.0.2.14\]:2222/);
    assert.equal(/StrictHostKeyChecking=(\S+)/.exec(options)[1], "yes");
  });
});

describe("a dead agent whose name has gone to another host", () => {
  async function replaced(removedFirst) {
    const story = removedFirst ? await removedWhileOff("n4") : await builtStory();
    story.befall("off", "n4");
    story.config.nodes.n4 = { host: story.world.host("n5").address, role: "agent" };
    await succeed(story);
    assert.deepEqual((await succeed(story)).ran, []);
    return story;
  }

  for (const removedFirst of [false, true]) {
    it(`is uninstalled once it is back, and the Node stays${removedFirst ? ", also if it was removed first" : ""}`, async () => {
      const story = await replaced(removedFirst);
      story.befall("on", "n4");
      assert.match((await succeed(story)).warnings.join(), /The earlier host of n4, at 192.0.2.14, is on/);
      const deeds = story.world.deeds.map(({ kind, host }) => `${kind} ${host.name}`);
      assert.deepEqual(deeds, ["decommission n4", "uninstall n4"]);
      await checkHealthy(story);
    });
  }

  it("is not mistaken for its successor, if that answers at both addresses", async () => {
    const story = await replaced(false);
    const { world } = story;
    const { hostAt } = world;
    world.hostAt = (address) => (address === "192.0.2.14" ? world.host("n5") : hostAt(address));
    assert.deepEqual((await succeed(story)).ran, []);
  });
});

describe("a removed host that stays off", () => {
  it("leaves no diff, and costs a run one short knock, or nothing if it was uninstalled", async () => {
    const uninstalled = await builtStory();
    const usual = await secondsOf(uninstalled);
    uninstalled.unlist("n4");
    await succeed(uninstalled);
    uninstalled.befall("off", "n4");
    assert.equal(await secondsOf(uninstalled), usual);
    assert.equal((await secondsOf(await removedWhileOff("n4"))).toFixed(1), (usual + 1.5).toFixed(1));
  });
});

describe("a server that a failed run left half joined", () => {
  it("is foretold to leave etcd when its entry is deleted, since it may get in meanwhile", async () => {
    const story = await builtStory({ n1: "server" });
    story.list("n2", "server");
    story.befall("partition", "n1", "n2");
    await story.up();
    story.unlist("n2");
    assert.match((await succeed(story)).warnings.join(), /n2 .* it will leave etcd/);
  });
});
