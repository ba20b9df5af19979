// Which workloads must wait for the CRDs of k3s's Traefik, which come minutes after the nodes are Ready.
import type { Spec } from "../config/schema";
import { distributionOf } from "../software";
import { groupOf, isKind, type KubeObject, nameOf, valueAt } from "./objects";

const ownGroups = ["traefik.io", "traefik.containo.us"];

/** Only some releases of k3s bring these along. */
const otherGroups = ["hub.traefik.io", "gateway.networking.k8s.io"];

export interface TraefikUsers {
  objects: KubeObject[];
  /** What a chart holds is not known before it is installed. */
  charts: boolean;
  /** An object that certainly cannot do without the CRDs, if there is one. */
  neededBy?: string;
}

/** Undefined if nothing has to wait. */
export function traefikUsers(spec: Spec, manifests: KubeObject[]): TraefikUsers | undefined {
  if (!distributionOf(spec).ingress(spec).traefik) return undefined;
  const defined = manifests
    .filter((object) => isKind(object, "CustomResourceDefinition"))
    .map((crd) => `${valueAt(crd, ["spec", "group"])} ${valueAt(crd, ["spec", "names", "kind"])}`);
  const objects = manifests.filter(
    (object) =>
      [...ownGroups, ...otherGroups].includes(groupOf(object)) &&
      !defined.includes(`${groupOf(object)} ${object.kind}`),
  );
  // Without flannel, a chart may be the pod network that Traefik's job is itself waiting for.
  const charts =
    Object.keys(spec.charts).length > 0 &&
    spec.serverConfig["flannel-backend"] !== "none" &&
    spec.cni !== "none";
  const needy = objects.find((object) => ownGroups.includes(groupOf(object)));
  if (objects.length === 0 && !charts) return undefined;
  return { objects, charts, neededBy: needy && `${needy.kind} ${nameOf(needy)}` };
}
