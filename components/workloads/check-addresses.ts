import { type Finding, warning } from "../base/findings";
import type { Spec } from "../config/schema";
import { distributionOf } from "../software";
import type { Manifests } from "./manifests";
import { isLoadBalancer } from "./objects";
import { serviceOf } from "./services";

/** A LoadBalancer that the run would wait for in vain. It is no refusal, since one of the user's charts may serve it. */
export function checkAddresses(spec: Spec, { objects, placeOf }: Manifests): Finding[] {
  const { serviceLb, toGetServiceLb } = distributionOf(spec).ingress(spec);
  if (serviceLb || spec.metallb || !toGetServiceLb) return [];
  return objects
    .filter((object) => isLoadBalancer(object) && serviceOf(object).ports.length > 0)
    .filter(({ metadata }) => !metadata.annotations?.["pulumi.com/waitFor"])
    .map((object) =>
      warning({
        code: "no-load-balancer",
        key: placeOf(object),
        cause: `${spec.distribution} gives the Service ${object.metadata.name} no address, and \`pulumi up\` will wait for one.`,
        remedy: `Unless a controller of your own serves it, set \`metallb\`, or ${toGetServiceLb}.`,
      }),
    );
}
