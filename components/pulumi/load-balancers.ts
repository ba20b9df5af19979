import * as pulumi from "@pulumi/pulumi";
import { setTimeout as pause } from "node:timers/promises";
import { Failure } from "../base/findings";
import { readServices } from "../operator/services";
import { distributionOf } from "../software";
import { isLoadBalancer } from "../workloads/objects";
import { explainStuck } from "../workloads/services";
import type { Prepared } from "./context";

const lookSeconds = 20;

/** Half an hour, which is three of the provider's deadlines. */
const looks = 90;

/**
 * A chart's Services are first seen when Helm has made them, and Helm then waits in silence. So, once `start` is
 * known, this says why a Service gets no address. It does not keep the program alive, and a short run never looks.
 */
export function watchLoadBalancers(context: Prepared, start: pulumi.Output<unknown>): void {
  const { spec, manifests, parent } = context;
  const { serviceLb, givesAddress = false } = distributionOf(spec).ingress(spec);
  const wanted = Object.keys(spec.charts).length > 0 || manifests.some(isLoadBalancer);
  if (!serviceLb || !wanted || pulumi.runtime.isDryRun()) return;

  async function watch(): Promise<void> {
    const said = new Set<string>();
    for (let look = 0; look < looks; look++) {
      await pause(lookSeconds * 1000, undefined, { ref: false });
      const live = await readServices(context);
      // The provider, which needs the same API, reports a failure that lasts.
      if (live instanceof Failure) await pulumi.log.debug(live.message, parent);
      for (const text of live instanceof Failure ? [] : explainStuck(live, givesAddress)) {
        if (!said.has(text)) await pulumi.log.warn(text, parent);
        said.add(text);
      }
    }
  }
  start.apply(() => void watch());
}
