import type { NetbootSpec } from "../../config/keys/netboot";
import type { Spec } from "../../config/schema";

/**
 * A boot server's features get the stack's spec with the boot server as its only node. Any other stack is refused
 * before they are asked.
 */
export const netbootOf = (spec: Spec): NetbootSpec => spec.netboot as NetbootSpec;
