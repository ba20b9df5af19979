type Reason = [flags: string, reason: string];

const reasons = (name: string): Reason[] => [
  ["cluster-init", "Bramble picks the founder."],
  ["cluster-reset cluster-reset-restore-path", "It would reset the cluster at every start."],
  [
    "datastore-endpoint",
    `With any value, even \`etcd\`, ${name} runs no embedded etcd and joins nobody, so each server founds a cluster of its own. Without it you get embedded etcd.`,
  ],
  ["datastore-cafile datastore-certfile datastore-keyfile", "The servers use embedded etcd."],
  ["server", "Bramble finds the server to join."],
  ["token token-file", "Use `bramble:token`."],
  ["agent-token agent-token-file", "Use `bramble:agentToken`."],
  ["node-name with-node-id", "A node's name is its key in `nodes`."],
  ["node-ip", "Use the node's `address`. With dual stack, Bramble adds the one of the other family."],
  ["https-listen-port supervisor-port apiserver-port", "Nodes join, and are checked, on port 6443."],
  ["bind-address apiserver-bind-address", "Bramble checks each node on its loopback address too."],
  ["write-kubeconfig", `Bramble reads /etc/rancher/${name}/${name}.yaml. Use the \`kubeconfig\` output.`],
  ["config", `Bramble writes /etc/rancher/${name}/config.yaml. Paste the other file's keys here.`],
  ["private-registry", "Use `bramble:registries`."],
  ["rootless", "Bramble runs k3s as a system service."],
  [
    "disable-agent disable-apiserver disable-etcd disable-controller-manager disable-scheduler",
    "Every server runs the whole control plane and a kubelet. To keep pods off it, give it `taints`.",
  ],
];

/** Flags that Bramble sets or relies on, and what to do in their place. */
export const ownedFlagsOf = (name: string): Map<string, string> =>
  new Map(
    reasons(name).flatMap(([flags, reason]) => flags.split(" ").map((flag) => [flag, reason] as const)),
  );
