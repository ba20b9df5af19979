import assert from "node:assert/strict";
import { guards } from "./simulation/guards";
import { pastFailures } from "./simulation/past-failures";
import { loadProduct } from "./simulation/product";
import { play, search } from "./simulation/search";

const seed = 20261226;

describe("the operator, over random edits and faults", function () {
  this.timeout("10m");
  let product;
  before(() => void (product = loadProduct()));

  it("keeps its promises, and converges once the faults end", async () => {
    const { story, error } = await search(product, { seed, count: 5000 });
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
