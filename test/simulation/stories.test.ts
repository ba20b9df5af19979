import assert from "node:assert/strict";
import { pastFailures } from "../unit/simulation/past-failures";
import { sharedProduct } from "../unit/simulation/built";
import { play, search } from "../unit/simulation/search";

const seed = 20261226;

describe("the operator, over random edits and faults", function () {
  this.timeout("10m");
  let product;
  before(() => void (product = sharedProduct()));

  it("keeps its promises, and converges once the faults end", async () => {
    const { story, error } = await search(product, { seed, count: 2500 });
    assert.equal(story, undefined, `${JSON.stringify(story)}\n${error?.stack}`);
  });

  it("keeps them while a cluster begins to encrypt its Secrets", async () => {
    const kinds =
      "server agent unlist newToken upgrade survivor snapshot kill off on stop reimage move".split(" ");
    const focus = { built: true, opening: [["encrypt"]], kinds };
    const { story, error } = await search(product, { seed, count: 400, focus });
    assert.equal(story, undefined, `${JSON.stringify(story)}\n${error?.stack}`);
  });

  for (const [fault, story] of Object.entries(pastFailures))
    it(`keeps its promises where it once did not: ${fault}`, () => play(product, story));
});
