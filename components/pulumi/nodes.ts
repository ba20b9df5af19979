import type { local } from "@pulumi/command";
import * as pulumi from "@pulumi/pulumi";
import { isServer, runsDistribution } from "../config/roles";
import type { NodeSpec } from "../config/schema";
import { has } from "../model/actions";
import { filePrefix, uninstallSettings } from "../operator/jobs";
import { target } from "../operator/requests";
import { wordsOf } from "../plan/preview";
import { parseRoster } from "../operator/roster";
import type { Waves } from "../plan/waves";
import { type Context, fromSurvey, peerTargets } from "./context";
import { allInputs, operation, shownAs } from "./operation";
import { onceMade } from "./unknown";

/** An offline node keeps its saved inputs, so that its changes are still pending when it is back. */
function keep(context: Context, node: NodeSpec): string[] {
  const offline = context.plan.surveyed && !context.plan.runtimeSettings[node.name];
  return offline ? allInputs : fromSurvey(context, "orders");
}

/** The node's line in the preview, without what other operations do. Missing if the plan cannot tell. */
function activation({ plan }: Context, node: NodeSpec): string | undefined {
  const { actions = [] } = plan.hosts.find(({ name }) => name === node.name) ?? {};
  if (has(actions, "unknown")) return undefined;
  return wordsOf(actions.filter(({ kind }) => !["label", "offline"].includes(kind)));
}

/** Where the plan cannot tell whether a node changes, its digest still can. */
const bookkeeping = (context: Context, node: NodeSpec): string[] =>
  activation(context, node) === undefined ? shownAs("staged") : shownAs("staged", "digest", "orders");

const shown = (context: Context, node: NodeSpec) => ({
  digest: context.whenSettled(context.bundleOf(node).digest),
  orders: context.plan.runtimeSettings[node.name] ?? "",
});

/** They go beside a server's bundle, and are no part of it: no card holds them, and they change no digest. */
const earlierTokens = ({ earlierTokens: tokens = [] }: Context, node: NodeSpec): Record<string, string> =>
  isServer(node) && tokens.length > 0 ? { "earlier-tokens": `${tokens.join("\n")}\n` } : {};

/** By node name. */
export type Stages = Map<string, local.Command>;

export function stage(context: Context, roster: local.Command): Stages {
  const { spec } = context;
  const enrolled = onceMade(roster.stdout).apply((json) => parseRoster(json).enrolled);
  const entries = spec.nodes.map((node) => {
    const { plain, secret } = context.bundleOf(node);
    const files = Object.entries(plain).map(([path, text]) => [filePrefix + path, text]);
    const resource = operation(context, {
      verb: "stage",
      node: node.name,
      job: enrolled.apply((enrolled) => ({
        target: target(context, node),
        secretFiles: { ...secret, ...earlierTokens(context, node) },
        artifacts: spec.artifacts,
        claim: {
          ADOPT: context.adopting ?? "",
          STACK: context.owner.stack,
          WIPE: node.wipe,
          ...uninstallSettings(node.wipe ? spec.uninstall : { deleteVolumes: false, deleteSnapshots: false }),
        },
        enrolled,
      })),
      shown: { ...Object.fromEntries(files), ...shown(context, node) },
      after: [roster],
      preview: { hides: bookkeeping(context, node) },
      keep: keep(context, node),
    });
    return [node.name, resource] as const;
  });
  return new Map(entries);
}

/** Activates the waves in turn, and returns the last. A load balancer is in no cluster, and needs no cluster id. */
export function activate(
  context: Context,
  waves: Waves,
  stages: Stages,
  after: pulumi.Resource[],
  clusterId: pulumi.Input<string> = "",
): pulumi.Resource[] {
  let earlier = after;
  for (const wave of waves.filter((nodes) => nodes.length > 0)) {
    earlier = wave.map((node) =>
      operation(context, {
        verb: "activate",
        node: node.name,
        job: pulumi.output(clusterId).apply((clusterId) => ({
          target: target(context, node),
          digest: context.bundleOf(node).digest,
          clusterId,
          peers: runsDistribution(node) ? peerTargets(context) : [],
          drainSeconds: context.spec.timeouts.drainSeconds,
        })),
        // Every staging is activated, even where an edit was taken back: a run that was killed may have applied it.
        shown: { ...shown(context, node), staged: (stages.get(node.name) as local.Command).stdout },
        after: earlier,
        preview: { hides: ["stdin", ...bookkeeping(context, node)], does: activation(context, node) },
        keep: keep(context, node),
      }),
    );
  }
  return earlier;
}
