// The search must be able to fail: without each of the product's guards, it finds a story that breaks a promise.
import assert from "node:assert/strict";
import { guards } from "../unit/simulation/guards";
import { loadProduct } from "../unit/simulation/product";
import { search } from "../unit/simulation/search";

const seed = 20261226;

describe("the search of random stories", function () {
  this.timeout("10m");

  for (const [guard, { edits, unguarded, focus, breaks }] of Object.entries(guards)) {
    it(`breaks a promise without this guard: ${guard}`, async () => {
      const { error } = await search(loadProduct(edits), {
        seed,
        count: 500,
        focus,
        unguarded,
        breaks,
        shrink: false,
      });
      assert.match(error?.message.split("\n")[0] ?? "No story broke a promise.", breaks);
    });
  }

  it("shrinks a story to the events that matter", async () => {
    const { edits, focus } = guards["enrol is never replaced"];
    const kinds = [...focus.kinds, "configure", "stop", "reboot"];
    const { story } = await search(loadProduct(edits), { seed, count: 500, focus: { ...focus, kinds } });
    assert.deepEqual(story.events, [["replace"]]);
  });
});
