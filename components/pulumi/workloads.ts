import * as pulumi from "@pulumi/pulumi";
import { sortedEntries } from "../base/lists";
import { mayBeSecret } from "../config/secrets";
import { distributionOf } from "../software";
import { type AddOn, chartOf } from "../workloads/add-on";
import { addOnsOf } from "../workloads/add-ons";
import { bootstrapHttpObjects } from "../workloads/bootstrap-http";
import { annotated, isKind, type KubeObject, nameOf, namespaceNamed } from "../workloads/objects";
import { isKept, stageOf, type stages, withChartNamespaces } from "../workloads/dependencies";
import { isLargeCrd } from "../workloads/large-crds";
import { traefikUsers } from "../workloads/traefik";
import { withWaits } from "../workloads/waits";
import { type Prepared, serverTargets } from "./context";
import {
  beginAsking,
  prepareObjects,
  reasonToUpgrade,
  type Seen,
  warnIfUninstalled,
  withRenewal,
} from "./drift";
import { handOver } from "./hand-over";
import { helmRelease, type Release } from "./helm-release";
import { kubeObject, otherVersions } from "./kube-object";
import { deployLargeCrds } from "./large-crds";
import { watchLoadBalancers } from "./load-balancers";
import { allInputs, operation } from "./operation";
import { kubernetesProvider } from "./provider";

export interface Access {
  kubeconfig: pulumi.Output<string>;
  /** Whether the API is reached through SSH. */
  tunnel: boolean;
  /** The resource whose delete takes the cluster away, and every object with it. */
  cluster: pulumi.Resource;
  /** The last of the resources that change nodes. */
  nodesDone: pulumi.Resource;
  /** Whether the stack began by restoring a cluster. */
  restored: boolean;
}

type After = (...dependsOn: pulumi.Resource[]) => pulumi.CustomResourceOptions;
/** Makes resources with the options that `after` gives, which put them after those of the phase before. */
type Phase = (after: After) => pulumi.Resource[];

/** With what the cluster has said of the objects, if it was asked. */
type Deploying = Prepared & { seen?: Seen };

/** The objects to deploy. The cluster is asked for them meanwhile, while Pulumi goes through the nodes' resources. */
export function seekWorkloads(prepared: Prepared) {
  const own = userObjects(prepared);
  const crds = own.filter((object) => isLargeCrd(object) && !prepared.isDecrypted(object));
  const bootstrap = bootstrapObjects(prepared);
  const objects = [
    ...addOnsOf(prepared.spec).flatMap((addOn) => [addOnNamespace(addOn), ...addOn.objects]),
    ...Object.values(bootstrap ?? {}),
    ...own,
  ];
  const answer = beginAsking(prepared, { objects, releases: releasesOf(prepared), vital: crds.length > 0 });
  return { own, crds, bootstrap, objects, answer };
}

/** Returns the resources that are made last. */
export async function deployWorkloads(
  prepared: Prepared,
  { kubeconfig, tunnel, cluster, nodesDone, restored }: Access,
  { own, crds, bootstrap, objects, answer }: ReturnType<typeof seekWorkloads>,
): Promise<pulumi.Resource[]> {
  const { parent, spec } = prepared;
  const provider = kubernetesProvider(prepared, kubeconfig, tunnel);
  const seen = await answer(kubeconfig);
  if (seen) await prepareObjects(prepared, objects, seen);
  const context = { ...prepared, seen };

  const after: After = (...dependsOn) => ({ parent, provider, dependsOn, deletedWith: cluster });
  const inTurn = (first: pulumi.Resource[], phases: Phase[]) =>
    phases.reduce((last, phase) => {
      const made = phase((...more) => after(...last, ...more));
      return made.length > 0 ? made : last;
    }, first);

  const addOns = inTurn(
    restored ? [forgetReleases(context, nodesDone)] : [],
    addOnsOf(spec).flatMap((addOn) => addOnPhases(context, addOn)),
  );
  watchLoadBalancers(context, kubeconfig);
  const webhook = awaitWebhook(context, nodesDone);
  const bootstrapHttp = deployBootstrapHttp(context, bootstrap, webhook, (...dependsOn) =>
    after(...addOns, ...dependsOn),
  );
  const largeCrds = await deployLargeCrds(context, crds, seen, {
    provider,
    dependsOn: [nodesDone, ...addOns],
  });
  const rest = own.filter((object) => !crds.includes(object));
  return [
    provider,
    ...bootstrapHttp,
    ...inTurn([...addOns, ...largeCrds], userPhases(context, rest, nodesDone, webhook)),
    ...(await handOver(context, { parent, provider }, kubeconfig)),
  ];
}

const userObjects = ({ spec, manifests, handedOver }: Prepared): KubeObject[] =>
  withChartNamespaces([...manifests, ...handedOver], spec.charts).filter(
    (object) => !handedOver.includes(object),
  );

const releasesOf = ({ spec }: Prepared) => [
  ...addOnsOf(spec).map(({ name, namespace }) => ({ name, namespace })),
  ...sortedEntries(spec.charts)
    .filter(([name]) => !spec.handOver.charts.includes(name))
    .map(([name, { namespace }]) => ({ name, namespace })),
];

const applyObject = (
  context: Deploying,
  id: string,
  object: KubeObject,
  options: pulumi.CustomResourceOptions,
) => kubeObject(id, ...withRenewal(object, options, context.seen), context.isDecrypted(object));

