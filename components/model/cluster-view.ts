import { z } from "zod";
import type { HostState } from "./report";

const strings = z.record(z.string(), z.string()).default({});

const kubeNode = z
  .object({
    metadata: z.object({
      name: z.string(),
      resourceVersion: z.string(),
      labels: strings,
      annotations: strings,
    }),
    spec: z.object({
      unschedulable: z.boolean().default(false),
      taints: z
        .array(z.looseObject({ key: z.string(), value: z.string().optional(), effect: z.string() }))
        .default([]),
    }),
    status: z.object({
      nodeInfo: z.object({ bootID: z.string(), kubeletVersion: z.string().optional() }).optional(),
      conditions: z
        .array(z.object({ type: z.string(), status: z.string(), message: z.string().optional() }))
        .default([]),
      addresses: z.array(z.object({ type: z.string(), address: z.string() })).default([]),
    }),
  })
  .transform(({ metadata, spec, status }) => ({
    ...metadata,
    ...spec,
    bootId: status.nodeInfo?.bootID,
    version: status.nodeInfo?.kubeletVersion,
    conditions: status.conditions,
    ready: status.conditions.some(({ type, status }) => type === "Ready" && status === "True"),
    address: status.addresses.find(({ type }) => type === "InternalIP")?.address,
  }));

const member = z
  .object({
    name: z.string().default(""),
    peerURLs: z.array(z.string()).min(1),
    isLearner: z.boolean().default(false),
  })
  .transform(({ name, peerURLs, isLearner }) => ({
    /** The name of the member's node. In every distribution, a member's name is the node's with a random suffix. */
    name: name.replace(/-[0-9a-f]{8}$/, ""),
    /** etcd's name for it, which is empty until it has first started. */
    id: name,
    address: new URL(peerURLs[0] ?? "").hostname.replace(/[[\]]/g, ""),
    voter: !isLearner,
  }));

const nodeList = z.object({ items: z.array(kubeNode) });
const memberList = z.object({ members: z.array(member) });

export type KubeNode = z.output<typeof kubeNode>;
export type Member = z.output<typeof member> & { silent: boolean };

/** The cluster, as one of its servers sees it. */
export interface ClusterView {
  nodes: KubeNode[];
  members: Member[];
}

/** From the API's list of Nodes. */
export const parseNodes = (json: string): KubeNode[] => nodeList.parse(JSON.parse(json)).items;

/** From etcd's list of members. */
export const parseMembers = (json: string): z.output<typeof member>[] =>
  memberList.parse(JSON.parse(json)).members;

export function clusterView(
  reports: Pick<HostState, "nodes" | "members" | "silentMembers">[],
): ClusterView | undefined {
  const report = reports.find(({ nodes, members }) => nodes && members);
  if (!report) return undefined;
  const members = parseMembers(report.members);
  return {
    nodes: parseNodes(report.nodes),
    members: members.map((each) => ({ ...each, silent: report.silentMembers.includes(each.address) })),
  };
}

/** The member that is, or was meant to become, the node of this name and address. */
export const memberOf = ({ members }: ClusterView, name: string, address?: string): Member | undefined =>
  members.find((each) => (each.name ? each.name === name : each.address === address));
