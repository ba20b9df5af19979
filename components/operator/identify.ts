// What is at the address of a node that the stack has recorded.
import { Failure, type Problem } from "../base/findings";
import { describe } from "../model/describe";
import { HostKeyChanged, Off } from "../remote/diagnose";
import type { Target } from "../remote/target";
import { questionSeconds, visit } from "../remote/visit";

export interface Identified {
  target: Target;
  /**
   * - node: the node that was expected
   * - blank: a host that holds no cluster, and so nothing of that node
   * - other: some other node or machine, so the expected one may be alive elsewhere
   * - off: nothing at all answered
   * - unknown: the host could not be asked, and may well be alive
   */
  presence: "node" | "blank" | "other" | "off" | "unknown";
  /** Why the node was not found. */
  problem?: Problem;
  /** The host's name in this stack, which is another node's if addresses have been swapped. */
  markedAs?: string;
  /** Whether a run of this stack has left a bundle there. Missing if the host did not say. */
  staged?: boolean;
  /** The roster's `enrolled`, as the host last got it. */
  enrolled?: string;
  /** The host holds etcd's data. */
  holdsEtcdData?: boolean;
  /** A server's record of how the removals of other nodes ended. */
  removals?: string[];
}

function unanswered(target: Target, error: unknown): Identified {
  if (!(error instanceof Failure)) throw error;
  const presence = error instanceof Off ? "off" : error instanceof HostKeyChanged ? "other" : "unknown";
  return { target, presence, problem: error.problem };
}

async function readMark(target: Target): Promise<Identified> {
  const { owner, stack, name, staged, enrolled, data, inUse, removals } = await visit(
    target,
    "identify",
    {},
    { seconds: questionSeconds },
  );
  const markedAs = owner === target.owner ? name : undefined;
  const host = {
    target,
    markedAs,
    staged,
    enrolled,
    holdsEtcdData: data === "etcd",
    removals,
  };
  if (markedAs === target.name) return { ...host, presence: "node" };
  if (!inUse) return { ...host, presence: "blank" };

  const whose = markedAs ? "this stack" : `another cluster, made by a stack named ${stack}`;
  const holder = owner ? `node ${name} of ${whose}` : "a node of a cluster that Bramble did not make";
  return {
    ...host,
    presence: "other",
    problem: { cause: `The host at the address of ${describe(target)} is ${holder}.` },
  };
}

export const identify = (target: Target): Promise<Identified> =>
  readMark(target).catch((error: unknown) => unanswered(target, error));
