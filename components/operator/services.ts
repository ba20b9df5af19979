// Asks the cluster which ports its LoadBalancer Services have.
import { Failure, type Finding, warning } from "../base/findings";
import { restoreSource } from "../config/restore";
import type { NodeSpec, Spec } from "../config/schema";
import type { Owner } from "../model/bundle";
import type { Plan } from "../plan/plan";
import { visit } from "../remote/visit";
import { checkPorts, requestsOf } from "../workloads/check-ports";
import type { Manifests } from "../workloads/manifests";
import { type Service, servicesIn } from "../workloads/services";
import { target } from "./requests";

interface Cluster {
  spec: Spec;
  plan: Plan;
  owner: Owner;
}

export async function readServices({ spec, plan, owner }: Cluster): Promise<Service[] | Failure> {
  const leader = spec.nodes.find(({ name }) => name === plan.leader.name) as NodeSpec;
  try {
    const { services } = await visit(
      target({ spec, owner }, leader),
      "read-services",
      {},
      {
        seconds: 60,
      },
    );
    return servicesIn(services);
  } catch (error) {
    if (error instanceof Failure) return error;
    throw error;
  }
}

/** Visits a server only if the config asks for a LoadBalancer. `running` says that the survey found a working API. */
export async function checkLoadBalancers(
  cluster: Cluster,
  manifests: Manifests,
  running: boolean,
): Promise<Finding[]> {
  const { spec, plan } = cluster;
  const requests = requestsOf(spec, manifests);
  if (requests.every(({ ports }) => ports.length === 0)) return [];
  const blank = plan.surveyed && !plan.clusterId && !restoreSource(spec.restore) && !spec.adopt;
  const live = running ? await readServices(cluster) : blank ? [] : undefined;
  if (!(live instanceof Failure)) return checkPorts(spec, manifests, requests, live);
  return [
    warning({
      code: "services-unknown",
      cause: `Could not tell which ports the cluster's LoadBalancer Services have.\n${live.problem.cause}`,
      remedy: live.problem.remedy,
    }),
    ...checkPorts(spec, manifests, requests),
  ];
}
