// The real program and its operations, on simulated hosts. Every run is also held to simulation/promises.ts.
import assert from "node:assert/strict";
import { builtStory, givenUpIn, threeServers } from "./simulation/built";
import { emptyState } from "./simulation/engine";
import { checkHealthy } from "./simulation/promises";
import { snapshotFile } from "./simulation/story";

const running = ({ world }) => world.hosts.filter((host) => host.running).map(({ name }) => name);
const marked = ({ world }) => world.hosts.filter((host) => host.mark).map(({ name }) => name);
const deeds = ({ world }) => world.deeds.map(({ kind, name }) => `${kind} ${name}`);
const during = (before, ...faults) => ({ during: faults.map((fault) => ({ before, fault })) });

function assertFailed(run, pattern) {
  assert.equal(run.succeeded, false, run.output);
  assert.match(run.output, pattern);
}

const assertSucceeded = (run) => assert.ok(run.succeeded, run.output);

describe("`pulumi up --replace` of enrol", () => {
  const replace = "cluster-enrol";

  it("is refused, and a plain run then has nothing to do", async () => {
    const story = await builtStory();
    assertFailed(await story.up({ replace }), /replacing `enrol` would uninstall the cluster/);
    await checkHealthy(story);
  });

  it("is refused too if the hosts fall silent just when they are asked", async () => {
    const story = await builtStory({ n1: "server" });
    const run = await story.up({ replace, ...during("identify", ["refuse", "n1"]) });
    assertFailed(run, /Every host must answer[^]*Connection refused/);
    story.befall("mend");
    await checkHealthy(story);
  });

  it("uninstalls nothing after a restore onto a blank host, where it cannot be refused", async () => {
    const story = await builtStory({ n1: "server" });
    story.befall("reimage", "n1");
    story.config.restore = { snapshot: snapshotFile };
    assertSucceeded(await story.up({ replace }));
    assert.deepEqual(running(story), ["n1"]);
    assertSucceeded(await story.destroy());
    assert.deepEqual(marked(story), []);
  });

  it("uninstalls nothing later, if that run fails and leaves the delete pending", async () => {
    const story = await builtStory({ n1: "server" });
    story.unlist("n1");
    story.list("n2", "server");
    assert.equal((await story.up({ replace })).succeeded, false);
    story.unlist("n2");
    story.list("n1", "server");
    assertSucceeded(await story.up());
    assert.deepEqual(running(story), ["n1"]);
  });

  it("does not stop a new stack from adopting a cluster while an agent is off", async () => {
    const story = await builtStory();
    story.state = emptyState();
    story.befall("off", "n4");
    assertFailed(await story.up(), /list its servers in `nodes` and set adopt: true/);
    story.config.adopt = true;
    assertSucceeded(await story.up());
    story.befall("mend");
    assertSucceeded(await story.up());
    await checkHealthy(story);
  });

  it("does not stop the first run on a host that only its card has marked", async () => {
    const story = await builtStory({ n1: "server" });
    const { mark } = story.world.host("n1");
    story.state.commands = {};
    story.befall("reimage", "n1");
    story.world.host("n1").mark = mark;
    assertSucceeded(await story.up());
  });
});

