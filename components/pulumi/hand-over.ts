// Pulumi deletes a resource that the program no longer names. But if the program first reads it, under the same name and
// id, Pulumi gives the resource up, and never deletes it. That is how one run hands objects and charts over.
import * as pulumi from "@pulumi/pulumi";
import { Failure } from "../base/findings";
import { findObjects, findReleases } from "../operator/objects";
import { serverWorkingNow, workingServer } from "../operator/servers";
import { isOutsideState } from "../workloads/large-crds";
import { headerOf, type LiveMetadata, ownFields } from "../workloads/live";
import { annotated, type KubeObject, nameOf } from "../workloads/objects";
import { valueOf } from "./arguments";
import { type Prepared, serverTargets } from "./context";
import { releaseType } from "./helm-release";
import { KubeResource, typeOf } from "./kube-object";
import { operation } from "./operation";

export function readObject(
  prefix: string,
  declared: KubeObject,
  live: LiveMetadata,
  options: pulumi.CustomResourceOptions,
): pulumi.Resource {
  // The resource's type has the version that was last applied, whatever the file says by now.
  const header = { ...headerOf(declared), apiVersion: ownFields(live)?.apiVersion ?? declared.apiVersion };
  const inputs = annotated(header, { "pulumi.com/skipAwait": "true" });
  const content = Object.keys(declared).filter((key) => !["apiVersion", "kind"].includes(key));
  return new KubeResource(typeOf(header), `${prefix}:${nameOf(declared)}`, inputs, {
    ...options,
    id: live.namespace ? `${live.namespace}/${live.name}` : live.name,
    additionalSecretOutputs: [...new Set([...content, "data"])],
  });
}

const readRelease = (
  prefix: string,
  { name, namespace }: { name: string; namespace: string },
  options: pulumi.CustomResourceOptions,
): pulumi.Resource =>
  // Without `__inputs`, the provider would look for the chart, and copy the release's values into its inputs.
  new KubeResource(
    releaseType,
    `${prefix}:${name}`,
    { name, namespace, __inputs: pulumi.secret({ name }) },
    { ...options, id: `${namespace}/${name}`, additionalSecretOutputs: ["values", "manifest"] },
  );

const chartWords = ({ name }: { name: string }): string => `the chart ${name}`;

async function tell(
  parent: pulumi.Resource,
  count: number,
  charts: string[],
  missing: string[],
): Promise<void> {
  const list = new Intl.ListFormat("en");
  const found = [...(count > 0 ? [count === 1 ? "1 object" : `${count} objects`] : []), ...charts];
  if (found.length > 0)
    await pulumi.log.info(
      `Bramble lets go of ${list.format(found)}, and leaves all of it running as it is.`,
      parent,
    );
  if (missing.length > 0)
    await pulumi.log.warn(
      `The cluster does not have ${list.format(missing)}, which \`handOver\` names.\n` +
        "If Bramble deployed one under another name or namespace, this run deletes that. Put the name back first.",
      parent,
    );
}

/** A read fails if there is nothing to read, so this asks the cluster first. */
async function readAll(context: Prepared, options: pulumi.CustomResourceOptions): Promise<pulumi.Resource[]> {
  const { name, spec, handedOver, parent } = context;
  const findServer = pulumi.runtime.isDryRun() ? serverWorkingNow : workingServer;
  const { server } = await findServer(serverTargets(context));
  const charts = Object.entries(spec.charts)
    .filter(([release]) => spec.handOver.charts.includes(release))
    .map(([release, { namespace }]) => ({ name: release, namespace }));
  const [found, releases] = await Promise.all([
    findObjects(server, handedOver),
    findReleases(server, charts),
  ]);
  const missing = [
    ...handedOver.filter((_, index) => !found[index]).map((object) => `${object.kind} ${nameOf(object)}`),
    ...charts.filter((chart) => !releases.includes(chart)).map(chartWords),
  ];
  await tell(parent, found.filter(Boolean).length, releases.map(chartWords), missing);
  return [
    ...handedOver.flatMap((object, index) => {
      const live = found[index];
      return live && !isOutsideState(live.metadata) ? readObject(name, object, live.metadata, options) : [];
    }),
    ...releases.map((release) => readRelease(name, release, options)),
  ];
}

/** An update that cannot ask the cluster fails, and so deletes nothing. A preview goes on, and says what it may get wrong. */
async function readInPreview(
  context: Prepared,
  options: pulumi.CustomResourceOptions,
): Promise<pulumi.Resource[]> {
  try {
    if (context.situation?.cluster) return await readAll(context, options);
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    await pulumi.log.warn(error.message, context.parent);
  }
  await pulumi.log.warn(
    "This preview has no answer from the cluster, so it may show what `handOver` names as deleted.\n" +
      "`pulumi up` asks the cluster again, and deletes none of it.",
    context.parent,
  );
  return [];
}

/** `ready` is known once the nodes are done. Returns the resources that are made last. */
export async function handOver(
  context: Prepared,
  options: pulumi.CustomResourceOptions,
  ready: pulumi.Output<unknown>,
): Promise<pulumi.Resource[]> {
  const { spec, handedOver } = context;
  if (handedOver.length === 0 && spec.handOver.charts.length === 0) return [];
  await valueOf(ready);
  const read = await (pulumi.runtime.isDryRun() ? readInPreview : readAll)(context, options);
  return [
    operation(context, {
      verb: "hand-over",
      job: { servers: serverTargets(context), objects: handedOver.map(headerOf) },
      after: read,
      preview: { hides: ["stdin"] },
    }),
  ];
}
