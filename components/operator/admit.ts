import { Failure } from "../base/findings";
import type { Jobs } from "./jobs";
import { runSteps } from "./run-steps";

/**
 * Starts a new cluster's servers, one at a time. etcd can take the next member as soon as the last one votes, which is
 * well before its node is Ready. Each server's steps go on meanwhile, and its activation sees them to their end.
 */
export async function admit({ servers, peers, clusterId }: Jobs["admit"]): Promise<void> {
  const [founder, ...others] = servers;
  if (!founder) return;
  const voters = [founder];
  for (const server of others) {
    try {
      await runSteps(server.target, { digest: server.digest, peers, clusterId, untilVoter: true });
    } catch (error) {
      if (!(error instanceof Failure)) throw error;
      // The cause may lie with an earlier server, whose steps have failed since it began to vote.
      const causes = [error.message];
      for (const { target, digest } of voters) {
        await runSteps(target, { digest, peers, clusterId }).catch((earlier: Error) =>
          causes.unshift(earlier.message),
        );
      }
      throw new Failure(causes.join("\n\n"));
    }
    voters.push(server);
  }
}
