import { describe, type Target } from "../ssh/target";
import { visit } from "../ssh/visit";
import type { Jobs } from "./jobs";
import { progress } from "./progress";

export async function runSteps(
  target: Target,
  digest: string,
  cluster: { authority: string } | { permit: boolean },
) {
  const settings = {
    DIGEST: digest,
    AUTHORITY: "authority" in cluster ? cluster.authority : "",
    FOUND: "permit" in cluster && cluster.permit,
  };
  await visit(target, "activate", { settings, onStep: progress });
}

/** Makes the staged bundle the node's own, and waits until it is Ready in this cluster. */
export async function activate({ target, digest, authority }: Jobs["activate"]): Promise<void> {
  if (!process.env.orders) return progress(`${describe(target)} is offline, and was left as it is`);
  await runSteps(target, digest, { authority });
}
