import assert from "node:assert/strict";
import * as lab from "../lab/client";
import { member } from "./support/family";
import { starts, useHosts, withRole } from "./support/hosts";
import { agent, server, Stack } from "./support/stack";
import { addressAfter, soleHolder } from "./support/vip";
import { whileWriting } from "./support/writer";

describe(`load balancers in front of ${member.name}`, function () {
  this.bail(true);
  const hosts = useHosts(4);
  const [a, b, one, two] = hosts;
  const vip = addressAfter(two);
  let stack;

  before(async () => {
    stack = await Stack.create({ nodes: { a: server(a) }, api: { vip }, bootstrapHttp: false });
    await stack.up();
    await stack.connect();
  });
  after(() => stack.discard());

  it("take the address over from a running server, and an agent joins through them", () =>
    whileWriting(stack, [vip], async () => {
      const before = await starts(a);
      const balancers = { one: withRole("loadbalancer", one), two: withRole("loadbalancer", two) };
      Object.assign(stack.config.nodes, balancers, { b: agent(b) });
      await stack.up();
      assert.notEqual(await soleHolder(vip, [a, one, two]), a);
      assert.deepEqual(await stack.nodesThatAre("Ready"), ["a", "b"]);
      assert.deepEqual(await starts(a), before);
      await stack.assertNoDiff();
    }));

  it("outlast a power cut of the active one", () =>
    whileWriting(stack, [vip], async () => {
      await lab.off(await soleHolder(vip, [one, two]));
    }));
});
