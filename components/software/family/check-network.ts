import { type Finding, refusal, warning } from "../../base/findings";
import { canonical, contains } from "../../config/ranges";
import type { Spec } from "../../config/schema";
import { checkClusterRanges } from "../../model/check-ranges";
import { listOf, networkKeys } from "./config";
import { network } from "./network";

type Key = keyof typeof networkKeys;

/** The key that set a value, or the one to set if it is a default. */
const pathOf = (spec: Spec, key: Key) =>
  !spec.network[key] && networkKeys[key] in spec.serverConfig
    ? `serverConfig.${networkKeys[key]}`
    : `network.${key}`;

function checkAgreement(spec: Spec, key: Key): Finding[] {
  const [ours, theirs] = [spec.network[key], listOf(spec.serverConfig[networkKeys[key]]).join()];
  const spelling = (text: string) => text.split(/[,/]/).map(canonical).join();
  if (!ours || !theirs || spelling(ours) === spelling(theirs)) return [];
  return [
    refusal({
      code: "network-keys-differ",
      cause: `network.${key} is ${ours}, but serverConfig.${networkKeys[key]} is ${theirs}.`,
      remedy: "Take one of them out.",
    }),
  ];
}

function checkPair(spec: Spec): Finding[] {
  const { serviceCidrs } = network(spec);
  const [pods, services] = [pathOf(spec, "podCidr"), pathOf(spec, "serviceCidr")];
  const ownShares = listOf(spec.serverConfig["kube-controller-manager-arg"])
    .join()
    .includes("node-cidr-mask-size");
  const findings = checkClusterRanges(spec, network(spec), { pods, services, ownShares });
  for (const address of listOf(spec.serverConfig["cluster-dns"])) {
    if (serviceCidrs.some((range) => contains(range, address))) continue;
    if (!listOf(spec.serverConfig.disable).some((name) => name.endsWith("coredns")))
      findings.push(
        refusal({
          code: "dns-outside-range",
          key: "serverConfig.cluster-dns",
          cause: `${address} is outside ${services} (${serviceCidrs.join()}).`,
          remedy: "Take the key out.",
        }),
      );
  }
  return findings;
}

/** For the key of a member that has turned its pod network off. */
export const withoutPodNetwork = (spec: Spec, key: string): Finding =>
  warning({
    code: "no-flannel",
    key,
    cause: "with none, no node becomes Ready until a pod network of your own runs.",
    remedy: [
      `\`pulumi up\` waits ${spec.timeouts.readySeconds} s for the first server, and then fails.`,
      "Install the network from a step, for example by writing its manifest to /etc/k3s-manifests.",
    ],
  });

export const checkNetwork = (spec: Spec): Finding[] => [
  ...(Object.keys(networkKeys) as Key[]).flatMap((key) => checkAgreement(spec, key)),
  ...checkPair(spec),
];
