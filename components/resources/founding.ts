import * as pulumi from "@pulumi/pulumi";
import { randomUUID } from "node:crypto";
import { type Finding, refusal, refuseIfAny } from "../findings";
import type { Founded } from "../operator/found";
import type { Plan } from "../plan/plan";
import { valueOf } from "../spec/arguments";
import { isServer } from "../spec/schema";
import { type Context, stopAt } from "./context";
import { operation } from "./operation";

/** Whether the servers still hold the cluster that an earlier run founded. */
function checkStillThere(plan: Plan, founded: Founded): Finding[] {
  if (!plan.surveyed || plan.authority === founded.authority) return [];
  const seen = plan.authority ? "its servers are now in another one" : "every declared server is blank";
  return [
    refusal(
      `This stack has a cluster, but ${seen}. Bramble never founds a second one.`,
      "Put a server that holds its data back in `nodes`. To give the cluster up, run `pulumi destroy`.",
    ),
  ];
}

/** The one resource that may found. Its inputs never change, so it runs once in the life of a stack. */
export async function found(context: Context, after: pulumi.Resource[]) {
  const { spec, owner, plan } = context;
  const run = randomUUID();
  const resource = operation(context, {
    verb: "found",
    job: {
      servers: spec.nodes
        .filter(isServer)
        .map((node) => ({ ...stopAt(node, spec, owner), digest: context.bundleOf(node).digest })),
    },
    shown: { leader: plan.leader.name, run },
    after,
    keep: ["environment", "stdin"],
  });

  const result = resource.stdout.apply((json): Founded => JSON.parse(json));
  const founded = await valueOf(result);
  if (founded && founded.run !== run) refuseIfAny(checkStillThere(plan, founded));
  return { resource, authority: result.authority };
}
