// Secrets' encryption in etcd. scripts/kubeadm/lib/secrets-key.sh keeps the keys.
import { type Finding, refusal } from "../../base/findings";
import type { Spec } from "../../config/schema";
import { isMap } from "../../config/shape";
import type { Encryption } from "../../model/distribution";

const flag = { name: "encryption-provider-config", value: "/etc/kubernetes/pki/secrets-encryption.yaml" };

function ownArguments({ kubeadm }: Spec): unknown[] {
  const { apiServer } = kubeadm.clusterConfiguration;
  return isMap(apiServer) ? [apiServer.extraArgs ?? []].flat() : [];
}

export const encryption: Encryption = {
  key: "kubeadm.secretsEncryption",
  isOn: ({ kubeadm }) => kubeadm.secretsEncryption,
  obstacle: () => undefined,
  restarts: "its API server, with the kubelet,",
  restartsEtcd: false,
};

/** What ClusterConfiguration's `apiServer` gets. A cluster that does not encrypt gets nothing, and so no restart. */
export const encryptionOptions = (spec: Spec): object =>
  encryption.isOn(spec) ? { extraArgs: [...ownArguments(spec), flag] } : {};

export function checkEncryption(spec: Spec): Finding[] {
  const hasOwn = ownArguments(spec).some((argument) => isMap(argument) && argument.name === flag.name);
  if (!hasOwn || !encryption.isOn(spec)) return [];
  return [
    refusal({
      code: "owned-key",
      key: encryption.key,
      cause: `the API server already has an \`${flag.name}\` of your own, whose keys Bramble does not know.`,
      remedy: "Take this setting out, and keep your own file.",
    }),
  ];
}
