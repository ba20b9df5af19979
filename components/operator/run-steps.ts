import { Failure } from "../base/findings";
import { isServer, declaredMembers } from "../config/roles";
import { describe } from "../model/describe";
import type { Target } from "../remote/target";
import { type FactsOf, visit } from "../remote/visit";
import { waitOutStall } from "./patience";
import { firstAnswer } from "./servers";

export interface ActivationOptions {
  digest: string;
  /** The servers and the etcd hosts, of whom the node may need something. */
  peers: Target[];
  /** Of the cluster that the node must end up in. */
  clusterId?: string;
  grant?: "found" | "restore" | "reset";
  drained?: boolean;
  /** For a blank server: return once it votes in etcd. Its next activation waits for the rest of its steps. */
  untilVoter?: boolean;
  /** Why etcd cannot spare the node, if the node must restart. */
  partition?: string;
  /** Nobody has looked for such a partition. */
  partitionUnknown?: boolean;
}

/** Nodes cannot log in to each other, so what one needs from another, such as a token, goes this way. */
function runErrand(
  target: Target,
  errand: string,
  { peers, clusterId = "" }: ActivationOptions,
): Promise<string> {
  const [name = "", of, question = ""] = errand.split(" ");
  const settings = { ERRAND: name, ERRAND_TEXT: question, ASKER: target.name, CLUSTER_ID: clusterId };
  const able = of === "member" ? declaredMembers(peers) : peers.filter(isServer);
  return waitOutStall(() =>
    firstAnswer(
      able.filter((peer) => peer.name !== target.name),
      async (peer) => (await visit(peer, "answer", settings, { seconds: 180 })).reply,
      `${describe(target)} could not get its ${name} from any ${of}.`,
    ),
  );
}

/**
 * Activates a node's staged bundle, and waits until it is Ready. The node may answer that it needs a
 * "demotion", a "drain" or a "partition-check" first, or a "patch" or a "reboot" afterwards.
 */
export async function runSteps(
  target: Target,
  options: ActivationOptions,
): Promise<FactsOf<"activate">["needs"]> {
  const settings = {
    DIGEST: options.digest,
    CLUSTER_ID: options.clusterId ?? "",
    GRANT: options.grant ?? ("" as const),
    DRAINED: options.drained ?? false,
    UNTIL_VOTER: options.untilVoter ?? false,
    PARTITION_UNKNOWN: options.partitionUnknown ?? false,
    PARTITION: options.partition ?? "",
  };
  const activate = (reply: string) => visit(target, "activate", { ...settings, ERRAND_REPLY: reply });
  const { needs, errand } = await activate("");
  if (needs !== "errand") return needs;
  const second = await activate(await runErrand(target, errand, options));
  if (second.needs === "errand")
    throw new Failure(
      `${describe(target)} was brought an empty reply to its errand.`,
      "Run `pulumi up` again.",
    );
  return second.needs;
}
