import assert from "node:assert/strict";
import { hostNames } from "./support/hosts";
import { useOwnProject } from "./support/package";

describe("the package from npm pack, in a user's own project", () => {
  const own = useOwnProject("npm pack", ...hostNames(1));

  // Pulumi checks the program's types as it starts it. package.long.ts builds the cluster.
  it("previews a cluster on a host that is another resource's output", async () => {
    assert.match(await own.stack.preview(), /home-activate-only create/);
  });

  // The engine may still end such a run with an error of its own, about the Kubernetes provider.
  it("builds nothing under a --target that leaves it out", async () => {
    const { output } = await own.stack.pulumi("up", "--yes", "--skip-preview", "--target", "**::machine");
    assert.match(output, /machine created/);
    assert.doesNotMatch(output, /home-\S+ created|NODE +ROLE|TypeError|SyntaxError/);
  });
});
