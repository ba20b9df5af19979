// Restores from a backup, with the run killed or a host's power cut at each of its visits in turn.
import assert from "node:assert/strict";
import { backupConfig, takeBackups } from "../unit/simulation/backups";
import { blankStory } from "../unit/simulation/built";
import { emptyState } from "../unit/simulation/engine";
import { converge } from "../unit/simulation/remedies";

const roles = { n1: "server", n2: "server", n3: "server", n4: "agent" };
const names = Object.keys(roles);

async function backedUp() {
  const story = blankStory(roles);
  story.config.backup = backupConfig;
  assert.ok((await story.up()).succeeded, story.run.output);
  for (const name of names) story.world.host(name).volume = `data of ${name}`;
  takeBackups(story.world);
  return story;
}

function loseHosts(story) {
  for (const name of names) story.befall("reimage", name);
  story.config.restore = { backup: "latest" };
}

const losses = {
  "an agent is re-imaged": (story) => story.befall("reimage", "n4"),
  "a server is re-imaged": (story) => story.befall("reimage", "n2"),
  "every host is lost": loseHosts,
  "every host and the state are lost"(story) {
    loseHosts(story);
    story.state = emptyState();
  },
};

describe("a cluster with backups, under simulation", function () {
  this.timeout("2m");
  let built;
  before(async () => void (built = await backedUp()));

  function assertAllBack({ world }) {
    const { clusterId, tokens } = built.world.storage.cluster;
    for (const name of names) {
      const host = world.host(name);
      assert.deepEqual(
        [host.volume, host.startedOn, host.clusterId],
        [`data of ${name}`, `data of ${name}`, clusterId],
      );
    }
    assert.deepEqual(world.host("n1").active.tokens, tokens);
  }

  for (const [loss, lose] of Object.entries(losses)) {
    for (const fault of ["kill", "crash"]) {
      it(`gets everything back when ${loss}, wherever a ${fault} strikes`, async () => {
        let skip = 0;
        for (let struck = true; struck; skip++) {
          const story = built.fork();
          lose(story);
          await story.up({ during: [{ before: "any", skip, fault: [fault] }] });
          struck = story.struck.length > 0;
          // A timer may go off at any time.
          takeBackups(story.world);
          story.befall("mend");
          await converge(story);
          if (loss.includes("re-imaged"))
            for (const host of story.world.hosts) host.startedOn ??= host.volume;
          assertAllBack(story);
        }
        assert.ok(skip > 10);
      });
    }
  }

  it("says in the plan which hosts get volumes", async () => {
    const story = built.fork();
    story.befall("reimage", "n4");
    const { plan } = await story.up();
    const restored = plan.hosts.filter(({ actions }) =>
      actions.some(({ kind }) => kind === "restore-volumes"),
    );
    assert.deepEqual(
      restored.map(({ name }) => name),
      ["n4"],
    );
  });

  it("installs nothing on a server while a host is refused", async () => {
    const story = built.fork();
    losses["every host and the state are lost"](story);
    story.befall("rekey", "n4");
    assert.ok(!(await story.up()).succeeded);
    assert.ok(story.world.hosts.every(({ hasRestic, mark }) => !hasRestic && !mark));
  });

  it("is not founded anew over its backups, and comes back by that error's remedy", async () => {
    const story = built.fork();
    losses["every host and the state are lost"](story);
    delete story.config.restore;
    assert.match((await story.up()).output, /set restore.backup: latest/);
    story.config.restore = { backup: "latest" };
    await converge(story);
    assertAllBack(story);
  });

  it("does not bring back a token that the stack has replaced since the backup", async () => {
    const story = built.fork();
    story.config.rotate = { token: "leaked" };
    assert.ok((await story.up()).succeeded, story.run.output);
    const { server } = story.world.host("n1").active.tokens;
    assert.notEqual(server, built.world.storage.cluster.tokens.server);
    loseHosts(story);
    await converge(story);
    assert.equal(story.world.host("n1").active.tokens.server, server);
  });

  it("warns of a node of the backup that is not listed", async () => {
    const story = built.fork();
    losses["every host and the state are lost"](story);
    story.unlist("n4");
    assert.match((await story.up()).output, /also had n4/);
  });
});
