import fc from "fast-check";
import assert from "node:assert/strict";
import { Model, names } from "./support/model";

const name = fc.constantFrom(...names);
const event = fc.oneof(
  {
    weight: 4,
    arbitrary: fc.record({ kind: fc.constant("up"), steps: fc.constantFrom(1, 2, 3, 4, 5, 99, 99, 99, 99) }),
  },
  {
    weight: 5,
    arbitrary: fc.record({
      kind: fc.constantFrom("server", "agent", "remove", "off", "on", "stop", "reimage"),
      name,
    }),
  },
  { weight: 1, arbitrary: fc.record({ kind: fc.constant("configure") }) },
);

const effects = {
  up: (model, { steps }) => model.up(steps),
  server: (model, { name }) => (model.roles[name] = "server"),
  agent: (model, { name }) => (model.roles[name] = "agent"),
  remove: (model, { name }) => delete model.roles[name],
  configure: (model) => model.maxPods++,
  off: (model, { name }) => (model.hosts[name].on = false),
  on: (model, { name }) =>
    Object.assign(model.hosts[name], { on: true, running: Boolean(model.hosts[name].spec) }),
  stop: (model, { name }) => (model.hosts[name].running = false),
  reimage: (model, { name }) => (model.hosts[name] = { on: true, running: false, spec: undefined }),
};

describe("the plan, over random edits and faults", () => {
  it("never founds twice, and never costs etcd its quorum", function () {
    this.timeout(600_000);
    let restarts = 0;
    const property = fc.property(fc.array(event, { minLength: 10, maxLength: 25 }), (events) => {
      const model = new Model();
      for (const event of events) {
        const { founded, foundings } = model;
        effects[event.kind](model, event);
        assert.ok(!founded || model.foundings === foundings, "founded a second cluster");
      }
      restarts += model.restarts;
    });
    fc.assert(property, { seed: 20261225, numRuns: Number(process.env.BRAMBLE_PLAN_RUNS ?? 150) });
    assert.ok(restarts > 20, "the runs hardly reached a restart");
  });
});
