import type * as pulumi from "@pulumi/pulumi";
import { filePrefix, uninstallSettings } from "../operator/jobs";
import type { NodeSpec } from "../spec/schema";
import { type Context, fromSurvey, serverTargets, target } from "./context";
import { operation } from "./operation";

/** An offline node keeps its saved inputs, so that its changes are still pending when it is back. */
function keep(context: Context, node: NodeSpec): string[] {
  const offline = context.plan.surveyed && !context.plan.orders[node.name];
  return offline ? ["environment", "stdin"] : fromSurvey(context, "orders");
}

const shown = (context: Context, node: NodeSpec) => ({
  digest: context.whenSettled(context.bundleOf(node).digest),
  orders: context.plan.orders[node.name] ?? "",
});

export function stage(context: Context, after: pulumi.Resource): pulumi.Resource[] {
  const { spec } = context;
  return spec.nodes.map((node) => {
    const { plain, secret } = context.bundleOf(node);
    const files = Object.entries(plain).map(([path, text]) => [filePrefix + path, text]);
    return operation(context, {
      verb: "stage",
      node: node.name,
      job: {
        target: target(context, node),
        secretFiles: secret,
        artifacts: spec.artifacts,
        claim: {
          ADOPT: context.adopting,
          STACK: context.owner.stack,
          WIPE: node.wipe,
          ...(node.wipe ? uninstallSettings(spec.uninstall) : {}),
        },
      },
      shown: { ...Object.fromEntries(files), ...shown(context, node) },
      after: [after],
      keep: keep(context, node),
    });
  });
}

/** Returns the last wave. */
export function activate(
  context: Context,
  authority: pulumi.Output<string>,
  after: pulumi.Resource,
): pulumi.Resource[] {
  let earlier = [after];
  for (const wave of context.plan.waves.filter((nodes) => nodes.length > 0)) {
    earlier = wave.map((node) =>
      operation(context, {
        verb: "activate",
        node: node.name,
        job: authority.apply((authority) => ({
          target: target(context, node),
          digest: context.bundleOf(node).digest,
          authority,
          servers: serverTargets(context),
          drainSeconds: context.spec.timeouts.drainSeconds,
        })),
        shown: shown(context, node),
        after: earlier,
        keep: keep(context, node),
      }),
    );
  }
  return earlier;
}
