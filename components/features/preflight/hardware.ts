import { type Finding, warning } from "../../base/findings";
import { isServer, isDeclaredMember, runsPods, traitsOf } from "../../config/roles";
import { describe } from "../../model/describe";
import type { ReachableNode, Situation } from "../../model/situation";
import { distributionOf } from "../../software";
import { factsOf } from "./facts";

function checkMemory(node: ReachableNode, { spec }: Situation): Finding[] {
  const ofDistribution = runsPods(node) ? distributionOf(spec).memory : undefined;
  const wanted = ofDistribution ?? traitsOf(node).memory;
  const { memory } = factsOf(node);
  if (!wanted || !memory || memory / 1024 >= wanted.leastMiB) return [];
  return [
    warning({
      code: "little-memory",
      node: node.name,
      cause: `${describe(node)} has ${Math.round(memory / 1024)} MB of memory, and ${ofDistribution ? spec.distribution : `the role ${node.role}`} wants ${wanted.name}.`,
      remedy: `It may stall or be killed for lack of memory. Give that role to a larger host.`,
    }),
  ];
}

function checkProcessors(node: ReachableNode): Finding[] {
  if (!isServer(node) || factsOf(node).processors !== 1) return [];
  return [
    warning({
      code: "one-processor",
      node: node.name,
      cause: `${describe(node)} has one processor core, and a server wants two.`,
      remedy: "Its API may be slow to answer. Give that role to a larger host.",
    }),
  ];
}

function checkEtcdDisk(node: ReachableNode, { spec }: Situation): Finding[] {
  const { storage, storageCards } = factsOf(node);
  const data = storage.find(({ purpose }) => purpose === "data");
  if (!isDeclaredMember(node, spec) || node.dataDisk || !data || !storageCards.includes(data.device))
    return [];
  const dataDisk = distributionOf(spec).keys.includes("nodes.*.dataDisk")
    ? `, or plug one in and set nodes.${node.name}.dataDisk`
    : "";
  return [
    warning({
      code: "etcd-on-sd-card",
      node: node.name,
      cause: `${describe(node)} keeps etcd on an SD card or eMMC, in ${data.path}.`,
      remedy: `etcd wears a card out, and the API stops whenever the card stalls. Boot the host from an SSD${dataDisk}.`,
    }),
  ];
}

/** Small hosts do run, so none of this is a refusal. */
export const checkHardware = (node: ReachableNode, situation: Situation): Finding[] => [
  ...checkMemory(node, situation),
  ...checkProcessors(node),
  ...checkEtcdDisk(node, situation),
];
