// The second half of the random stories of stories.test.ts. In a file of their own, they get the second core.
import assert from "node:assert/strict";
import { sharedProduct } from "../unit/simulation/built";
import { search } from "../unit/simulation/search";

describe("the operator, over more random edits and faults", function () {
  this.timeout("10m");

  it("keeps its promises, and converges once the faults end", async () => {
    const { story, error, played } = await search(sharedProduct(), {
      seed: 20261226,
      skip: 2500,
      count: 2500,
    });
    assert.equal(story, undefined, `${JSON.stringify(story)}\n${error?.stack}`);
    assert.equal(played, 2500);
  });
});
