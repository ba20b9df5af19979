// A netboot stack's boot server as resources. A stack without one gets none of them.
import type { local } from "@pulumi/command";
import * as pulumi from "@pulumi/pulumi";
import { refuseIfAny } from "../../base/findings";
import { checkBundleSize } from "../../config/limits";
import type { NodeSpec, Spec } from "../../config/schema";
import type { LocalFiles } from "../../model/bundle";
import { assess } from "../../model/situation";
import { requireSameHost } from "../../operator/boot-server";
import { surveyRequestFor, target } from "../../operator/requests";
import { parseRoster } from "../../operator/roster";
import type { HostPlan } from "../../plan/actions";
import { makeBootServerPlan, planWithoutSurvey } from "../../plan/boot-server";
import { previewText, wordsOf } from "../../plan/preview";
import { survey } from "../../remote/survey";
import { bootServerSpec, renderBootServer, type Seeds } from "../../render/netboot/boot-server";
import { memoryFindings, memoryText } from "../../software/bootserver/image";
import { valueOf } from "../arguments";
import type { Context } from "../context";
import type { StackIdentity } from "../identity";
import { bramble, nextCommand } from "../next-command";
import { activate, stage } from "../nodes";
import { allInputs, operation } from "../operation";
import { report } from "../report";

interface Stack {
  name: string;
  parent: pulumi.Resource;
  spec: Spec;
  identity: StackIdentity;
  /** Known once the hosts are. */
  settled: pulumi.Output<unknown>;
  /** Known once the seeds are. */
  authorities: pulumi.Output<unknown>;
  local: LocalFiles;
  /** Missing at the first preview. */
  seeds?: Seeds;
}

/** Surveys the boot server, if the stack has one, and throws all that it refuses as one error. */
export async function planBootServer(stack: Stack): Promise<Context | undefined> {
  const { name, parent, identity, local, seeds = [] } = stack;
  const node = stack.spec.bootServer;
  if (!node) return undefined;
  const [spec, { owner, tokens }] = [bootServerSpec(stack.spec), identity];
  const bundle = renderBootServer(spec, node, { ...identity, local }, seeds);
  refuseIfAny(checkBundleSize(node.name, bundle.plain));

  const bundleOf = () => bundle;
  const asks = !pulumi.runtime.isDryRun() || (spec.survey && (await valueOf(stack.settled)) === true);
  const situation = asks
    ? assess(spec, await survey([surveyRequestFor({ spec, owner }, node)]), owner.id, bundleOf)
    : undefined;
  const plan = situation
    ? makeBootServerPlan(situation, local, new Date().toISOString())
    : planWithoutSurvey(node);
  await report([...plan.findings, ...memoryFindings(spec, situation?.reachable[0])], parent);

  const known = pulumi.unsecret(stack.authorities.apply(() => true));
  const whenSettled = <T>(value: pulumi.Input<T>) => known.apply(() => value) as pulumi.Output<T>;
  return {
    name,
    parent,
    whenSettled,
    spec,
    owner,
    records: identity.records,
    plan,
    situation,
    tokens,
    bundleOf,
  };
}

/**
 * Once its entry is deleted, none of a boot server's resources is left for a preview to read. So a resource that every
 * netboot stack has keeps its name, and a preview gets the saved one.
 */
export const nameOfBootServer = ({ bootServer }: Spec) => ({
  inputs: bootServer && { environment: { bootServer: bootServer.name } },
  options: pulumi.runtime.isDryRun() ? { ignoreChanges: ["environment"] } : {},
});

/** `keeper` is that resource. */
export async function previewRemoval(spec: Spec, keeper: local.Command): Promise<HostPlan[]> {
  const name = pulumi.runtime.isDryRun() ? (await valueOf(keeper.environment))?.bootServer : undefined;
  if (!name || name === spec.bootServer?.name) return [];
  const words = `uninstalled, with its images and seeds${spec.bootServer ? "" : "; nodes keep running, but none can boot from it"}`;
  return [{ name, role: "bootserver", actions: [{ kind: "remove", words }] }];
}

interface Rest {
  parent: pulumi.Resource;
  /** The resource that keeps the kubeconfig. A destroy that stops must leave it. */
  access: pulumi.Resource;
  kubeconfig: pulumi.Output<string>;
  removed: HostPlan[];
  /** A rollout may follow, so the preview must not speak for the other nodes. */
  mayReboot: boolean;
}

/** Its delete uninstalls the host, whether the entry has been deleted or the stack is destroyed. */
const enrol = (context: Context, node: NodeSpec, access: pulumi.Resource): local.Command =>
  operation(context, {
    verb: "enrol-bootserver",
    node: node.name,
    undo: "retire-bootserver",
    job: { target: target(context, node) },
    shown: { host: node.host },
    after: [...context.records, access],
    preview: { hides: allInputs },
    secretResult: true,
  });

/** Stages and activates the boot server. Returns the resources after which it serves this run's seeds. */
export async function runBootServer(context: Context | undefined, rest: Rest): Promise<pulumi.Resource[]> {
  const { parent, access, kubeconfig, removed } = rest;
  if (!context) {
    for (const { name, actions } of removed)
      await pulumi.log.info(`The boot server ${name} will be ${wordsOf(actions)}.`, parent);
    return [];
  }

  const { spec, plan } = context;
  const node = spec.bootServer as NodeSpec;
  const roster = enrol(context, node, access);
  const saved = pulumi.runtime.isDryRun() && plan.surveyed ? await valueOf(roster.stdout) : undefined;
  if (saved) await requireSameHost(parseRoster(saved), target(context, node));
  const staged = stage(context, roster);
  const activated = activate(context, plan.beforeFounding, staged, [...staged.values()]);

  if (pulumi.runtime.isDryRun()) {
    const hosts = [...plan.hosts, ...removed];
    const text = [
      rest.mayReboot && hosts.every(({ actions }) => actions.length === 0)
        ? "The boot server does not change."
        : previewText(spec, { ...plan, hosts }, { settled: true }),
      memoryText(spec, context.situation?.reachable[0]),
    ].join("\n");
    void pulumi.all(activated.map(({ urn }) => urn)).apply(() => pulumi.log.info(text, parent));
  } else {
    const served = `${node.name} serves the boot network. Power the machines on: \`${bramble} status\` shows those that it ignores.`;
    const done = activated.map((resource) => (resource as local.Command).stdout);
    pulumi
      .all([kubeconfig, ...done])
      .apply(([text = ""]) =>
        pulumi.log.info([served, ...nextCommand(text, pulumi.getStack())].join("\n"), parent),
      );
  }
  return activated;
}
