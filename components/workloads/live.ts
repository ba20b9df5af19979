// Objects as the cluster has them.
import type { KubeObject } from "./objects";

/** One entry of `metadata.managedFields`: the fields that one manager owns. */
export interface FieldOwner {
  manager: string;
  operation: "Apply" | "Update";
  apiVersion: string;
  fieldsV1?: object;
}

export interface LiveMetadata {
  name: string;
  namespace?: string;
  resourceVersion: string;
  annotations?: Record<string, string>;
  managedFields?: FieldOwner[];
}

export interface LiveObject {
  /** Its place in the API. */
  path: string;
  metadata: LiveMetadata;
}

/** All that is needed to find an object. */
export const headerOf = ({ apiVersion, kind, metadata: { name, namespace } }: KubeObject): KubeObject => ({
  apiVersion,
  kind,
  metadata: { name, namespace },
});

/** The annotation that names the field manager with which the provider applies an object. */
export const managerAnnotation = "pulumi.com/patchFieldManager";

/** The fields that Bramble has applied. Missing if it never applied the object. */
export const ownFields = ({ annotations, managedFields = [] }: LiveMetadata): FieldOwner | undefined =>
  managedFields.find(
    ({ manager, operation }) => operation === "Apply" && manager === annotations?.[managerAnnotation],
  );
