import type * as pulumi from "@pulumi/pulumi";
import { isServer } from "../config/roles";
import { type Context, runtimeDigest, serverTargets } from "./context";
import { operation, shownAs } from "./operation";

/** Only a stack with rotate.secretsKey has this resource. Returns what later resources must wait for. */
export function rotateKey(context: Context, after: pulumi.Resource): pulumi.Resource {
  const { rotate, nodes } = context.spec;
  if (rotate.secretsKey === undefined) return after;
  return operation(context, {
    verb: "rotate-key",
    job: { servers: serverTargets(context), listed: nodes.map(({ name }) => name) },
    // It runs again after a restore, which may bring the old key back.
    shown: { asked: `${rotate.secretsKey}`, orders: runtimeDigest(context, nodes.filter(isServer)) },
    after: [after],
    preview: { hides: ["stdin", ...shownAs("orders")] },
  });
}
