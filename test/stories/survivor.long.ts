import assert from "node:assert/strict";
import * as lab from "../lab/client";
import { voters } from "./support/addresses";
import { on, useHosts } from "./support/hosts";
import { server, Stack } from "./support/stack";
import { whileWriting } from "./support/writer";

describe("three k3s servers, of which two are given up for lost", function () {
  this.bail(true);
  this.timeout("20m");
  const [a, b, c] = useHosts(3);
  let stack;

  before(async () => {
    const nodes = { a: server(a), b: server(b), c: server(c) };
    stack = await Stack.create({ nodes, bootstrapHttp: false, serverConfig: { disable: ["traefik"] } });
    await stack.up();
    await stack.connect();
  });
  after(() => stack.discard());

  it("go on from the survivor, and the two make no second cluster when their power is back", async () => {
    await whileWriting(stack, [lab.address(a)], async () => {
      await Promise.all([b, c].map((host) => lab.off(host)));
      await lab.eventually("a to lose its quorum", () =>
        on(a, "! k3s kubectl get --raw /readyz --request-timeout=3s"),
      );
      stack.config.nodes = { a: server(a) };
      stack.config.restore = { survivor: "a" };
      await stack.up();

      await Promise.all([b, c].map((host) => lab.on(host)));
      for (const host of [b, c]) {
        await lab.eventually(`${host} to refuse`, async () =>
          assert.match(
            await on(host, "journalctl -b -u k3s"),
            /etcd was reset or restored without this server/,
          ),
        );
        assert.equal(await on(host, "ss -Hltn sport = :2379"), "");
      }
    });
    assert.deepEqual(await voters(a), [lab.address(a)]);
  });
});
