// From a checked config to a plan. This needs no Pulumi, and changes no host, but for `install`.
import { statSync } from "node:fs";
import { type Finding, refusal, refuseIfAny } from "../base/findings";
import { checkBundleSize } from "../config/limits";
import type { NodeSpec, Spec } from "../config/schema";
import type { Bundle, Tokens } from "../model/bundle";
import { type Identity, tokensSinceAdoption } from "../model/identity";
import { assess, type Situation } from "../model/situation";
import type { Inputs } from "../plan/inputs";
import { makePlan, type Plan, planFromConfig } from "../plan/plan";
import { type Recent, survey } from "../remote/survey";
import { renderBundle } from "../render/bundle";
import { checkPoolAgainstHosts } from "../workloads/check-add-ons";
import { type Adopted, checkAdoptedTokens, readAdopted } from "./adoption";
import { findBackup } from "./backup";
import { surveyRequestFor } from "./requests";
import { checkLoadBalancers } from "./services";

export interface PlanOptions {
  /** Whether to ask the hosts. */
  survey: boolean;
  recent?: Recent;
  /** Whether a server may be given restic, to read a backup. Never at a preview. */
  install?: boolean;
  /** Gives what the stack knows of a cluster that it took over. `read` is what was just found on a server or in a backup. */
  adopted(read?: Adopted): Promise<Adopted>;
}

export interface LoadedPlan {
  plan: Plan;
  /** Missing without a survey. */
  situation?: Situation;
  tokens: Tokens;
  /** The server tokens that older snapshots may need, oldest first. */
  earlierTokens?: string[];
  /** The id of the cluster whose hosts `adopt` takes over. */
  adopting?: string;
  bundleOf(node: NodeSpec): Bundle;
}

/** The file is needed only while the servers are blank. */
function checkSnapshotFile({ restore: { snapshot } }: Spec, plan: Plan): Finding[] {
  if (
    !snapshot ||
    !plan.surveyed ||
    plan.clusterId ||
    statSync(snapshot, { throwIfNoEntry: false })?.isFile()
  )
    return [];
  return [
    refusal({
      code: "snapshot-missing",
      key: "restore.snapshot",
      cause: `there is no file ${snapshot}.`,
      remedy: "A relative path starts at the folder of Pulumi.yaml.",
    }),
  ];
}

export async function loadPlan(
  { spec, local, manifests }: Inputs,
  identity: Identity,
  options: PlanOptions,
): Promise<LoadedPlan> {
  const { owner } = identity;
  const surveyed = options.survey
    ? await survey(
        spec.nodes.map((node) => surveyRequestFor({ spec, owner }, node)),
        options.recent,
      )
    : undefined;

  const backup = await findBackup(spec, local, identity, surveyed, options.install ?? false);
  const adopted = await options.adopted(
    backup.adopted ?? (spec.adopt && surveyed ? await readAdopted(spec, identity, surveyed) : undefined),
  );
  const adopting = spec.adopt ? adopted.authority : undefined;
  const tokens = adopted.tokens ? tokensSinceAdoption(spec, identity, adopted.tokens) : identity.tokens;
  const earlierTokens = [
    ...new Set([adopted.tokens?.server ?? [], identity.history?.serverTokens ?? []].flat()),
  ].filter((token) => token !== tokens.server);
  const bundles = new Map(
    spec.nodes.map((node) => [node.name, renderBundle(spec, node, { ...identity, tokens, local })]),
  );
  const bundleOf = (node: NodeSpec) => bundles.get(node.name) as Bundle;
  refuseIfAny(spec.nodes.flatMap((node) => checkBundleSize(node.name, bundleOf(node).plain)));

  const situation = surveyed && assess(spec, surveyed, owner.id, bundleOf, adopting);
  const plan = situation ? makePlan(situation, local, new Date().toISOString()) : planFromConfig(spec);
  const findings = [
    ...plan.findings,
    ...(situation ? checkPoolAgainstHosts(situation) : []),
    ...(await checkLoadBalancers({ spec, plan, owner }, manifests, situation?.cluster !== undefined)),
    ...checkAdoptedTokens(spec, adopted),
    ...checkSnapshotFile(spec, plan),
    ...backup.findings,
  ];
  return { plan: { ...plan, findings }, situation, tokens, earlierTokens, adopting, bundleOf };
}
