import type { Jobs } from "./jobs";
import { runSteps } from "./run-steps";

/**
 * Starts a new cluster's servers, one at a time. etcd can take the next member as soon as the last one votes, which is
 * well before its node is Ready. Each server's steps go on meanwhile, and its activation sees them to their end.
 */
export async function admit({ servers, peers, clusterId }: Jobs["admit"]): Promise<void> {
  for (const { target, digest } of servers)
    await runSteps(target, { digest, peers, clusterId, untilVoter: true });
}
