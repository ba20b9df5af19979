// Hosts that get new addresses, on simulated hosts.
import assert from "node:assert/strict";
import { builtStory, sharedProduct, threeServers } from "../unit/simulation/built";
import { checkHealthy } from "../unit/simulation/promises";
import { search } from "../unit/simulation/search";

const seed = 20261229;
const five = { ...threeServers, n4: "server", n5: "server" };
const newSubnet = { n1: "198.51.100.1", n2: "198.51.100.2", n3: "198.51.100.3", n4: "198.51.100.4" };

/** The cluster's roles, the new addresses, and how many resets of etcd they take. */
const moves = {
  "one server of three": [undefined, { n3: "192.0.2.205" }, 0],
  "a lone server": [{ n1: "server", n4: "agent" }, { n1: "192.0.2.205" }, 1],
  "the whole rack": [undefined, newSubnet, 1],
  "two servers of three that have swapped": [undefined, { n2: "192.0.2.13", n3: "192.0.2.12" }, 1],
  "two servers of five that have swapped": [five, { n2: "192.0.2.13", n3: "192.0.2.12" }, 0],
  "a server and an agent that have swapped": [undefined, { n1: "192.0.2.14", n4: "192.0.2.11" }, 0],
};

const deeds = ({ world }, ...kinds) => world.deeds.filter(({ kind }) => kinds.includes(kind));
const etcdOf = ({ world }) => world.etcds.findLast(world.hasQuorum);

async function succeed(story) {
  const run = await story.up();
  assert.ok(run.succeeded, run.output);
  return run;
}

describe("a move to new addresses", function () {
  this.timeout("5m");

  for (const [title, [roles, addresses, resets]] of Object.entries(moves)) {
    async function moved() {
      const story = await builtStory(roles);
      for (const node of etcdOf(story).nodes.values()) node.annotations = { kept: "yes" };
      story.move(addresses);
      return story;
    }

    async function assertMended(story) {
      assert.deepEqual(deeds(story, "uninstall", "decommission", "erase", "drain"), []);
      for (const node of etcdOf(story).nodes.values()) assert.deepEqual(node.annotations, { kept: "yes" });
      await checkHealthy(story);
    }

    it(`is mended in one run: ${title}`, async () => {
      const story = await moved();
      await succeed(story);
      assert.equal(deeds(story, "reset").length, resets);
      assert.deepEqual(JSON.parse(story.state.commands["cluster-enrol"].stdout).replaced, []);
      await assertMended(story);
    });

    for (const fault of roles === five ? ["kill"] : ["kill", "crash"]) {
      it(`is finished by the next run, after a ${fault} at any visit: ${title}`, async () => {
        const start = await moved();
        for (let skip = 0; ; skip++) {
          assert.ok(skip < 200);
          const story = start.fork();
          await story.up({ during: [{ before: "any", skip, fault: [fault] }] });
          if (story.struck.length === 0) break;
          story.befall("mend");
          await succeed(story);
          await assertMended(story);
        }
      });
    }
  }

  it("resets etcd to the newest data, and not to the first server's", async () => {
    const story = await builtStory();
    story.befall("stop", "n1");
    story.move(newSubnet);
    await succeed(story);
    assert.equal(deeds(story, "reset")[0].name, "n2");
  });

  it("does not go back to the older data when the hosts get their addresses back after the reset", async () => {
    const story = await builtStory();
    const home = Object.fromEntries(story.world.hosts.map(({ name, lease }) => [name, lease]));
    story.move(newSubnet);
    await story.up({ during: [{ before: "read-cluster", fault: ["kill"] }] });
    const { revision } = etcdOf(story);
    story.move(home);
    await succeed(story);
    assert.ok(deeds(story, "reset").length === 1 && etcdOf(story).revision > revision);
    await checkHealthy(story);
  });

  it("leaves a moved server alone at the address of a server that is removed", async () => {
    const story = await builtStory(five);
    story.befall("off", "n5");
    story.move({ n5: "192.0.2.99", n3: "192.0.2.15" });
    story.unlist("n5");
    await succeed(story);
    assert.deepEqual(deeds(story, "uninstall", "decommission"), []);
    await checkHealthy(story);
  });

  it("resets no etcd that has a member which the hosts' records leave out", async () => {
    const story = await builtStory({ n1: "server" });
    story.world.host("n1").etcd.members.push({ name: "n2", id: "n2-00000099", address: "192.0.2.12" });
    story.move({ n1: "192.0.2.205" });
    assert.match((await story.up()).output, /also has n2 as a member[^]*set restore.survivor: n1/);
    assert.deepEqual(deeds(story, "reset"), []);
    story.config.restore = { survivor: "n1" };
    await succeed(story);
  });

  it("knows such a member by its address, where the database has no name for it", async () => {
    const story = await builtStory({ n1: "server" });
    story.world.host("n1").etcd.members.push({ name: "", id: "", address: "192.0.2.12" });
    story.move({ n1: "192.0.2.205" });
    assert.match((await story.up()).output, /also has the host at 192.0.2.12 as a member/);
    assert.deepEqual(deeds(story, "reset"), []);
  });

  it("does not take the data of a server that missed a reset for the newest", async () => {
    const story = await builtStory({ n1: "server", n2: "server" });
    story.befall("stop", "n2");
    story.befall("rekey", "n2");
    story.unlist("n2");
    story.config.restore = { survivor: "n1" };
    const stale = { ...story.world.host("n2"), ssh: "working", revision: 1000 };
    assert.ok((await story.up({ giveUp: ["n2"] })).succeeded);
    Object.assign(story.world.host("n2"), stale);
    delete story.config.restore;
    story.list("n2", "server");
    story.move(newSubnet);
    assert.match((await story.up()).output, /n1 and n2 do not hold the data of the same etcd/);
    assert.deepEqual(deeds(story, "reset"), []);
    story.config.restore = { survivor: "n1" };
    await succeed(story);
    await checkHealthy(story);
  });

  it("names the newest as the survivor when a server has died on the way, and keeps a copy", async () => {
    const story = await builtStory();
    story.befall("stop", "n1");
    story.move(newSubnet);
    story.befall("off", "n3");
    assert.match((await story.up()).output, /set restore.survivor: n2/);
    story.unlist("n3");
    story.config.restore = { survivor: "n1" };
    assert.match((await succeed(story)).output, /n2 has more writes/);
    assert.deepEqual(story.world.host("n1").snapshots, ["before-move"]);
  });

  it("goes with an upgrade within the minor version", async () => {
    const story = await builtStory();
    story.move(newSubnet);
    story.config.version = "v1.34.4+k3s1";
    await succeed(story);
    await checkHealthy(story);
  });

  const before = ["any", "halt-member", "supersede", "activate", "remove-member", "drop-datastore"];
  for (const kinds of [
    ["exchange", "kill", "crash", "stop", "on"],
    ["exchange", "off", "on", "reimage", "partition"],
    // Two hosts that swap addresses and are then both unlisted must be given up, which the simulated user never does.
    ["server", "agent", "unlist", "configure", "reboot", "kill"],
    ["newToken", "newAgentToken", "newKey", "patch", "kill"],
  ]) {
    it(`keeps every promise in random stories with: ${kinds.join(", ")}`, async () => {
      const focus = { built: true, before, kinds: ["move", "renumber", ...kinds] };
      const { story, error } = await search(sharedProduct(), { seed, count: 100, focus });
      assert.equal(story, undefined, `${JSON.stringify(story)}\n${error?.stack}`);
    });
  }
});
