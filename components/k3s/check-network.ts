import { type Finding, refusal, warning } from "../findings";
import { placeOf } from "../spec/checks";
import { canonical, contains, familyOf, overlap, prefixOf } from "../spec/ranges";
import type { Spec } from "../spec/schema";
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
    refusal(
      `network.${key} is ${ours}, but serverConfig.${networkKeys[key]} is ${theirs}.`,
      "Take one of them out.",
    ),
  ];
}

function checkRanges(spec: Spec, path: string, ranges: string[]): Finding[] {
  if (ranges.length === 0 || new Set(ranges.map(familyOf)).size < ranges.length) {
    return [refusal(`${path}: must be one range, or one of IPv4 and one of IPv6.`)];
  }
  const places = [...spec.nodes.map(placeOf), { key: "api.vip", address: spec.api.vip ?? "" }];
  return ranges.flatMap((range) => {
    const inside = places.filter(({ address }) => contains(range, address));
    if (inside.length === 0) return [];
    const list = inside.map(({ key, address }) => `${key} (${address})`).join(", ");
    return refusal(`${path}: ${range} holds ${list}.`, "Choose a range that your network does not use.");
  });
}

/** Each node takes a /24 or a /64, unless the controller manager is told otherwise. */
function checkRoom(spec: Spec, range: string): Finding[] {
  if (listOf(spec.serverConfig["kube-controller-manager-arg"]).join().includes("node-cidr-mask-size"))
    return [];
  const [share, example] = familyOf(range) === 4 ? [24, 16] : [64, 56];
  const bits = share - prefixOf(range);
  if (bits <= 16 && 2 ** bits >= spec.nodes.length) return [];
  const cause =
    bits > 16 ? "is more than Kubernetes can share out" : `has no room for ${spec.nodes.length} nodes`;
  return [
    refusal(`${pathOf(spec, "podCidr")}: ${range} ${cause}, at a /${share} each.`, `Use a /${example}.`),
  ];
}

function checkPair(spec: Spec): Finding[] {
  const { podCidrs, serviceCidrs } = network(spec);
  const [pods, services] = [pathOf(spec, "podCidr"), pathOf(spec, "serviceCidr")];
  const families = (ranges: string[]) => ranges.map((range) => `IPv${familyOf(range)}`).join(" and ");
  const findings = [
    ...checkRanges(spec, pods, podCidrs),
    ...checkRanges(spec, services, serviceCidrs),
    ...podCidrs.flatMap((range) => checkRoom(spec, range)),
  ];
  if (families(podCidrs) !== families(serviceCidrs)) {
    const cause = `${pods} is ${families(podCidrs)}, but ${services} is ${families(serviceCidrs)}.`;
    findings.push(refusal(cause, "Give both the same families, in the same order."));
  }
  for (const service of serviceCidrs) {
    const pod = podCidrs.find((range) => overlap(range, service));
    if (pod)
      findings.push(refusal(`${pods} (${pod}) overlaps ${services} (${service}).`, "Move one of them."));
  }
  for (const address of listOf(spec.serverConfig["cluster-dns"])) {
    if (serviceCidrs.some((range) => contains(range, address))) continue;
    const cause = `serverConfig.cluster-dns: ${address} is outside ${services} (${serviceCidrs.join()}).`;
    if (!listOf(spec.serverConfig.disable).includes("coredns"))
      findings.push(refusal(cause, "Take the key out."));
  }
  return findings;
}

function checkFlannel(spec: Spec): Finding[] {
  if (spec.serverConfig["flannel-backend"] !== "none") return [];
  return [
    warning(
      "serverConfig.flannel-backend: with none, no node becomes Ready until a pod network of your own runs.",
      `\`pulumi up\` waits ${spec.timeouts.readySeconds} s for the first server, and then fails.`,
      "Install the network from a step, for example by writing its manifest to /etc/k3s-manifests.",
    ),
  ];
}

export const checkNetwork = (spec: Spec): Finding[] => [
  ...(Object.keys(networkKeys) as Key[]).flatMap((key) => checkAgreement(spec, key)),
  ...checkPair(spec),
  ...checkFlannel(spec),
];
