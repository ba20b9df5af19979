import * as pulumi from "@pulumi/pulumi";
import { managerAnnotation } from "../workloads/live";
import { groupOf, type KubeObject } from "../workloads/objects";
import { withoutStackTraces } from "./stack-traces";

/** One field manager for every stack, so that a new stack can take the objects over. */
const management = { [managerAnnotation]: "bramble", "pulumi.com/patchForce": "true" };

const versions = ["v1", "v2", "v3"].flatMap((major) =>
  ["", "alpha1", "alpha2", "alpha3", "beta1", "beta2", "beta3"].map((suffix) => major + suffix),
);

const versionOf = ({ apiVersion }: KubeObject) => apiVersion.replace(/.*\//, "");

export const typeOf = (object: KubeObject, version = versionOf(object)): string =>
  `kubernetes:${groupOf(object) || "core"}/${version}:${object.kind}`;

/** The groups of most objects. Kubernetes has removed all their other versions, so no state has one. */
const onlyVersions = ["v1", "apps/v1", "batch/v1", "policy/v1", "rbac.authorization.k8s.io/v1"];

/** The version is part of a resource's type. Without these, a new one would apply the object, and then delete it. */
export const otherVersions = (object: KubeObject): pulumi.Alias[] =>
  onlyVersions.includes(object.apiVersion)
    ? []
    : versions
        .filter((version) => version !== versionOf(object))
        .map((version) => ({ type: typeOf(object, version) }));

/** A resource of the provider, by its type. The SDK's classes would add nothing but the time to load them. */
export class KubeResource extends pulumi.CustomResource {}

/** The keys whose values are secret. */
function hiddenKeys(object: KubeObject, decrypted: boolean): string[] {
  if (object.apiVersion === "v1" && object.kind === "Secret") return ["data", "stringData"];
  const keys = decrypted ? [...Object.keys(object), "status"] : [];
  return keys.filter((key) => !["apiVersion", "kind", "metadata"].includes(key));
}

export function kubeObject(
  name: string,
  object: KubeObject,
  options: pulumi.CustomResourceOptions,
  decrypted = false,
): pulumi.Resource {
  const annotations = { ...management, ...object.metadata.annotations };
  const inputs: pulumi.Inputs = { ...object, metadata: { ...object.metadata, annotations } };
  const hidden = hiddenKeys(object, decrypted);
  for (const key of hidden) inputs[key] &&= pulumi.secret(inputs[key]);
  return withoutStackTraces(
    () => new KubeResource(typeOf(object), name, inputs, { ...options, additionalSecretOutputs: hidden }),
  );
}
