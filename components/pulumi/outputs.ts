import * as pulumi from "@pulumi/pulumi";
import type { NodeSpec } from "../config/schema";
import { compactCloudConfig, formatUserData } from "../model/user-data";
import type { Context } from "./context";

export interface NodeSummary {
  host: string;
  role: NodeSpec["role"];
  /** Its address in the cluster. */
  address: string;
}

function byNode<T>(context: Context, valueOf: (node: NodeSpec) => T): pulumi.Output<Record<string, T>> {
  return context.whenSettled(
    Object.fromEntries(context.spec.nodes.map((node) => [node.name, valueOf(node)])),
  );
}

export const nodeSummaries = (context: Context): pulumi.Output<Record<string, NodeSummary>> =>
  byNode(context, ({ name, host, role, address }) => ({
    host,
    role,
    address: context.plan.addresses[name] ?? address ?? host,
  }));

export const userData = (context: Context): pulumi.Output<Record<string, string>> =>
  pulumi.secret(byNode(context, (node) => formatUserData(compactCloudConfig(context.bundleOf(node)))));
