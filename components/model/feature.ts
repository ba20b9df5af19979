import type { Finding } from "../base/findings";
import type { NodeSpec, Spec } from "../config/schema";
import type { Action } from "./actions";
import type { HostFile, LocalFiles, Settings, TextSettings, Tokens } from "./bundle";
import type { FactTable } from "./facts";
import type { Applied } from "./report";
import type { ReachableNode, Situation } from "./situation";

/**
 * One concern's part in each stage of the flow. All of it is pure. Its part on the node is a step, and a
 * file in scripts/lib with any of the hooks that `run_hooks` lists.
 */
export interface Feature {
  /** Faults of the spec. */
  check?(spec: Spec): Finding[];
  /** The text files that it needs from the user's machine, by the config key that names each. */
  localPaths?(spec: Spec): Record<string, string>;
  files?(spec: Spec, node: NodeSpec, materials: { local: LocalFiles; tokens: Tokens }): HostFile[];
  /** Steps and other scripts that only the nodes which use it get, by path in the bundle. */
  scripts?(spec: Spec, node: NodeSpec): Record<string, string>;
  /** For the steps and the survey. Never a secret: preview shows them. */
  settings?(spec: Spec, node: NodeSpec): Settings;
  /** What preview calls its settings when they change. A setting with no title is not named. */
  titles?: Record<string, string>;
  /** The host's own values for those settings, where they may differ from what it was last given. */
  valuesOnHost?(spec: Spec, node: ReachableNode): TextSettings;
  /** Settings that rest on the survey. They must stay the same from run to run until there is work to do. */
  runtimeSettings?(situation: Situation, node: ReachableNode): Settings;
  /** Secrets to mask in what the steps print. */
  masks?(spec: Spec, node: NodeSpec, local: LocalFiles): string[];
  /** What it reads of a survey, beside the facts in report.ts. Its `survey_` hook reports them. */
  facts?: FactTable;
  /** What it will do to a host that the user should know of beforehand. */
  actions?(situation: Situation, node: ReachableNode): Action[];
  /** The same for a preview with no survey. `before` are the settings of the last run, unless the node is new. */
  actionsWithoutSurvey?(spec: Spec, node: NodeSpec, before?: Applied["settings"]): Action[];
  /** What else happens to a node that has joined, if its steps are run for any reason. */
  sideEffects?(situation: Situation, node: ReachableNode): Action[];
  /** Faults of the hosts, as the survey saw them. */
  checkHosts?(situation: Situation): Finding[];
}
