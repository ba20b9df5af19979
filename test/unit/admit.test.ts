// The first run of a cluster with several servers.
import assert from "node:assert/strict";
import { blankStory, threeServers } from "./simulation/built";
import { checkHealthy } from "./simulation/promises";

const roles = { ...threeServers, n4: "agent" };

describe("a new cluster", () => {
  it("admits its servers before any server's activation, and ends with every node applied", async () => {
    const story = blankStory(roles);
    const { ran, succeeded, output } = await story.up();
    assert.ok(succeeded, output);
    const order = ran.filter((command) => /^(found|admit|activate n[123]|recover)$/.test(command));
    assert.deepEqual(order, ["found", "admit", "activate n1", "activate n2", "activate n3", "recover"]);
    await checkHealthy(story);
  });

  it("is finished by the next run, at whichever visit the first is killed", async () => {
    for (let skip = 0; skip < 100; skip++) {
      const story = blankStory(roles);
      const { killed } = await story.up({ during: [{ before: "any", skip, fault: ["kill"] }] });
      if (!killed) return assert.ok(skip > 20);
      const { succeeded, output } = await story.up();
      assert.ok(succeeded, output);
      await checkHealthy(story);
    }
    assert.fail("The run has no end.");
  });

  it("names the founder if that dies once it votes, and the next server cannot join", async () => {
    const story = blankStory(threeServers);
    const { errors } = await story.up({ during: [{ before: "activate", skip: 1, fault: ["off", "n1"] }] });
    assert.match(errors[0].message, /^[^\n]*n1[^]*On n2/);
  });
});
