import * as pulumi from "@pulumi/pulumi";
import { sortedEntries } from "../base/lists";
import { mayBeSecret } from "../config/secrets";
import { distributionOf } from "../software";
import { type AddOn, chartOf } from "../workloads/add-on";
import { addOnsOf } from "../workloads/add-ons";
import { bootstrapHttpObjects } from "../workloads/bootstrap-http";
import { annotated, isKind, type KubeObject, nameOf, namespaceNamed } from "../workloads/objects";
import { isKept, stageOf, type stages, withChartNamespaces } from "../workloads/dependencies";
import { traefikUsers } from "../workloads/traefik";
import { withWaits } from "../workloads/waits";
import { type Prepared, serverTargets } from "./context";
import { handOver } from "./hand-over";
import { helmRelease } from "./helm-release";
import { kubeObject, otherVersions } from "./kube-object";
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

/** Returns the resources that are made last. */
export async function deployWorkloads(
  context: Prepared,
  { kubeconfig, tunnel, cluster, nodesDone, restored }: Access,
): Promise<pulumi.Resource[]> {
  const { parent, spec } = context;
  const provider = kubernetesProvider(context, kubeconfig, tunnel);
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
  return [
    provider,
    ...deployBootstrapHttp(context, webhook, (...dependsOn) => after(...addOns, ...dependsOn)),
    ...inTurn(addOns, userPhases(context, nodesDone, webhook)),
    ...(await handOver(context, { parent, provider }, kubeconfig)),
  ];
}

/** Its inputs never change, so it runs once, before the stack has any release of its own. */
function forgetReleases(context: Prepared, after: pulumi.Resource): pulumi.Resource {
  const { spec } = context;
  const charts = sortedEntries(spec.charts)
    .filter(([name]) => !spec.handOver.charts.includes(name))
    .map(([name, { namespace }]) => ({ name, namespace }));
  const releases = [...addOnsOf(spec).map(({ name, namespace }) => ({ name, namespace })), ...charts];
  return operation(context, {
    verb: "forget-releases",
    job: { servers: serverTargets(context), releases },
    after: [after],
    keep: allInputs,
  });
}

function addOnPhases({ name, spec }: Prepared, addOn: AddOn): Phase[] {
  const id = `${name}-${addOn.name}`;
  const namespace = namespaceNamed(addOn.namespace, { "pod-security.kubernetes.io/enforce": "privileged" });
  return [
    (after) => [kubeObject(id, namespace, { ...after(), retainOnDelete: true })],
    (after) => [helmRelease(id, { ...chartOf(spec, addOn), name: addOn.name }, after())],
    (after) => addOn.objects.map((object) => kubeObject(id, object, after())),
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
function userPhases(context: Prepared, nodesDone: pulumi.Resource, webhook: pulumi.Resource[]): Phase[] {
  const { name, spec, manifests, handedOver } = context;
  const objects = withChartNamespaces([...manifests, ...handedOver], spec.charts).filter(
    (object) => !handedOver.includes(object),
  );
  const users = traefikUsers(spec, manifests);
  const traefik = users ? [awaitTraefik(context, nodesDone, users.neededBy)] : [];
  const apply =
    (stage: (typeof stages)[number]): Phase =>
    (after) =>
      objects
        .filter((object) => stageOf(object) === stage)
        .map((object) =>
          kubeObject(`${name}:${nameOf(object)}`, withWaits(object), {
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
      return helmRelease(
        `${name}:${release}`,
        { ...chart, name: release, isSecret, keepsData: true },
        after(...(users?.charts ? traefik : []), ...webhook),
      );
    });
  return [apply("definitions"), apply("settings"), charts, apply("programs"), apply("webhooks")];
}

function deployBootstrapHttp(context: Prepared, webhook: pulumi.Resource[], after: After): pulumi.Resource[] {
  const { name, spec, plan } = context;
  if (!spec.bootstrapHttp) return [];

  const { givesAddress, nodePort } = distributionOf(spec).ingress(spec);
  const settings = { ...spec.bootstrapHttp, nodePort };
  const objects = bootstrapHttpObjects(settings, plan.leader.address, context.tokens.agent);
  const id = `${name}-bootstrap-http`;
  const unawaited = (object: KubeObject) => annotated(object, { "pulumi.com/skipAwait": "true" });
  const namespace = kubeObject(id, objects.namespace, after());
  const configMap = kubeObject(id, objects.configMap, {
    ...after(namespace),
    ignoreChanges: plan.surveyed ? [] : ['data["k3s-leader"]'],
  });
  // The API drops an empty map, which the provider would then want to add at every run.
  const data = spec.bootstrapHttp.serveToken ? context.whenSettled(objects.secret.data) : undefined;
  const secret = kubeObject(id, { ...objects.secret, data }, after(namespace));
  const deployment = kubeObject(id, objects.deployment, after(configMap, secret));
  // The provider lets a Service settle for 10 s, though its pod is ready by now.
  const service = kubeObject(id, unawaited(objects.service), after(deployment));
  return [
    kubeObject(id, givesAddress ? objects.ingress : unawaited(objects.ingress), after(service, ...webhook)),
  ];
}