function install(context: Deploying, id: string, release: Release, options: pulumi.CustomResourceOptions) {
  const made = helmRelease(
    id,
    { ...release, reasonToUpgrade: reasonToUpgrade(context, release, context.seen) },
    options,
  );
  warnIfUninstalled(context, release, made, context.seen);
  return made;
}

/** Its inputs never change, so it runs once, before the stack has any release of its own. */
function forgetReleases(context: Prepared, after: pulumi.Resource): pulumi.Resource {
  return operation(context, {
    verb: "forget-releases",
    job: { servers: serverTargets(context), releases: releasesOf(context) },
    after: [after],
    keep: allInputs,
  });
}

const addOnNamespace = ({ namespace }: AddOn) =>
  namespaceNamed(namespace, { "pod-security.kubernetes.io/enforce": "privileged" });

function addOnPhases(context: Deploying, addOn: AddOn): Phase[] {
  const id = `${context.name}-${addOn.name}`;
  return [
    (after) => [applyObject(context, id, addOnNamespace(addOn), { ...after(), retainOnDelete: true })],
    (after) => [install(context, id, { ...chartOf(context.spec, addOn), name: addOn.name }, after())],
    (after) => addOn.objects.map((object) => applyObject(context, id, object, after())),
  ];
}

const awaitTraefik = (context: Prepared, after: pulumi.Resource, neededBy?: string) =>
  operation(context, {
    verb: "await-traefik",
    job: { servers: serverTargets(context), seconds: context.spec.timeouts.readySeconds, neededBy },
    after: [after],
    preview: { hides: ["stdin"] },
  });

/** A chart may hold an Ingress too. */
function awaitWebhook(context: Prepared, after: pulumi.Resource): pulumi.Resource[] {
  const { spec, manifests } = context;
  const isNeeded =
    spec.bootstrapHttp ||
    Object.keys(spec.charts).length > 0 ||
    manifests.some((each) => isKind(each, "Ingress"));
  if (!distributionOf(spec).ingress(spec).webhook || !isNeeded) return [];
  const job = { servers: serverTargets(context), seconds: spec.timeouts.readySeconds };
  return [operation(context, { verb: "await-webhook", job, after: [after], preview: { hides: ["stdin"] } })];
}

/** A resource is named after its object, not its file, so that moving it to another file changes nothing. */
function userPhases(
  context: Deploying,
  objects: KubeObject[],
  nodesDone: pulumi.Resource,
  webhook: pulumi.Resource[],
): Phase[] {
  const { name, spec, manifests } = context;
  const users = traefikUsers(spec, manifests);
  const traefik = users ? [awaitTraefik(context, nodesDone, users.neededBy)] : [];
  const apply =
    (stage: (typeof stages)[number]): Phase =>
    (after) =>
      objects
        .filter((object) => stageOf(object) === stage)
        .map((object) =>
          applyObject(context, `${name}:${nameOf(object)}`, withWaits(object), {
            ...after(
              ...(users?.objects.includes(object) ? traefik : []),
              ...(isKind(object, "Ingress") ? webhook : []),
            ),
            aliases: otherVersions(object),
            retainOnDelete: isKept(object),
          }),
        );
  const charts: Phase = (after) =>
    sortedEntries(spec.charts).flatMap(([release, chart]) => {
      if (spec.handOver.charts.includes(release)) return [];
      const isSecret = (key: string) => mayBeSecret(spec, `charts.${release}.${key}`);
      return install(
        context,
        `${name}:${release}`,
        { ...chart, name: release, isSecret, keepsData: true },
        after(...(users?.charts ? traefik : []), ...webhook),
      );
    });
  return [apply("definitions"), apply("settings"), charts, apply("programs"), apply("webhooks")];
}

function bootstrapObjects({ spec, plan, tokens }: Prepared) {
  if (!spec.bootstrapHttp) return undefined;
  const settings = { ...spec.bootstrapHttp, nodePort: distributionOf(spec).ingress(spec).nodePort };
  return bootstrapHttpObjects(settings, plan.leader.address, tokens.agent);
}

function deployBootstrapHttp(
  context: Deploying,
  objects: ReturnType<typeof bootstrapObjects>,
  webhook: pulumi.Resource[],
  after: After,
): pulumi.Resource[] {
  const { name, spec, plan } = context;
  if (!objects || !spec.bootstrapHttp) return [];

  const { givesAddress } = distributionOf(spec).ingress(spec);
  const id = `${name}-bootstrap-http`;
  const unawaited = (object: KubeObject) => annotated(object, { "pulumi.com/skipAwait": "true" });
  const namespace = applyObject(context, id, objects.namespace, after());
  const configMap = applyObject(context, id, objects.configMap, {
    ...after(namespace),
    ignoreChanges: plan.surveyed ? [] : ['data["k3s-leader"]'],
  });
  // The API drops an empty map, which the provider would then want to add at every run.
  const data = spec.bootstrapHttp.serveToken ? context.whenSettled(objects.secret.data) : undefined;
  const secret = applyObject(context, id, { ...objects.secret, data }, after(namespace));
  const deployment = applyObject(context, id, objects.deployment, after(configMap, secret));
  // The provider lets a Service settle for 10 s, though its pod is ready by now.
  const service = applyObject(context, id, unawaited(objects.service), after(deployment));
  return [
    applyObject(
      context,
      id,
      givesAddress ? objects.ingress : unawaited(objects.ingress),
      after(service, ...webhook),
    ),
  ];
}
