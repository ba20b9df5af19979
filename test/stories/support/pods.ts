import * as lab from "../../lab/client";

/** A one-pod Deployment on a node, and a disruption budget that forbids evicting it. */
export async function deployGuardedPod(stack, node) {
  const labels = { app: "guarded" };
  const preference = {
    matchExpressions: [{ key: "kubernetes.io/hostname", operator: "In", values: [node] }],
  };
  const pod = {
    terminationGracePeriodSeconds: 1,
    affinity: {
      nodeAffinity: { requiredDuringSchedulingIgnoredDuringExecution: { nodeSelectorTerms: [preference] } },
    },
    containers: [{ name: "sleep", image: "busybox:1.37.0", command: ["sleep", "3600"] }],
  };
  const selector = { matchLabels: labels };
  const metadata = { name: "guarded" };
  const items = [
    {
      apiVersion: "apps/v1",
      kind: "Deployment",
      metadata,
      spec: { selector, template: { metadata: { labels }, spec: pod } },
    },
    { apiVersion: "policy/v1", kind: "PodDisruptionBudget", metadata, spec: { selector, minAvailable: 1 } },
  ];
  await stack.kubectl(
    "apply",
    "-f",
    stack.write("guarded.json", JSON.stringify({ apiVersion: "v1", kind: "List", items })),
  );
  return runningPod(stack);
}

/** The name of that Deployment's pod, once it runs. */
export const runningPod = (stack) =>
  lab.eventually("the pod to run", async () => {
    const { items } = await stack.get("pods", "--selector=app=guarded");
    return (
      items.find((pod) => pod.status.phase === "Running" && !pod.metadata.deletionTimestamp)?.metadata.name ??
      false
    );
  });
