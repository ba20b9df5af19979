import type { local } from "@pulumi/command";
import type * as pulumi from "@pulumi/pulumi";
import { createHash } from "node:crypto";
import { isServer } from "../spec/schema";
import { type Context, fromSurvey, serverTargets, stopAt, target } from "./context";
import { operation } from "./operation";

/** The first resource to be made and the last to go: its delete is the destroy. No node has a delete. */
export function enrol(context: Context): local.Command {
  const { nodes, uninstall } = context.spec;
  return operation(context, {
    verb: "enrol",
    undo: "destroy",
    job: { targets: nodes.map((node) => target(context, node)), uninstall },
    shown: Object.fromEntries(nodes.map((node) => [`node/${node.name}`, `${node.role} at ${node.host}`])),
    after: [],
    secretResult: true,
  });
}

/** Changes whenever any node's orders do, as they do for a host that is blank or has drifted. */
const allOrders = ({ plan }: Context) => ({
  orders: createHash("sha256").update(JSON.stringify(plan.orders)).digest("hex").slice(0, 16),
});

export function recover(context: Context, roster: local.Command, after: pulumi.Resource): pulumi.Resource {
  const { spec, owner } = context;
  const stops = spec.nodes.map((node) => stopAt(node, spec, owner));
  return operation(context, {
    verb: "recover",
    job: roster.stdout.apply((roster) => ({
      servers: stops.filter(({ target }) => isServer(target)),
      agents: stops.filter(({ target }) => !isServer(target)),
      roster,
      readySeconds: spec.timeouts.readySeconds,
    })),
    shown: allOrders(context),
    after: [after],
    keep: fromSurvey(context, "orders"),
  });
}

export function label(context: Context, after: pulumi.Resource[]): pulumi.Resource {
  const marks = context.spec.nodes.map(({ name, labels, taints }) => [name, { labels, taints }]);
  return operation(context, {
    verb: "label",
    job: { servers: serverTargets(context) },
    shown: { nodes: JSON.stringify(Object.fromEntries(marks)), ...allOrders(context) },
    after,
    keep: fromSurvey(context, "orders"),
  });
}

export function retire(context: Context, roster: local.Command, after: pulumi.Resource): pulumi.Resource {
  const { uninstall, timeouts } = context.spec;
  return operation(context, {
    verb: "retire",
    job: roster.stdout.apply((roster) => ({
      servers: serverTargets(context),
      roster,
      uninstall,
      drainSeconds: timeouts.drainSeconds,
    })),
    after: [after],
  });
}
