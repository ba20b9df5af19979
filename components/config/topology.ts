import { z } from "zod";
import * as kubeadm from "./keys/kubeadm";
import { type Role, roles } from "./roles";

export const clusterKeys = {
  distribution: z.enum(["k3s", "rke2", "kubeadm"]).default("k3s").describe("The flavour of Kubernetes."),
  ...kubeadm.clusterKeys,
};

/** What other tools call the two usual roles. */
const otherNames: [pattern: RegExp, role: Role][] = [
  [/^(server|master|control|main|primary|leader)/i, "server"],
  [/^(agent|worker|node|client)/i, "agent"],
];

function unknownRole(typed: unknown): string {
  const [, meant] = otherNames.find(([pattern]) => pattern.test(String(typed))) ?? [];
  return `must be server or agent. ${meant ? `Did you mean ${meant}?` : "kubeadm also takes etcd and loadbalancer, and netboot takes bootserver"}`;
}

export const nodeKeys = {
  role: z
    .enum(roles, { error: ({ input }) => unknownRole(input) })
    .default("agent")
    .describe(
      "Servers run the API, and etcd unless there are `etcd` hosts (kubeadm only). Load balancers hold `api.vip`. A `bootserver` serves `netboot`.",
    ),
};