describe("a destroy", () => {
  it("says what it erases, and leaves a last snapshot on each server", async () => {
    const story = await builtStory();
    assert.match((await story.destroy()).output, /uninstalling n1, n2, n3, n4, which erases .* volumes stay/);
    const saved = story.world.hosts.map(({ snapshots }) => snapshots.join());
    assert.deepEqual(saved, ["before-destroy", "before-destroy", "before-destroy", "", ""]);
    assert.deepEqual(marked(story), []);
  });

  it("takes no snapshot that it would delete, and keeps the database where it cannot take one", async () => {
    const [deleting, stopped] = [await builtStory(), await builtStory({ n1: "server" })];
    deleting.config.uninstall = { deleteSnapshots: true };
    await deleting.up();
    assert.doesNotMatch((await deleting.destroy()).output, /last snapshot/);
    stopped.befall("stop", "n1");
    assert.match((await stopped.destroy()).output, /warning: n1 gets no last snapshot/);
    assert.deepEqual(stopped.world.host("n1").snapshots, ["before-destroy-database"]);
    assert.deepEqual(marked(stopped), []);
  });

  it("stops if it reaches no host, until the hosts are given up", async () => {
    const story = await builtStory({ n1: "server", n4: "agent" });
    for (const name of ["n1", "n4"]) story.befall("off", name);
    const run = await story.destroy();
    assertFailed(run, /Nothing was uninstalled[^]*n1 .* No route to host[^]*=n1,n4 pulumi destroy$/);
    assertSucceeded(await story.destroy(givenUpIn(run)));
  });

  for (const fault of ["refuse", "unresolve", "hang", "rekey"]) {
    it(`changes nothing while it cannot tell what became of one host: ${fault}`, async () => {
      const story = await builtStory();
      story.befall(fault, "n4");
      const run = await story.destroy();
      assertFailed(run, /BRAMBLE_GIVE_UP=n4 pulumi destroy/);
      assert.deepEqual(running(story), ["n1", "n2", "n3", "n4"]);
      assertSucceeded(await story.destroy(givenUpIn(run)));
      assert.deepEqual(marked(story), ["n4"]);
    });
  }

  it("stops at another stack's host, and never touches it", async () => {
    const story = await builtStory();
    Object.assign(story.world.host("n4").mark, { owner: "other", stack: "bramble/theirs" });
    const run = await story.destroy();
    assertFailed(run, /n4 .* is node n4 of another cluster, made by a stack named bramble\/theirs/);
    assertSucceeded(await story.destroy(givenUpIn(run)));
    assert.deepEqual(running(story), ["n4"]);
  });

  it("leaves a stack that `pulumi up` takes up again, if it stopped", async () => {
    const story = await builtStory();
    story.befall("refuse", "n4");
    await story.destroy();
    story.befall("mend");
    assertSucceeded(await story.up());
    assert.deepEqual(deeds(story), []);
    await checkHealthy(story);
  });

  it("uninstalls nodes that have swapped their addresses", async () => {
    const story = await builtStory();
    story.befall("swap", "n1", "n4");
    assertSucceeded(await story.destroy());
    assert.deepEqual(marked(story), []);
  });

  it("stops if it finds none of its nodes, although a blank host answers", async () => {
    const story = await builtStory({ n1: "server" });
    // From its address, a blank host cannot be told from a spare one that has taken the node's lease.
    story.befall("reimage", "n1");
    const run = await story.destroy();
    assertFailed(run, /The host at the address of n1 .* is blank[^]*BRAMBLE_GIVE_UP=n1 pulumi destroy/);
    assertSucceeded(await story.destroy(givenUpIn(run)));
  });

  it("that stopped lets no second cluster be founded while the first one's server is off", async () => {
    const story = await builtStory({ n1: "server" });
    story.befall("off", "n1");
    assertFailed(await story.destroy(), /Nothing was uninstalled/);
    story.unlist("n1");
    story.list("n2", "server");
    const run = await story.up();
    assertFailed(run, /a former server may still hold one[^]*BRAMBLE_GIVE_UP=n1 pulumi up/);
    assertSucceeded(await story.up(givenUpIn(run)));
  });

  it("is done with a blank host, and goes on past one that is off", async () => {
    const story = await builtStory();
    story.befall("reimage", "n3");
    story.befall("off", "n4");
    assert.match((await story.destroy()).output, /warning: n4 .* did not uninstall it/);
    assert.deepEqual(marked(story), ["n4"]);
  });
});

describe("the stack's id", () => {
  it("outlives the generated tokens, so that the old ones can be put back", async () => {
    const story = await builtStory();
    const { server: token, agent: agentToken } = story.world.host("n1").active.tokens;
    story.state.passwords = {};
    Object.assign(story.config, { token, agentToken });
    assertSucceeded(await story.up());
    assert.deepEqual(deeds(story), []);
    await checkHealthy(story);
  });

  it("and an adopted cluster's tokens outlive a destroy that stopped", async () => {
    const story = await builtStory();
    story.state = emptyState();
    story.config.adopt = true;
    assertSucceeded(await story.up());
    delete story.config.adopt;
    story.befall("refuse", "n4");
    assertFailed(await story.destroy(), /Nothing was uninstalled/);
    story.befall("mend");
    assertSucceeded(await story.up());
    await checkHealthy(story);
  });
});

describe("a host's bundle", () => {
  it("goes back to the declared one after an older state is imported", async () => {
    const story = await builtStory();
    story.exportState();
    story.configure(50);
    await story.up();
    story.importState();
    await story.up();
    assert.deepEqual(deeds(story), ["restart n1", "restart n2", "restart n3", "restart n4"]);
    await checkHealthy(story);
  });

  it("changes with the config, and the kubeconfig is not fetched again", async () => {
    const story = await builtStory();
    story.configure(50);
    const { ran } = await story.up();
    assert.ok(ran.includes("activate n1") && !ran.includes("kubeconfig"), ran.join());
    await checkHealthy(story);
  });
});

describe("a host that may be alive, though SSH does not get in", () => {
  for (const fault of ["refuse", "unresolve", "hang"]) {
    it(`stops a restore beside it, until it is given up: ${fault}`, async () => {
      const story = await builtStory({ n1: "server" });
      story.befall(fault, "n1");
      story.unlist("n1");
      story.list("n2", "server");
      story.config.restore = { snapshot: snapshotFile };
      const run = await story.up();
      assertFailed(run, /a former server may still be alive[^]*BRAMBLE_GIVE_UP=n1 pulumi up/);
      story.world.host("n1").running = false;
      assertSucceeded(await story.up(givenUpIn(run)));
      await checkHealthy(story);
    });

    it(`holds up no update, and is removed only once it is given up: ${fault}`, async () => {
      const story = await builtStory();
      story.befall(fault, "n4");
      story.configure(50);
      assertSucceeded(await story.up());
      story.unlist("n4");
      const run = await story.up();
      assertFailed(run, /n4 was not removed[^]*BRAMBLE_GIVE_UP=n4 pulumi up/);
      assertSucceeded(await story.up(givenUpIn(run)));
      assert.equal(story.world.host("n1").etcd.nodes.has("n4"), false);
      await checkHealthy(story);
    });
  }
});

