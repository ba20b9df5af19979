import { Unreachable } from "../ssh/diagnose";
import type { Target } from "../ssh/target";
import { visit } from "../ssh/visit";
import { progress } from "./progress";

/** Stops a node for good and marks its host as released. False if the host cannot be reached. */
export async function release(target: Target): Promise<boolean> {
  try {
    await visit(target, "release", { seconds: 600 });
    return true;
  } catch (error) {
    if (!(error instanceof Unreachable)) throw error;
    progress(`warning: ${error.message.split("\n")[0]} It was not uninstalled.`);
    return false;
  }
}
