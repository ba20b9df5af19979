import * as pulumi from "@pulumi/pulumi";
import { isReady, isVm } from "../model/machines";
import type { Owner } from "../model/bundle";
import type { Adopted } from "../operator/adoption";
import { type LoadedPlan, loadPlan } from "../operator/load-plan";
import { surveyRequestFor } from "../operator/requests";
import { readInputs } from "../plan/inputs";
import { isOutage } from "../plan/preview";
import { currentUp } from "../remote/current-up";
import { keepReports, takeReports } from "../remote/recent-survey";
import { withRevisions } from "../workloads/revisions";
import { type ClusterArgs, resolveArguments, valueOf } from "./arguments";
import type { Prepared } from "./context";
import { makeIdentity } from "./identity";
import { Machines } from "./machines";
import { keepRecord } from "./record";
import { report } from "./report";

/** Only a quiet run goes by its preview's reports, and only for the hosts that it leaves as they are. */
function keepForUpdate(run: string, began: number, owner: Owner, { plan, situation }: LoadedPlan): void {
  if (!plan.quiet || !situation) return;
  const { spec, reachable } = situation;
  const isLeft = (name: string) => plan.hosts.some((host) => host.name === name && host.actions.length === 0);
  keepReports(
    run,
    began,
    reachable
      .filter(({ name }) => isLeft(name))
      .map((node) => [surveyRequestFor({ spec, owner }, node), node.report]),
  );
}

/**
 * From the arguments to a plan. It starts VMs but changes no cluster, and throws what it refuses as one error.
 * `followsOthers` says that the cluster waits for other resources of the program, which may change its hosts.
 */
export async function prepare(
  name: string,
  parent: pulumi.Resource,
  args: ClusterArgs,
  followsOthers = false,
): Promise<Prepared> {
  const isPreview = pulumi.runtime.isDryRun();
  const resolved = await resolveArguments(args);
  const up = followsOthers || resolved.hasOutputs ? undefined : currentUp();
  const inputs = readInputs(resolved.config, resolved.secretKeys);
  await report(inputs.findings, parent);

  const identity = await makeIdentity(name, parent, inputs.spec);
  const machines = inputs.spec.nodes.some(isVm)
    ? await new Machines(name, inputs.spec, identity, { parent }).hosts
    : undefined;
  const { spec = inputs.spec, vms = [] } = machines ?? {};
  const records = [...identity.records, ...(machines?.resources ?? [])];
  // Every stack has this record, so that it still has the tokens of an adopted cluster once `adopt` is taken out.
  async function adopted(read?: Adopted): Promise<Adopted> {
    const record = await keepRecord(
      `${name}-adopted`,
      parent,
      identity.settled.apply(() => read ?? {}),
      { overwrite: read !== undefined },
    );
    records.push(record.resource);
    return read ?? record.value ?? {};
  }
  const survey =
    !isPreview ||
    (spec.survey && vms.every(({ seen }) => isReady(seen)) && (await valueOf(resolved.settled)) === true);
  const run = await up?.then((command) => command && `${command} ${name}`);
  const began = Date.now();
  const loaded = await loadPlan({ ...inputs, spec }, identity, {
    survey,
    recent: run && !isPreview ? takeReports(run) : undefined,
    adopted,
    install: !isPreview,
  });
  if (run && isPreview) keepForUpdate(run, began, identity.owner, loaded);
  await report(
    loaded.plan.findings.filter((finding) => !(isPreview && isOutage(finding))),
    parent,
  );

  const argumentsSettled = pulumi.all([identity.settled, resolved.settled]);
  const known = pulumi.unsecret(pulumi.all([argumentsSettled, machines?.settled]).apply(() => true));
  const whenSettled = <T>(value: pulumi.Input<T>) => known.apply(() => value) as pulumi.Output<T>;
  // A pod's revision still counts a ConfigMap that is handed over, or the hand-over would restart the pod.
  const objects = withRevisions(inputs.manifests.objects, identity.digestKey);
  const handedOver = objects.filter(inputs.manifests.isHandedOver);
  const manifests = objects.filter((object) => !handedOver.includes(object));
  return {
    ...loaded,
    name,
    parent,
    whenSettled,
    spec,
    owner: identity.owner,
    records,
    manifests,
    handedOver,
    isDecrypted: inputs.manifests.isDecrypted,
    renewalPending: identity.renewalPending,
    vms,
    argumentsSettled,
  };
}
