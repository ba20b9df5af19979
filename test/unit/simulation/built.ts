// For tests that tell one story.
import assert from "node:assert/strict";
import { loadProduct } from "./product";
import { Story } from "./story";

export const threeServers = { n1: "server", n2: "server", n3: "server" };

let product;

/** One copy for all tests, which is much quicker once V8 has optimised it. */
export const sharedProduct = () => (product ??= loadProduct());

/** A story that begins with blank hosts. */
export const blankStory = (roles) => new Story(sharedProduct(), roles);

/** A story that begins with a healthy cluster. */
export async function builtStory(roles = { ...threeServers, n4: "agent" }) {
  const story = blankStory(roles);
  const run = await story.up();
  assert.ok(run.succeeded, run.output);
  return story;
}

/** The options for the command line that a failed run has printed. */
export const givenUpIn = ({ output }) => ({ giveUp: /BRAMBLE_GIVE_UP=(\S+)/.exec(output)[1].split(",") });
