import type { HostFile, Settings, Tokens } from "./bundle/types";
import type { Finding } from "./findings";
import type { NodeSpec, Spec } from "./spec/schema";

/** What Bramble needs from a flavour of Kubernetes. Its scripts are in scripts/<name>/. */
export interface Distribution {
  /** Faults of the spec that only this distribution knows. */
  check(spec: Spec): Finding[];
  /** Faults that matter only while there is no cluster yet. */
  checkFounding(spec: Spec): Finding[];
  files(spec: Spec, node: NodeSpec, tokens: Tokens): HostFile[];
  settings(spec: Spec, node: NodeSpec): Settings;
  /** Where each token lies on the nodes that hold it. */
  tokenPaths: Record<keyof Tokens, string>;
}
