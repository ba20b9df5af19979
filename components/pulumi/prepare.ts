import * as pulumi from "@pulumi/pulumi";
import { isReady, isVm } from "../model/machines";
import type { Adopted } from "../operator/adoption";
import { loadPlan } from "../operator/load-plan";
import { readInputs } from "../plan/inputs";
import { isOutage } from "../plan/preview";
import { withRevisions } from "../workloads/revisions";
import { type ClusterArgs, resolveArguments, valueOf } from "./arguments";
import type { Prepared } from "./context";
import { makeIdentity } from "./identity";
import { Machines } from "./machines";
import { keepRecord } from "./record";
import { report } from "./report";

/** From the arguments to a plan. It starts VMs but changes no cluster, and throws what it refuses as one error. */
export async function prepare(name: string, parent: pulumi.Resource, args: ClusterArgs): Promise<Prepared> {
  const resolved = await resolveArguments(args);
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
    !pulumi.runtime.isDryRun() ||
    (spec.survey && vms.every(({ seen }) => isReady(seen)) && (await valueOf(resolved.settled)) === true);
  const loaded = await loadPlan({ ...inputs, spec }, identity, {
    survey,
    adopted,
    install: !pulumi.runtime.isDryRun(),
  });
  await report(
    loaded.plan.findings.filter((finding) => !(pulumi.runtime.isDryRun() && isOutage(finding))),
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
