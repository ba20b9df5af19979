import type { local } from "@pulumi/command";
import * as pulumi from "@pulumi/pulumi";
import { Failure, outputsAreKept } from "../base/findings";
import { refuseWindows } from "../base/platform";
import type { Waves } from "../plan/waves";
import { exchangeVariable } from "../render/cards/exchange";
import { apiEndpoint, kubeconfig } from "./access";
import type { ClusterArgs } from "./arguments";
import { answerCards } from "./cards";
import type { Context } from "./context";
import { checkBeforeDestroy } from "./destroy-check";
import { admit, found } from "./founding";
import { writeLastRun, writeLastStart } from "./last-run";
import { enrol, label, recover, retire } from "./membership";
import { buildNetboot } from "./netboot/build";
import { activate, stage, type Stages } from "./nodes";
import { nodeSummaries, type NodeSummary, userData } from "./outputs";
import { prepare } from "./prepare";
import { beginPreview } from "./preview";
import { usesTunnel } from "./provider";
import { lookForReturns } from "./returned";
import { rotateKey } from "./secrets-key";
import { announce } from "./summary";
import { unknown } from "./unknown";
import { deployWorkloads, seekWorkloads } from "./workloads";

/** From the staged bundles to nodes that are Ready. */
async function bringUp(context: Context, roster: local.Command, staged: Stages) {
  const { beforeFounding, waves, firstAgents, quiet } = context.plan;
  const early = activate(context, beforeFounding, staged, [...staged.values()]);
  // The servers wait for an agent's staging only if that may erase another cluster, which a quiet run never does.
  const agentStages = (context.situation?.reachable ?? [])
    .filter((node) => firstAgents.includes(node) && (quiet || !node.report.inUse))
    .map(({ name }) => staged.get(name));
  const founded = await found(
    context,
    roster,
    early.filter((each) => !agentStages.some((stage) => stage === each)),
  );
  const inTurn = (order: Waves, after: pulumi.Resource[]) =>
    activate(context, order, staged, after, founded.clusterId);

  if (founded.underWay || quiet) {
    // The agents need not wait for the servers. `recover` must not run beside them: it could take a node that is just
    // joining for one that was erased.
    const admitted = admit(context, founded, [founded.resource]);
    const activated = [...inTurn(waves, admitted), ...inTurn([firstAgents], [founded.resource])];
    return { founded, activated: [await recover(context, roster, founded, activated)] };
  }
  const admitted = admit(context, founded, [founded.resource, ...early]);
  const recovered = [await recover(context, roster, founded, admitted)];
  return { founded, activated: [...inTurn(waves, recovered), ...inTurn([firstAgents], recovered)] };
}

/** The order of a `pulumi up`. */
async function build(name: string, parent: pulumi.Resource, args: ClusterArgs, followsOthers: boolean) {
  const prepared = await prepare(name, parent, args, followsOthers);
  const roster = enrol(prepared);
  const returns = lookForReturns(prepared, roster);
  const preview = pulumi.runtime.isDryRun() ? await beginPreview(prepared, roster, returns) : undefined;
  const context = preview?.context ?? prepared;

  const sought = seekWorkloads(context);
  const lastStart = preview ? [] : writeLastStart(context, roster);
  const staged = stage(context, roster);
  const { founded, activated } = await bringUp(context, roster, staged);
  const labelled = label(context, staged, activated);
  const retired = rotateKey(context, retire(context, roster, labelled, await returns));
  const lastRun = preview ? [] : writeLastRun(context, roster, retired);
  const access = kubeconfig(context, retired);
  const tunnel = usesTunnel(context);
  const workloads = await deployWorkloads(
    context,
    {
      kubeconfig: access,
      tunnel,
      cluster: roster,
      nodesDone: retired,
      restored: founded.restored,
    },
    sought,
  );
  checkBeforeDestroy(context, roster, [...workloads, ...lastStart, ...lastRun]);
  if (preview) preview.endAfter(workloads);
  else announce(context, access, tunnel);

  return {
    kubeconfig: access,
    apiEndpoint: context.whenSettled(apiEndpoint(context)),
    nodes: nodeSummaries(context),
    userData: userData(context),
  };
}

type Outputs = Awaited<ReturnType<typeof build>>;

/** For a run that builds nothing. Not empty: a provider takes an empty kubeconfig for the user's own. */
const unknownOutputs = (): Outputs => ({
  kubeconfig: unknown,
  apiEndpoint: unknown,
  nodes: unknown,
  userData: unknown,
});

async function start(
  name: string,
  parent: pulumi.Resource,
  args: ClusterArgs,
  followsOthers: boolean,
): Promise<Outputs> {
  refuseWindows(pulumi.RunError);
  const exchange = process.env[exchangeVariable];
  if (exchange && args.netboot) {
    throw new Failure("Netbooted hosts have no cards. `pulumi up` writes their user-data to netboot.folder.");
  }
  if (exchange) return answerCards(name, parent, args, exchange).then(unknownOutputs);
  return args.netboot ? buildNetboot(name, parent, args) : build(name, parent, args, followsOthers);
}

/** A Kubernetes cluster on the given hosts. */
export class Cluster extends pulumi.ComponentResource {
  /** Secret. Its cluster, user and context are named after the stack. */
  readonly kubeconfig: pulumi.Output<string>;
  readonly apiEndpoint: pulumi.Output<string>;
  /** By node name. */
  readonly nodes: pulumi.Output<Record<string, NodeSummary>>;
  /** Secret. Each node's bundle as cloud-init user-data, by node name; under netboot, `candidate` and `agent`. */
  readonly userData: pulumi.Output<Record<string, string>>;

  constructor(name: string, args: ClusterArgs, opts?: pulumi.ComponentResourceOptions) {
    super("bramble:index:Cluster", name, {}, opts);
    const run = start(name, this, args, Boolean(opts?.dependsOn ?? opts?.parent));
    // A failure ends the program as an unhandled rejection. Passed on to the outputs, each would print it again.
    const built = new Promise<Outputs>((resolve) => {
      void run.then(resolve, (error: unknown) => {
        if (!(error instanceof Failure)) throw error;
        // `bramble cards` shows the message alone, with no outputs below it.
        const note = process.env[exchangeVariable] ? "" : `\n\n${outputsAreKept}`;
        throw new pulumi.RunError(error.message + note);
      });
    });

    this.kubeconfig = pulumi.output(built.then((outputs) => outputs.kubeconfig));
    this.apiEndpoint = pulumi.output(built.then((outputs) => outputs.apiEndpoint));
    this.nodes = pulumi.output(built.then((outputs) => outputs.nodes));
    this.userData = pulumi.output(built.then((outputs) => outputs.userData));
    this.registerOutputs({ apiEndpoint: this.apiEndpoint, nodes: this.nodes });
  }
}
