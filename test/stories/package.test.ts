import assert from "node:assert/strict";
import { hostNames } from "./support/hosts";
import { useOwnProject } from "./support/package";

describe("the package from npm pack, in a user's own project", () => {
  const own = useOwnProject("npm pack", ...hostNames(1));

  // Pulumi checks the program's types as it starts it. package.long.ts builds the cluster.
  it("previews a cluster on a host that is another resource's output", async () => {
    assert.match(await own.stack.preview(), /home-activate-only create/);
  });

  it("makes that resource alone under --target", async () => {
    const output = await own.stack.up("--target", "**::machine");
    assert.match(output, /machine created/);
    assert.doesNotMatch(output, /home-\S+ created|NODE +ROLE/);
  });
});
