// What a survey finds on a host.
import type { Problem } from "../base/findings";
import { type Facts, flag, list, number, oneOf, pairs, readFacts, text, type Values } from "./facts";

/**
 * What a host holds. "server" is a server that is no member of etcd. "unknown" means that the data disk is missing or
 * unreadable, so the host counts neither as blank nor as a member.
 */
export const dataKind = oneOf(
  "none",
  "etcd",
  "sqlite",
  "server",
  "agent",
  "balancer",
  "bootserver",
  "unknown",
);

/** The cluster as a server sees it. All three are empty from any host but a server whose API works. */
export const viewFacts = {
  /** The API's list of Nodes, as JSON. */
  nodes: text,
  /** etcd's list of members, as JSON. */
  members: text,
  /** The addresses of the members that do not answer this server. */
  silentMembers: list,
};

/** What the host holds, and how it is doing. A brief survey asks only this. */
export const stateFacts = {
  bootId: text,
  /** The address that the node would have in the cluster, if the host holds one. */
  address: text,

  /** From the active bundle. */
  settings: pairs,
  runtimeSettings: pairs,
  /** The last activation reached its end. */
  applied: flag,
  /** The staged bundle comes from a plan that chose to restore or to reset etcd, and has not been activated. */
  restorePlanned: flag,
  /** The same, for a plan that chose to reset etcd because members have new addresses. */
  movePlanned: flag,

  /** It has a cluster's software, or its data. */
  inUse: flag,
  data: dataKind,
  /** Why `data` is unknown. */
  dataProblem: text,
  /** What tells the host's cluster from any other. */
  clusterId: text,
  /** The hash of the cluster's certificate authority, if the software makes a new cluster's id from that. */
  caDigest: text,
  /** Its address, and etcd's size, when it was last Ready. */
  joinedAddress: text,
  joinedMembers: number,
  /** It is a member of etcd that has lost `joinedAddress`, and a member of the same cluster works there. */
  oldAddressWorks: flag,
  /** A run has chosen another member's data for a reset of etcd, so this member's must not serve again. */
  superseded: flag,
  running: flag,
  permit: flag,
  /** It has begun to found the cluster, and no run has seen its API work yet. */
  founding: flag,
  /** It is an etcd host with a quorum, or a server whose API works. */
  serving: flag,
  /** Why a server that runs is not serving, or gave no view of the cluster. */
  apiProblem: text,
  /** It is a member whose etcd works, although its API does not. */
  hasQuorum: flag,
  /** How new the data of a member that does not serve is. 0 from any other host, or if the database cannot be read. */
  revision: number,
  ...viewFacts,
};

export const releaseFacts = {
  /** The release files that this architecture needs, with * for any text; none if there is no release for it. */
  releaseFiles: list,
  /** The names that its container images may have, best first. */
  releaseImages: list,
};

/** From the mark. */
export const markFacts = { owner: text, stack: text, name: text };

/** What the whole survey says of every host. Each feature declares the further facts that it reads. */
export const surveyFacts = {
  ...stateFacts,
  ...releaseFacts,
  ...markFacts,
  architecture: text,
  machineId: text,
  /** In seconds since 1970. */
  clock: number,
  /** The host's end of the SSH connection. */
  sshAddress: text,
  /** As "interface address/prefix". */
  interfaces: list,
  /** The ids of the stacks whose destroy reached this host, and missed some other. */
  destroyed: list,
  /** A server's record of how the removals of other nodes ended. components/operator/returned.ts reads it. */
  removals: list,
  /** The version of a cluster's software that something other than Bramble has installed. */
  foreignVersion: text,

  /** The SHA-256 of each of the active bundle's files, by its path on the host. */
  digests: pairs,
  /** Those of the files that the service reads only when it starts. */
  restartFiles: list,
  /** The SHA-256 of each of the user's steps in the active bundle, by its name. */
  stepDigests: pairs,
  bundleDigest: text,
  /** Each way in which the host has strayed from its active bundle. */
  drift: list,
  rebootDue: flag,
  patchDue: flag,
  /** A patch has begun, and dpkg has not finished it. */
  halfUpgraded: flag,
  /** Its certificates are near their end, and activation renews them with a restart. */
  renewalDue: flag,
};

export type HostState = Values<typeof stateFacts>;

export type HostReport = Values<typeof surveyFacts> & {
  /** How many seconds the host's clock is ahead of this machine's. */
  skew: number;
  /** All that the host said, from which each feature reads its own. */
  facts: Facts;
};

/** What a node was last given. A survey reads it from the host, and the stack's state has it from the last run. */
export type Applied = Pick<
  HostReport,
  "settings" | "digests" | "restartFiles" | "stepDigests" | "bundleDigest"
>;

export const parseReport = (facts: Facts, skew = 0): HostReport => ({
  ...readFacts(surveyFacts, facts),
  skew,
  facts,
});

/**
 * With `silent`, the host may be off or out of order. Without it, the host answered and refused, as with a wrong login.
 */
export type SurveyResult<Report = HostReport> =
  | { report: Report; problem?: undefined; silent?: undefined }
  | { report?: undefined; problem: Problem; silent: boolean };

/** By node name. */
export type Survey<Report = HostReport> = Map<string, SurveyResult<Report>>;
