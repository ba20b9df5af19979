import type { Target } from "../ssh/target";
import { visit } from "../ssh/visit";
import { progress } from "./progress";

export interface Terms {
  digest: string;
  /** Of the cluster that the node must end up in. */
  authority?: string;
  grant?: "found" | "restore" | "reset";
  drained?: boolean;
}

/**
 * Activates a node's staged bundle, and waits until it is Ready. The node may answer that it needs a
 * "demotion" or a "drain" first, or a "reboot" afterwards.
 */
export async function runSteps(
  target: Target,
  { digest, authority, grant, drained }: Terms,
): Promise<string> {
  const settings = { DIGEST: digest, AUTHORITY: authority, GRANT: grant, DRAINED: drained };
  return (await visit(target, "activate", { settings, onStep: progress })).needs?.[0] ?? "";
}
