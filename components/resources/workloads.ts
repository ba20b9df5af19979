// The SDK's own index would load all of its API groups.
import { Provider } from "@pulumi/kubernetes/provider";
import * as pulumi from "@pulumi/pulumi";
import { distributionOf } from "../distributions";
import { sortedEntries } from "../lists";
import { mayBeSecret } from "../spec/secrets";
import { type AddOn, chartOf } from "../workloads/add-on";
import { addOnsOf } from "../workloads/add-ons";
import { bootstrapHttpObjects } from "../workloads/bootstrap-http";
import { annotated, type KubeObject, nameOf, namespaceNamed } from "../workloads/objects";
import { isKept, stageOf, type stages, withChartNamespaces } from "../workloads/order";
import { withWaits } from "../workloads/waits";
import { helmRelease } from "./helm-release";
import { kubeObject, otherVersions } from "./kube-object";
import type { Prepared } from "./prepare";

export interface Access {
  kubeconfig: pulumi.Output<string>;
  /** The resource whose delete takes the cluster away, and every object with it. */
  cluster: pulumi.Resource;
}

type After = (...dependsOn: pulumi.Resource[]) => pulumi.CustomResourceOptions;
/** Makes resources with the given options, which put them after those of the phase before. */
type Phase = (options: pulumi.CustomResourceOptions) => pulumi.Resource[];

export function deployWorkloads(context: Prepared, { kubeconfig, cluster }: Access): void {
  const { name, parent, spec } = context;
  const provider = new Provider(
    `${name}-kubernetes`,
    {
      kubeconfig: pulumi.secret(kubeconfig),
      // Without it, a new API address would replace every object.
      clusterIdentifier: name,
      enableConfigMapMutable: true,
      enableSecretMutable: true,
    },
    { parent },
  );
  const after: After = (...dependsOn) => ({ parent, provider, dependsOn, deletedWith: cluster });
  const inTurn = (first: pulumi.Resource[], phases: Phase[]) =>
    phases.reduce((last, phase) => {
      const made = phase(after(...last));
      return made.length > 0 ? made : last;
    }, first);

  const addOns = inTurn(
    [],
    addOnsOf(spec).flatMap((addOn) => addOnPhases(context, addOn)),
  );
  deployBootstrapHttp(context, (...dependsOn) => after(...addOns, ...dependsOn));
  inTurn(addOns, userPhases(context));
}

function addOnPhases({ name, spec }: Prepared, addOn: AddOn): Phase[] {
  const id = `${name}-${addOn.name}`;
  const namespace = namespaceNamed(addOn.namespace, { "pod-security.kubernetes.io/enforce": "privileged" });
  return [
    (options) => [kubeObject(id, namespace, { ...options, retainOnDelete: true })],
    (options) => [helmRelease(id, { ...chartOf(spec, addOn), name: addOn.name }, options)],
    (options) => addOn.objects.map((object) => kubeObject(id, object, options)),
  ];
}

/** A resource is named after its object, not its file, so that moving it to another file changes nothing. */
function userPhases({ name, spec, manifests }: Prepared): Phase[] {
  const objects = withChartNamespaces(manifests, spec.charts);
  const apply =
    (stage: (typeof stages)[number]): Phase =>
    (options) =>
      objects
        .filter((object) => stageOf(object) === stage)
        .map((object) =>
          kubeObject(`${name}:${nameOf(object)}`, withWaits(object), {
            ...options,
            aliases: otherVersions(object),
            retainOnDelete: isKept(object),
          }),
        );
  const charts: Phase = (options) =>
    sortedEntries(spec.charts).map(([release, chart]) => {
      const isSecret = (key: string) => mayBeSecret(spec, `charts.${release}.${key}`);
      return helmRelease(
        `${name}:${release}`,
        { ...chart, name: release, isSecret, keepsData: true },
        options,
      );
    });
  return [apply("definitions"), apply("settings"), charts, apply("programs"), apply("webhooks")];
}

function deployBootstrapHttp(context: Prepared, after: After): void {
  const { name, spec, plan } = context;
  if (!spec.bootstrapHttp) return;

  const { served, nodePort } = distributionOf(spec).ingress(spec);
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
  // With nothing to give it an address, the Ingress is only there for a controller of the user's own.
  kubeObject(id, served ? objects.ingress : unawaited(objects.ingress), after(service));
}
