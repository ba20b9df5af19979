import type * as pulumi from "@pulumi/pulumi";
import { createHash } from "node:crypto";
import { isServer, traitsOf } from "../config/roles";
import type { NodeSpec, Spec } from "../config/schema";
import { type Action, has } from "../model/actions";
import type { Owner } from "../model/bundle";
import type { Staged } from "../operator/jobs";
import type { LoadedPlan } from "../operator/load-plan";
import { surveyRequestFor, target } from "../operator/requests";
import type { SeenVm } from "../plan/machines/vms";
import { withoutLastChange } from "../plan/runtime-settings";
import type { KubeObject } from "../workloads/objects";
import { type Scope, shownAs } from "./operation";

/** All that the phases turn into resources. */
export interface Context extends Scope, LoadedPlan {
  spec: Spec;
  owner: Owner;
  /** The resources that keep the stack's id and an adopted cluster's tokens. A destroy that stops must leave them. */
  records: pulumi.Resource[];
}

export const serverTargets = (context: Context) =>
  context.spec.nodes.filter(isServer).map((node) => target(context, node));

export const peerTargets = (context: Context) =>
  context.spec.nodes
    .filter((node) => traitsOf(node).phase === "control-plane")
    .map((node) => target(context, node));

/** What comes from the survey stays as it was saved, when there was no survey. */
export const fromSurvey = ({ plan }: Context, ...keys: string[]): string[] =>
  plan.surveyed ? [] : shownAs(...keys);

/** The names of the hosts that have an action of that kind. */
export const hostsWith = ({ plan }: Context, kind: Action["kind"]): string[] =>
  plan.hosts.filter(({ actions }) => has(actions, kind)).map(({ name }) => name);

export const staged = (context: Context, node: NodeSpec): Staged => ({
  ...surveyRequestFor(context, node),
  digest: context.bundleOf(node).digest,
});

/** Changes whenever the runtime settings of one of the nodes do, as they do for a host that is blank or has drifted. */
export const runtimeDigest = ({ plan }: Context, nodes: NodeSpec[]): string =>
  shortDigest(nodes.map(({ name }) => plan.runtimeSettings[name]));

/** The same, but a mere change of the nodes' config leaves it as it is. */
export const repairsDigest = ({ plan }: Context, nodes: NodeSpec[]): string =>
  shortDigest(nodes.map(({ name }) => withoutLastChange(plan.runtimeSettings[name])));

const shortDigest = (value: unknown): string =>
  createHash("sha256").update(JSON.stringify(value)).digest("hex").slice(0, 16);

export interface Prepared extends Context {
  /** The objects to apply. */
  manifests: KubeObject[];
  /** The objects that `handOver` names. */
  handedOver: KubeObject[];
  /** Whether the object's file was encrypted. */
  isDecrypted(object: KubeObject): boolean;
  /** The bundles hold a placeholder for a token that `rotate` asks for. */
  renewalPending?: boolean;
  vms: SeenVm[];
  /** Unknown while a token or an argument is. A VM's address does not count. */
  argumentsSettled: pulumi.Output<unknown>;
}
