// The objects that Helm has recorded for a release.
import { gunzipSync } from "node:zlib";
import { checkHeader } from "./check-object";
import { parseDocuments } from "./documents";
import { headerOf } from "./live";
import type { KubeObject } from "./objects";

/**
 * The kinds among a chart's objects that are looked for. They are fixed, so that one request can ask for them together
 * with the record. Jobs and Pods are left out, since they may end.
 */
export const chartKinds: Record<string, string[]> = {
  v1: ["ConfigMap", "Secret", "Service", "ServiceAccount", "PersistentVolumeClaim"],
  "apps/v1": ["Deployment", "StatefulSet", "DaemonSet"],
  "batch/v1": ["CronJob"],
  "networking.k8s.io/v1": ["Ingress", "NetworkPolicy"],
  "rbac.authorization.k8s.io/v1": ["Role", "RoleBinding", "ClusterRole", "ClusterRoleBinding"],
};

/** The headers of the objects of those kinds. `record` is the `data.release` of Helm's Secret. */
export function recordedObjects(record: string, namespace: string): KubeObject[] {
  // The API encodes once more what Helm has encoded.
  const packed = Buffer.from(Buffer.from(record, "base64").toString(), "base64");
  const { manifest = "" } = JSON.parse(gunzipSync(packed).toString()) as { manifest?: string };
  return parseDocuments(manifest)
    .flatMap((each) =>
      "value" in each && checkHeader(each.value).length === 0 ? [each.value as KubeObject] : [],
    )
    .filter(({ apiVersion, kind }) => chartKinds[apiVersion]?.includes(kind))
    .map(headerOf)
    .map((header) => ({
      ...header,
      metadata: { ...header.metadata, namespace: header.metadata.namespace || namespace },
    }));
}
