// Runs that change nothing, or only add an agent.
import assert from "node:assert/strict";
import { builtStory } from "./simulation/built";
import { checkHealthy } from "./simulation/promises";

async function ranBy(story) {
  const { ran, succeeded, output } = await story.up();
  assert.ok(succeeded, output);
  await checkHealthy(story);
  return ran;
}

describe("a run that adds an agent", () => {
  it("runs nothing for the rest of the cluster, and leaves nothing for the next run", async () => {
    const story = await builtStory();
    story.list("n5", "agent");
    assert.deepEqual(await ranBy(story), ["enrol", "stage n5", "activate n5"]);
    assert.deepEqual(await ranBy(story), []);
  });

  it("gives it its labels", async () => {
    const story = await builtStory();
    story.list("n5", "agent");
    story.config.nodes.n5.labels = { shelf: "top" };
    assert.deepEqual(await ranBy(story), ["enrol", "stage n5", "activate n5", "label"]);
  });

  for (const [what, change] of Object.entries({
    "a server is off": (story) => story.befall("off", "n3"),
    "another agent was re-imaged": (story) => story.befall("reimage", "n4"),
    "another agent is removed": (story) => story.unlist("n4"),
    "an agent becomes a server": (story) => story.list("n4", "server"),
  })) {
    it(`looks after the cluster if ${what}`, async () => {
      const story = await builtStory();
      story.list("n5", "agent");
      change(story);
      assert.ok((await story.up()).ran.includes("recover"));
    });
  }

  it("does not keep a later removal or repair from running", async () => {
    const story = await builtStory();
    story.list("n5", "agent");
    await ranBy(story);
    story.befall("reimage", "n5");
    assert.ok((await ranBy(story)).includes("recover"));
    story.unlist("n5");
    assert.ok((await ranBy(story)).includes("retire"));
  });
});

describe("the inputs that an earlier run has saved", () => {
  it("never retire a node that is listed again", async () => {
    const story = await builtStory();
    story.unlist("n4");
    await ranBy(story);
    story.list("n4", "agent");
    await ranBy(story);
    // With it goes the record that the removal was finished.
    story.befall("reimage", "n1");
    await ranBy(story);
    story.config.uninstall = { deleteSnapshots: true };
    assert.ok((await ranBy(story)).includes("retire"));
    assert.deepEqual(story.world.deeds, []);
  });

  it("do not hold back a label that a killed run has changed", async () => {
    const story = await builtStory();
    const relabel = (shelf) => {
      story.config.nodes.n4.labels = { shelf };
      return ranBy(story);
    };
    await relabel("top");
    const saved = story.state.commands["cluster-label"];
    await relabel("bottom");
    story.state.commands["cluster-label"] = saved;
    await ranBy(story);
    assert.deepEqual(await relabel("top"), ["label"]);
    assert.deepEqual(await ranBy(story), []);
  });
});
