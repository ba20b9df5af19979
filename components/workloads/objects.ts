import { isMap } from "../config/shape";

export interface KubeObject {
  apiVersion: string;
  kind: string;
  metadata: {
    name: string;
    namespace?: string;
    annotations?: Record<string, string>;
    [key: string]: unknown;
  };
  [key: string]: unknown;
}

export type Keys = (string | number)[];

const clusterWide = new Set([
  ...["Namespace", "Node", "PersistentVolume", "CustomResourceDefinition", "APIService", "CSIDriver"],
  ...["ClusterRole", "ClusterRoleBinding", "StorageClass", "IngressClass", "PriorityClass", "RuntimeClass"],
  ...["MutatingWebhookConfiguration", "ValidatingWebhookConfiguration", "CertificateSigningRequest"],
  ...[
    "MutatingAdmissionPolicy",
    "MutatingAdmissionPolicyBinding",
    "FlowSchema",
    "PriorityLevelConfiguration",
  ],
  ...[
    "ValidatingAdmissionPolicy",
    "ValidatingAdmissionPolicyBinding",
    "VolumeAttributesClass",
    "VolumeAttachment",
  ],
  ...["CSINode", "DeviceClass", "ResourceSlice", "ServiceCIDR", "IPAddress", "ClusterTrustBundle"],
]);

/** Empty for the core group. */
export const groupOf = ({ apiVersion }: KubeObject): string => apiVersion.replace(/\/?[^/]*$/, "");

/** Whether it is of one of Kubernetes's own kinds, and not a custom one of the same name. */
export const isKind = (object: KubeObject, ...kinds: string[]): boolean =>
  kinds.includes(object.kind) && /^\w*$|\.k8s\.io$/.test(groupOf(object));

/**
 * `namespace/name`, always in the same spelling. Pulumi would take another spelling for a new object, and delete the
 * old one.
 */
export function nameOf(object: KubeObject): string {
  const { name, namespace } = object.metadata;
  return !namespace || namespace === "default" || isKind(object, ...clusterWide)
    ? name
    : `${namespace}/${name}`;
}

export const identityOf = (object: KubeObject): string =>
  `${groupOf(object)} ${object.kind} ${nameOf(object)}`;

export const valueAt = (value: unknown, keys: Keys): unknown =>
  keys.reduce((inner, key) => (inner as Record<string, unknown> | undefined)?.[key], value);

/** The custom objects that have a namespace, although a CRD among these says that their kind has none. */
export function strayNamespaces(objects: KubeObject[]): KubeObject[] {
  const kinds = objects
    .filter(
      (each) => isKind(each, "CustomResourceDefinition") && valueAt(each, ["spec", "scope"]) === "Cluster",
    )
    .map((crd) => `${valueAt(crd, ["spec", "group"])} ${valueAt(crd, ["spec", "names", "kind"])}`);
  return objects.filter(
    (each) => nameOf(each) !== each.metadata.name && kinds.includes(`${groupOf(each)} ${each.kind}`),
  );
}

export const isLoadBalancer = (object: KubeObject) =>
  isKind(object, "Service") && valueAt(object, ["spec", "type"]) === "LoadBalancer";

/** Every value in a tree, with the keys that lead to it. */
export function walk(value: unknown, keys: Keys = [], found: [Keys, unknown][] = []): [Keys, unknown][] {
  found.push([keys, value]);
  const entries = Array.isArray(value) ? value.entries() : isMap(value) ? Object.entries(value) : [];
  for (const [key, inner] of entries) walk(inner, [...keys, key], found);
  return found;
}

/** Adds annotations, but leaves those that the object sets itself. */
export const annotated = <T extends { metadata?: Partial<KubeObject["metadata"]> }>(
  object: T,
  annotations: Record<string, string>,
): T => ({
  ...object,
  metadata: { ...object.metadata, annotations: { ...annotations, ...object.metadata?.annotations } },
});

export const namespaceNamed = (name: string, labels?: Record<string, string>): KubeObject => ({
  apiVersion: "v1",
  kind: "Namespace",
  metadata: { name, ...(labels && { labels }) },
});

/** For a pod that must run even where every node is a tainted server, but not stay on one that is cordoned or dead. */
export const serverTolerations = (): object[] =>
  ["CriticalAddonsOnly", "node-role.kubernetes.io/control-plane"].map((key) => ({ key, operator: "Exists" }));
