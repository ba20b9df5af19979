import type { HostState } from "./report";

export interface KubeNode {
  name: string;
  resourceVersion: string;
  labels: Record<string, string>;
  annotations: Record<string, string>;
  unschedulable: boolean;
  taints: { key: string; value?: string; effect: string }[];
  bootId?: string;
  version?: string;
  conditions: { type: string; status: string; message?: string }[];
  ready: boolean;
  address?: string;
}

export interface Member {
  /** The name of the member's node. In every distribution, a member's name is the node's with a random suffix. */
  name: string;
  /** etcd's name for it, which is empty until it has first started. */
  id: string;
  address: string;
  voter: boolean;
  silent: boolean;
}

/** The cluster, as one of its servers sees it. */
export interface ClusterView {
  nodes: KubeNode[];
  members: Member[];
}

/** As the API gives it, which leaves out whatever is empty. */
interface ListedNode {
  metadata: Pick<KubeNode, "name" | "resourceVersion"> & Partial<Pick<KubeNode, "labels" | "annotations">>;
  spec: Partial<Pick<KubeNode, "unschedulable" | "taints">>;
  status: {
    nodeInfo?: { bootID: string; kubeletVersion?: string };
    conditions?: KubeNode["conditions"];
    addresses?: { type: string; address: string }[];
  };
}

/** As etcd gives it. */
interface ListedMember {
  name?: string;
  peerURLs: [string, ...string[]];
  isLearner?: boolean;
}

const kubeNode = ({
  metadata: { name, resourceVersion, labels = {}, annotations = {} },
  spec: { unschedulable = false, taints = [] },
  status: { nodeInfo, conditions = [], addresses = [] },
}: ListedNode): KubeNode => ({
  name,
  resourceVersion,
  labels,
  annotations,
  unschedulable,
  taints,
  bootId: nodeInfo?.bootID,
  version: nodeInfo?.kubeletVersion,
  conditions: conditions.map(({ type, status, message }) => ({ type, status, message })),
  ready: conditions.some(({ type, status }) => type === "Ready" && status === "True"),
  address: addresses.find(({ type }) => type === "InternalIP")?.address,
});

const member = ({ name = "", peerURLs: [url], isLearner }: ListedMember): Omit<Member, "silent"> => ({
  name: name.replace(/-[0-9a-f]{8}$/, ""),
  id: name,
  address: new URL(url).hostname.replace(/[[\]]/g, ""),
  voter: !isLearner,
});

/** From the API's list of Nodes. */
export const parseNodes = (json: string): KubeNode[] => JSON.parse(json).items.map(kubeNode);

/** From etcd's list of members. */
export const parseMembers = (json: string): Omit<Member, "silent">[] => JSON.parse(json).members.map(member);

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