describe("a former server that a firewall hides from this machine", () => {
  it("stops a restore beside it, because the new server reaches its API", async () => {
    const story = await builtStory({ n1: "server" });
    story.befall("filter", "n1");
    story.unlist("n1");
    story.list("n2", "server");
    story.config.restore = { snapshot: snapshotFile };
    assertFailed(await story.up(), /n2 reaches its port 6443[^]*power it off/);
    story.befall("off", "n1");
    assertSucceeded(await story.up());
  });

  it("stops a restore if the new server cannot resolve its name, until it is given up", async () => {
    const story = await builtStory({ n1: "server" });
    story.befall("filter", "n1");
    story.world.host("n1").isAlias = true;
    story.unlist("n1");
    story.list("n2", "server");
    story.config.restore = { snapshot: snapshotFile };
    const run = await story.up();
    assertFailed(run, /n2 cannot resolve that name[^]*BRAMBLE_GIVE_UP=n1 pulumi up/);
    story.befall("off", "n1");
    assertSucceeded(await story.up(givenUpIn(run)));
  });
});

describe("restore.survivor", () => {
  for (const unlisted of [[], ["n2", "n3"]]) {
    it(`resets nothing if it was only forgotten, and two servers drop out (unlisted: ${unlisted})`, async () => {
      const story = await builtStory(threeServers);
      story.config.restore = { survivor: "n1" };
      story.configure(60);
      story.unlist(...unlisted);
      const afterThePlan = (fault) => ({ before: "brief-survey", fault });
      const run = await story.up({
        during: [
          ["off", "n2"],
          ["off", "n3"],
        ].map(afterThePlan),
      });
      assertFailed(run, /restore.survivor: it is not used[^]*No server's API came up/);
      assert.equal(story.world.etcds.length, 1);
    });
  }

  it("resets nothing if a listed server falls silent after the survey", async () => {
    const story = await builtStory(threeServers);
    for (const name of ["n2", "n3"]) story.befall("reimage", name);
    story.config.restore = { survivor: "n1" };
    const run = await story.up({ during: [{ before: "brief-survey", fault: ["off", "n3"] }] });
    assertFailed(run, /n3 may come back with the old data/);
    assert.deepEqual(deeds(story), []);
  });
});

describe("a partition between two servers", () => {
  it("is a warning at preview, and refuses the restart of the server that links them", async () => {
    const story = await builtStory();
    story.befall("partition", "n2", "n3");
    assert.match((await story.up()).warnings.join(), /n2 and n3 do not reach each other/);
    story.configure(50);
    assertFailed(
      await story.up(),
      /restarts n1, n2, n3, which etcd cannot afford while n2 and n3 do not reach/,
    );
  });

  it("stops a restart and a reboot too if it opens during the run", async () => {
    for (const edit of [(story) => story.configure(50), (story) => (story.config.reboot = "now")]) {
      const story = await builtStory();
      edit(story);
      assertFailed(await story.up(during("prepare", ["partition", "n2", "n3"])), /quorum: n2 and n3 do not/);
      assert.deepEqual(deeds(story), []);
    }
  });
});

describe("a stopped server", () => {
  it("is started although the only listed member that works is to become an agent", async () => {
    const story = await builtStory(threeServers);
    story.befall("stop", "n2");
    story.list("n1", "agent");
    story.unlist("n3");
    assertSucceeded(await story.up());
    await checkHealthy(story);
  });
});

describe("preview", () => {
  it("foretells an eviction although no API works", async () => {
    const story = await builtStory(threeServers);
    for (const name of ["n1", "n2"]) story.befall("stop", name);
    story.unlist("n3");
    assert.match((await story.up()).warnings.join(), /Any member that is no longer listed will leave etcd/);
  });

  it("foretells the outage when an agent that owes a reboot becomes the second server", async () => {
    const story = await builtStory({ n1: "server", n4: "agent" });
    story.config.reboot = "now";
    story.befall("off", "n4");
    await story.up();
    story.befall("on", "n4");
    story.list("n4", "server");
    assert.match((await story.up()).warnings.join(), /The API is down while .*n4 restart/);
  });
});

describe("a host that was staged, and never joined", () => {
  it("is uninstalled although the run that removed it broke off, and `nodes` has changed again", async () => {
    const story = await builtStory({ n1: "server" });
    story.list("n4", "agent");
    await story.up(during("prepare", ["kill"]));
    story.unlist("n4");
    await story.up(during("read-cluster", ["kill"]));
    assert.deepEqual(marked(story), ["n1", "n4"]);
    story.list("n5", "agent");
    await story.up();
    assert.deepEqual(marked(story), ["n1", "n5"]);
  });
});
