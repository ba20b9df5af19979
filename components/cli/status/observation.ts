// What `bramble status` has found, as plain data. The rows and the problems are both made from it.
import type { Finding, Problem } from "../../base/findings";
import type { Role } from "../../config/roles";
import { type ClusterView, clusterView, type KubeNode } from "../../model/cluster-view";
import type { HostReport } from "../../model/report";
import { clusterIdOf, hasJoined, type SurveyedNode } from "../../model/situation";

/** It holds nothing of the node's login, so it is safe to print. */
export interface ListedNode {
  name: string;
  host: string;
  role: Role;
}

/** Why a node gave no report. */
export interface Absence extends Problem {
  code: "unreachable" | "other-machine" | "blank-host" | "unreadable";
}

export type Answer = ListedNode & ({ report: HostReport; digest?: string } | { absence: Absence });

export interface ReportingNode extends SurveyedNode {
  /** The digest of the bundle that it should run, if the state has one. */
  digest?: string;
}

export interface Observation {
  /** The stack's nodes, in its order. A netboot stack has none. */
  listed: ListedNode[];
  reporting: ReportingNode[];
  absent: (ListedNode & { absence: Absence })[];
  /** The names of the nodes whose entries have been deleted. */
  departed: string[];
  /** What there is to say of the removed nodes that have turned up again. */
  returned?: Finding[];
  /** Missing while no server's API works. */
  cluster?: ClusterView;
  /** Only for a netboot stack, whose API is all that can be asked. `problem` is why it did not answer. */
  netboot?: { problem?: Problem };
}

export function observe(answers: Answer[], departed: string[] = []): Observation {
  const answered = answers.filter((answer) => "report" in answer);
  const reports = answered.map(({ report }) => report);
  // The script reports only on a host that has the node's own mark.
  const reporting = answered.map((node): ReportingNode => ({
    ...node,
    standing: "ours",
    report: { ...node.report, clusterId: clusterIdOf(node.report, reports) },
  }));
  return {
    listed: answers.map(({ name, host, role }) => ({ name, host, role })),
    reporting,
    absent: answers.filter((answer) => "absence" in answer),
    departed,
    cluster: clusterView(reporting.filter(hasJoined).map(({ report }) => report)),
  };
}

export const registered = ({ cluster }: Observation, name: string): KubeNode | undefined =>
  cluster?.nodes.find((node) => node.name === name);

/** The cluster's Nodes that the stack does not list. */
export const unlistedNodes = ({ cluster, listed }: Observation): KubeNode[] =>
  cluster?.nodes.filter((node) => !listed.some(({ name }) => name === node.name)) ?? [];
