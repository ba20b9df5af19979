export { Cluster } from "./cluster";
export type { ClusterArgs } from "./spec/arguments";
export type { NodeSummary } from "./resources/outputs";
export { readStackConfig } from "./spec/stack-config";
